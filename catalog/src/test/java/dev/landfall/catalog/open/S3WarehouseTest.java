package dev.landfall.catalog.open;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.catchRuntimeException;

import dev.landfall.catalog.servers.S3Server;
import java.io.Closeable;
import java.nio.file.Path;
import java.util.Map;
import org.apache.commons.lang3.SerializationUtils;
import org.apache.iceberg.Table;
import org.apache.iceberg.catalog.TableIdentifier;
import org.apache.iceberg.exceptions.NotFoundException;
import org.apache.iceberg.io.FileIO;
import org.junit.jupiter.api.Test;

class S3WarehouseTest extends CatalogContract {
  private S3Server server;

  @Override
  CatalogSettings start(Path folder) throws Exception {
    server = closeAtEnd(new S3Server());
    return new CatalogSettings(
        CatalogSettings.Kind.JDBC,
        "lake",
        "jdbc:sqlite:" + folder + "/catalog.db",
        "s3://" + server.newBucket() + "/warehouse",
        server.options());
  }

  @Override
  Closeable outage() {
    return downUntilClosed(server.relay());
  }

  @Test
  void aWrongSecretIsExplainedAfterOneRequest() {
    TableIdentifier name = create("wrong_secret");
    Map<String, String> options = server.options();
    options.put("s3.secret-access-key", "hunter2hunter2");
    CatalogSettings wrong =
        new CatalogSettings(settings.kind(), "lake", settings.uri(), settings.warehouse(), options);
    server.relay().takeRequests();

    RuntimeException failure = catchRuntimeException(() -> open(wrong).loadTable(name));

    assertThat(server.relay().takeRequests()).hasSize(1);
    assertThat(failure).isNotInstanceOf(NotFoundException.class);
    assertThat(Catalogs.explain(wrong, failure))
        .hasMessageContainingAll(settings.warehouse(), "secret key is wrong")
        .hasMessageNotContaining("hunter2");
  }

  @Test
  void storageCanBeSentToAnotherProcess() {
    Table table = catalog.loadTable(create("serialized"));
    try (FileIO copy = SerializationUtils.clone(table.io())) {
      assertThat(copy.newInputFile(operations(table).current().metadataFileLocation()).exists())
          .isTrue();
    }
  }
}
