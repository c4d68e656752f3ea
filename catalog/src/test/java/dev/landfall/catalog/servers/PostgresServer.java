package dev.landfall.catalog.servers;

import dev.landfall.catalog.open.CatalogSettings;
import io.zonky.test.db.postgres.embedded.EmbeddedPostgres;
import java.io.Closeable;
import java.io.IOException;
import java.nio.file.Path;
import java.util.Map;

/** PostgreSQL in a process of its own, behind a relay. It trusts any password. */
public final class PostgresServer implements Closeable {
  public static final String PASSWORD = "postgres-secret-for-tests";

  private final EmbeddedPostgres postgres;
  private final Relay relay;

  public PostgresServer() throws IOException {
    postgres =
        EmbeddedPostgres.builder()
            .setServerConfig("listen_addresses", "127.0.0.1")
            .setServerConfig("unix_socket_directories", "''")
            .start();
    relay = new Relay(postgres.getPort());
  }

  public Relay relay() {
    return relay;
  }

  public String uri() {
    return "jdbc:postgresql://127.0.0.1:" + relay.port() + "/postgres";
  }

  public CatalogSettings settings(Path warehouse) {
    return new CatalogSettings(
        CatalogSettings.Kind.JDBC,
        "lake",
        uri(),
        warehouse.toString(),
        Map.of("jdbc.user", "postgres", "jdbc.password", PASSWORD));
  }

  @Override
  public void close() throws IOException {
    relay.close();
    postgres.close();
  }
}
