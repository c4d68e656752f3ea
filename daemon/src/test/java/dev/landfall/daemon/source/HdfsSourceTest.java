package dev.landfall.daemon.source;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.landfall.catalog.servers.HdfsServer;
import java.io.IOException;
import java.io.OutputStream;
import java.util.List;
import java.util.Map;
import org.apache.hadoop.fs.FSDataOutputStream;
import org.apache.hadoop.fs.Path;
import org.assertj.core.api.ThrowableAssert.ThrowingCallable;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;

@Tag("slow")
class HdfsSourceTest extends SourceContract {
  private HdfsServer server;

  @Override
  protected void start() throws IOException {
    server = closeAtEnd(new HdfsServer(disk));
    relay = server.relay();
  }

  @Override
  protected String address(String path) {
    return server.uri() + inHdfs(path).toUri().getPath();
  }

  @Override
  protected Map<String, String> options() {
    return Map.of();
  }

  /** HDFS allows no colon in a name. */
  @Override
  protected List<String> oddNames() {
    return super.oddNames().stream().filter(name -> !name.contains(":")).toList();
  }

  @Override
  protected void put(String path, byte[] content) throws IOException {
    try (OutputStream out = server.files().create(inHdfs(path), (short) 1)) {
      out.write(content);
    }
  }

  @Override
  protected void remove(String path) throws IOException {
    assertThat(server.files().delete(inHdfs(path), false)).isTrue();
  }

  @Test
  void aFileIsNeitherReadNorTakenAwayUntilItIsClosed() throws IOException {
    try (FSDataOutputStream out = server.files().create(inHdfs("in/open.csv"), (short) 1)) {
      out.writeBytes("so far");
      out.hsync();
      SourceFile open = listed("open.csv");
      for (ThrowingCallable use :
          List.<ThrowingCallable>of(
              () -> read(source, open),
              () -> source.delete(open),
              () -> source.move(open, address("done")))) {
        assertThatThrownBy(use)
            .isInstanceOfSatisfying(
                FileChangedException.class, changed -> assertThat(changed.isStillOpen()).isTrue());
      }
      out.writeBytes(", and the rest");
    }
    assertThat(text(source, listed("open.csv"))).isEqualTo("so far, and the rest");
  }

  private Path inHdfs(String path) {
    return new Path("/" + testFolder + "/" + path);
  }
}
