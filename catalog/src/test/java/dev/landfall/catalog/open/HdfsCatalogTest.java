package dev.landfall.catalog.open;

import dev.landfall.catalog.servers.HdfsServer;
import java.io.Closeable;
import java.io.IOException;
import java.nio.file.Path;
import java.util.Map;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;

@Tag("slow")
class HdfsCatalogTest extends CatalogContract {
  private HdfsServer server;

  @Override
  CatalogSettings start(Path folder) throws IOException {
    server = closeAtEnd(new HdfsServer(folder));
    return new CatalogSettings(
        CatalogSettings.Kind.HADOOP, "lake", null, server.uri() + "/warehouse", Map.of());
  }

  @Override
  Closeable outage() {
    return downUntilClosed(server.relay());
  }

  @Test
  void aLostReplyIsNotTakenForAFailure() throws IOException {
    assertALostReplyIsNoFailure(server.relay(), "rename");
  }
}
