package dev.landfall.daemon.read;

import dev.landfall.daemon.typing.NameRules;
import java.util.List;

/** The names of columns. */
public final class ColumnNaming {
  private ColumnNaming() {}

  /** The name that a new column gets: {@code Province/State} is {@code province_state}. */
  public static String normalize(String name) {
    return NameRules.normalize(name);
  }

  /**
   * The position of the column that a name means, or -1. {@code OrderID} and {@code order_id} find
   * each other when nothing else could be meant.
   */
  public static int find(List<String> columns, String name) {
    return NameRules.find(columns, name);
  }
}
