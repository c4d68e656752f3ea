package dev.landfall.catalog.open;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.landfall.catalog.servers.DummyAwsKeys;
import dev.landfall.catalog.servers.Program;
import dev.landfall.catalog.servers.Relay;
import dev.landfall.catalog.servers.S3Server;
import java.io.Closeable;
import java.io.IOException;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import org.apache.iceberg.exceptions.CommitFailedException;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;

@Tag("slow")
class GlueCatalogTest extends CatalogContract {
  private Relay relay;

  @Override
  CatalogSettings start(Path folder) throws Exception {
    int port = Relay.freePort();
    List<String> command =
        List.of(
            Program.installed("LANDFALL_TEST_MOTO"), "-H", "127.0.0.1", "-p", String.valueOf(port));
    Program moto = closeAtEnd(new Program(command, folder.resolve("moto.log")));
    S3Server s3 = closeAtEnd(new S3Server());
    moto.awaitPort(port);
    relay = closeAtEnd(new Relay(port));
    Map<String, String> properties = s3.options();
    properties.put("glue.endpoint", "http://127.0.0.1:" + relay.port());
    properties.put("client.credentials-provider", DummyAwsKeys.class.getName());
    return new CatalogSettings(
        CatalogSettings.Kind.GLUE,
        "lake",
        null,
        "s3://" + s3.newBucket() + "/warehouse",
        properties);
  }

  @Override
  Closeable outage() {
    return downUntilClosed(relay);
  }

  /** Moto ignores the version id that Glue fences by. */
  @Override
  boolean fencesRaces() {
    return false;
  }

  @Test
  void aRefusedCommitKeepsItsMetadataFile() throws IOException {
    Attempt attempt = new Attempt(catalog.loadTable(create("refused")), "a");
    List<String> before = files(attempt.table);
    relay.answer("POST .*UpdateTable", 400, "{\"__type\":\"ConcurrentModificationException\"}");
    assertThatThrownBy(attempt::commit).isInstanceOf(CommitFailedException.class);
    relay.restore();
    assertThat(files(attempt.table)).containsAll(before).hasSize(before.size() + 1);
  }
}
