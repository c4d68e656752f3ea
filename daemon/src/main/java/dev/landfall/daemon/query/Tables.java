package dev.landfall.daemon.query;

import static java.util.Objects.requireNonNull;

import dev.landfall.catalog.commit.NewTable;
import dev.landfall.catalog.error.UsageException;
import dev.landfall.catalog.open.Catalogs;
import dev.landfall.daemon.config.Config;
import dev.landfall.daemon.config.NameSuggestions;
import java.io.Closeable;
import java.io.IOException;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeSet;
import org.apache.iceberg.Table;
import org.apache.iceberg.catalog.Catalog;
import org.apache.iceberg.catalog.Namespace;
import org.apache.iceberg.catalog.SupportsNamespaces;
import org.apache.iceberg.catalog.TableIdentifier;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** The catalog's tables by the names that SQL gives them. It creates nothing. */
final class Tables implements Closeable {
  private static final Logger LOG = LoggerFactory.getLogger(Tables.class);

  private final Config config;
  private @Nullable Catalog catalog;

  Tables(Config config) {
    this.config = config;
  }

  /** The table of this name, or else the only one that differs from it just in letter case. */
  Map.Entry<TableIdentifier, Table> find(String name) {
    Table table = load(name);
    if (table != null) {
      return Map.entry(TableIdentifier.parse(name), table);
    }
    List<String> known = names();
    List<String> alike = known.stream().filter(name::equalsIgnoreCase).toList();
    table = alike.size() == 1 ? load(alike.get(0)) : null;
    if (table == null) {
      throw missing(name, known);
    }
    return Map.entry(TableIdentifier.parse(alike.get(0)), table);
  }

  UsageException missing(String name, List<String> known) {
    if (config.tables().stream()
        .anyMatch(table -> table.name().toString().equalsIgnoreCase(name))) {
      return new UsageException(
          name + " has not been loaded yet; run `landfall run --once` first.");
    }
    List<String> longer = known.stream().filter(full -> full.endsWith("." + name)).toList();
    String hint =
        longer.isEmpty()
            ? NameSuggestions.hint(name, known)
            : "Name it with its namespace: " + String.join(" or ", longer) + ".";
    return new UsageException("The catalog has no table " + name + ". " + hint);
  }

  /** Every table, in order of name. */
  List<String> names() {
    Set<String> names = new TreeSet<>();
    if (open() instanceof SupportsNamespaces namespaces) {
      Set<Namespace> seen = new HashSet<>();
      Deque<Namespace> waiting = new ArrayDeque<>(namespaces.listNamespaces());
      for (Namespace next; (next = waiting.poll()) != null; ) {
        if (seen.add(next)) {
          requireNonNull(catalog).listTables(next).forEach(table -> names.add(table.toString()));
          waiting.addAll(children(namespaces, next));
        }
      }
    }
    return List.copyOf(names);
  }

  private static List<Namespace> children(SupportsNamespaces namespaces, Namespace parent) {
    try {
      return namespaces.listNamespaces(parent);
    } catch (org.apache.iceberg.exceptions.NoSuchNamespaceException flatCatalog) {
      return List.of();
    }
  }

  private @Nullable Table load(String name) {
    Catalog open = open();
    return open == null || name.startsWith(".") || name.endsWith(".")
        ? null
        : NewTable.refreshOrLoad(open, TableIdentifier.parse(name), null);
  }

  private @Nullable Catalog open() {
    if (catalog == null && Catalogs.exists(config.catalog())) {
      catalog = Catalogs.open(config.catalog());
    }
    return catalog;
  }

  @Override
  public void close() {
    if (catalog instanceof Closeable closeable) {
      try {
        closeable.close();
      } catch (IOException e) {
        LOG.debug("the catalog did not close", e);
      }
    }
  }
}
