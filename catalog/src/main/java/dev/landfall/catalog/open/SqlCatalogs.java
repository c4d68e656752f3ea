package dev.landfall.catalog.open;

import dev.landfall.catalog.error.Secrets;
import dev.landfall.catalog.error.UsageException;
import dev.landfall.catalog.storage.Failures;
import dev.landfall.catalog.storage.Folders;
import dev.landfall.catalog.storage.Locations;
import dev.landfall.catalog.work.Retries;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Path;
import java.sql.SQLException;
import java.util.HashMap;
import java.util.Map;
import java.util.Optional;
import java.util.stream.Stream;
import org.apache.iceberg.CatalogProperties;
import org.apache.iceberg.catalog.Catalog;
import org.apache.iceberg.jdbc.JdbcCatalog;

/** Iceberg's JDBC catalog, on SQLite or a database server. */
final class SqlCatalogs {
  private static final int SET_UP_RETRIES = 8;

  private static final Map<String, String> POSTGRES_DEFAULTS =
      Map.of(
          "jdbc.connectTimeout", "10",
          "jdbc.loginTimeout", "30",
          "jdbc.socketTimeout", "60",
          "jdbc.tcpKeepAlive", "true",
          "jdbc.ApplicationName", "landfall");

  private SqlCatalogs() {}

  static Catalog open(String name, Map<String, String> given) {
    String uri = given.get(CatalogProperties.URI);
    String warehouse = given.get(CatalogProperties.WAREHOUSE_LOCATION);
    if (uri == null || warehouse == null) {
      throw new UsageException("A jdbc catalog needs both catalog.uri and catalog.warehouse.");
    }
    Map<String, String> properties = new HashMap<>(defaults(uri));
    properties.putAll(MetadataFileIO.inFrontOf(given));
    if (!uri.startsWith("jdbc:") || Secrets.hasPassword(uri)) {
      throw new UsageException(
          "catalog.uri must look like jdbc:postgresql://host/database or jdbc:sqlite:file. A user and password go in catalog.properties, as jdbc.user and jdbc.password.");
    }
    createLocalParts(uri, warehouse);
    Retries retries = new Retries(SET_UP_RETRIES);
    while (true) {
      Connections connections = new Connections(uri, properties);
      try {
        JdbcCatalog catalog = new SqlTables(connections);
        catalog.initialize(name, properties);
        return catalog;
      } catch (RuntimeException e) {
        connections.close();
        if (!isRaceToSetUp(e) || !retries.pause()) {
          throw e;
        }
      }
    }
  }

  private static Map<String, String> defaults(String uri) {
    if (uri.startsWith(Sqlite.PREFIX)) {
      return Sqlite.DEFAULTS;
    }
    return uri.startsWith("jdbc:postgresql:") ? POSTGRES_DEFAULTS : Map.of();
  }

  private static void createLocalParts(String uri, String warehouse) {
    try {
      if (Locations.isLocal(warehouse)) {
        Folders.create(Locations.path(warehouse));
      }
      Optional<Path> database = Sqlite.file(uri);
      if (database.isPresent()) {
        Sqlite.create(database.get());
      }
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  /** A rival added the same column, or switched to WAL, which ignores the busy time-out. */
  private static boolean isRaceToSetUp(RuntimeException failure) {
    return Failures.find(failure, SQLException.class)
        .map(e -> String.valueOf(e.getMessage()))
        .filter(
            message ->
                Stream.of("SQLITE_BUSY", "SQLITE_LOCKED", "duplicate", "already exists")
                    .anyMatch(message::contains))
        .isPresent();
  }
}
