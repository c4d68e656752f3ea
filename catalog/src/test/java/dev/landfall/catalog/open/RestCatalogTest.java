package dev.landfall.catalog.open;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.landfall.catalog.error.OutageException;
import dev.landfall.catalog.servers.RestServer;
import dev.landfall.catalog.servers.S3Server;
import java.io.Closeable;
import java.io.IOException;
import java.nio.file.Path;
import java.util.Map;
import org.apache.iceberg.Table;
import org.apache.iceberg.catalog.Catalog;
import org.apache.iceberg.catalog.SupportsNamespaces;
import org.apache.iceberg.catalog.TableIdentifier;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class RestCatalogTest extends CatalogContract {
  private RestServer server;

  @Override
  CatalogSettings start(Path folder) throws Exception {
    server = closeAtEnd(new RestServer(CatalogSettings.embedded(folder)));
    return server.settings();
  }

  @Override
  Closeable outage() {
    return downUntilClosed(server.relay());
  }

  @Test
  void aLostReplyIsNotTakenForAFailure() throws IOException {
    assertALostReplyIsNoFailure(server.relay(), "POST /v1/namespaces/shop/tables/");
  }

  @Test
  void aWrongSecretIsExplainedAndNotShown() {
    assertThatThrownBy(
            () -> Catalogs.open(server.settings(Map.of("credential", "landfall:hunter2hunter2"))))
        .isInstanceOf(OutageException.class)
        .hasMessageContainingAll(server.uri(), "credentials")
        .hasMessageNotContaining("hunter2");
  }

  @Test
  void aTokenThatExpiredInAnOutageIsReplaced(@TempDir Path folder) throws Exception {
    try (RestServer own = new RestServer(CatalogSettings.embedded(folder))) {
      own.expireTokens(0);
      SupportsNamespaces client = (SupportsNamespaces) open(own.settings());
      client.createNamespace(SHOP);
      try (Closeable down = downUntilClosed(own.relay())) {
        own.expireTokens(3600);
        assertThatThrownBy(client::listNamespaces).isInstanceOf(RuntimeException.class);
      }
      assertThat(client.listNamespaces()).containsExactly(SHOP);
      own.relay().takeRequests();
      assertThat(client.listNamespaces()).containsExactly(SHOP);
      assertThat(own.relay().takeRequests()).noneMatch(request -> request.contains("oauth"));
    }
  }

  @Test
  void requestsMayCarryAFixedTokenOrASignature(@TempDir Path folder) throws Exception {
    try (RestServer own = new RestServer(CatalogSettings.embedded(folder))) {
      own.authorize("Bearer token-for-tests"::equals);
      ((SupportsNamespaces) open(own.settings(Map.of("token", "token-for-tests"))))
          .createNamespace(SHOP);

      own.authorize(
          header ->
              header.matches("AWS4-HMAC-SHA256 Credential=key/\\d+/us-east-1/glue/aws4_request.*"));
      Map<String, String> signing =
          Map.of(
              "rest.auth.type", "sigv4",
              "rest.signing-name", "glue",
              "rest.signing-region", "us-east-1",
              "rest.access-key-id", "key",
              "rest.secret-access-key", "signing-secret-for-tests");
      assertThat(((SupportsNamespaces) open(own.settings(signing))).listNamespaces())
          .containsExactly(SHOP);
    }
  }

  @Test
  void vendedCredentialsOpenTheWarehouse(@TempDir Path folder) throws Exception {
    try (S3Server s3 = new S3Server();
        RestServer own =
            new RestServer(
                new CatalogSettings(
                    CatalogSettings.Kind.JDBC,
                    "backend",
                    "jdbc:sqlite:" + folder + "/catalog.db",
                    "s3://" + s3.newBucket(),
                    s3.options()))) {
      own.vend(s3.options());
      Map<String, String> keyless = s3.options();
      keyless.keySet().removeIf(name -> name.contains("access-key"));
      keyless.putAll(own.settings().properties());
      Catalog client = open(own.settings(keyless));
      ((SupportsNamespaces) client).createNamespace(SHOP);
      Table table = client.createTable(TableIdentifier.of(SHOP, "vended"), SCHEMA);

      append(table, "a");

      assertThat(table.location()).startsWith("s3://");
      assertThat(contents(table)).containsExactly("a");
    }
  }
}
