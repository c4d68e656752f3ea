package dev.landfall.daemon.faults;

import static org.assertj.core.api.Assertions.assertThat;

import dev.landfall.catalog.open.CatalogSettings;
import dev.landfall.catalog.servers.RestServer;
import dev.landfall.daemon.Lake;
import java.io.IOException;
import java.nio.file.Path;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;

@Tag("slow")
class RestCommitTest extends CommitContract {
  private RestServer server;

  @Override
  CatalogSettings start(Path warehouse) throws Exception {
    server = new RestServer(CatalogSettings.embedded(warehouse));
    return server.settings();
  }

  /** As a REST server written on PyIceberg would: straight in the catalog behind it. */
  @Override
  void expireAsPyIceberg() {
    new OtherEngine(lake.catalog(), Lake.TABLE).expireAndClearParent();
  }

  @AfterEach
  void stop() throws IOException {
    server.close();
    lake.close();
  }

  @Test
  void aConnectionThatBreaksAtTheReplyDoublesNothing() {
    load("a.csv", "id\n1\n");
    watched.beforeNextCommit(
        Lake.TABLE, () -> server.relay().loseReplyTo("POST /v1/namespaces/db/tables/t "));
    assertThat(load("b.csv", "id\n2\n").files()).containsEntry("loaded", 1);
    assertThat(rows("id")).containsExactly("1", "2");
  }
}
