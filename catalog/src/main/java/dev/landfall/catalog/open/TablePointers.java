package dev.landfall.catalog.open;

import java.nio.file.Path;
import java.util.List;
import java.util.Set;
import java.util.function.UnaryOperator;
import org.apache.iceberg.catalog.TableIdentifier;
import org.jspecify.annotations.Nullable;

/**
 * A catalog that can be copied or moved with its warehouse. Iceberg's own interface cannot repair
 * that, since it commits only to a table that it can read where it has always been.
 */
public interface TablePointers {
  /**
   * Where a table's current metadata file is said to be.
   *
   * @param found where it really is; null if the catalog goes by what is said
   */
  record Pointer(TableIdentifier table, String metadataFile, @Nullable Path found) {}

  /**
   * The pointers of all tables. Where each costs a read, just those of the wanted tables will do,
   * if any of them exists.
   */
  List<Pointer> pointers(Set<TableIdentifier> wanted);

  /**
   * Makes this metadata file the table's current one, durably and in one step.
   *
   * @return false if the pointer is no longer the given one
   */
  boolean repoint(Pointer from, String metadataFile);

  /** Changes the locations that namespaces give to new tables. */
  default void relocateNamespaces(UnaryOperator<String> relocate) {}
}
