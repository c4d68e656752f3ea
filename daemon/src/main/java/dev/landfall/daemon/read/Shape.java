package dev.landfall.daemon.read;

import dev.landfall.daemon.config.FormatConfig;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.apache.iceberg.types.Type;

/**
 * The user's columns of a table, without those that Landfall adds, and what is known about them.
 * Columns go by name: field ids inside nested types are arbitrary. A path is a column's name,
 * followed for nested fields by dots and their names, or {@code element}.
 *
 * @param untyped paths that are {@code string} only because they have held nothing but nulls
 * @param dateOrders by path, what earlier files showed
 */
public record Shape(
    List<Field> fields, Set<String> untyped, Map<String, FormatConfig.DateOrder> dateOrders) {
  /** The shape of a table that has no column yet. */
  public static final Shape EMPTY = new Shape(List.of(), Set.of(), Map.of());

  /** One column. */
  public record Field(String name, Type type, boolean required, Origin origin) {}

  /** Where a column's type comes from, which decides how it may change. */
  public enum Origin {
    /**
     * Declared, or part of a table that Landfall did not create: the type stays, but structs may
     * gain fields.
     */
    FIXED,
    /** Inferred and committed: it may widen. */
    INFERRED,
    /**
     * Inferred from files of the batch in hand: it may become anything, as {@code string} for a
     * mix.
     */
    PROVISIONAL
  }
}
