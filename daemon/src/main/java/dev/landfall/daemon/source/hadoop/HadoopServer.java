package dev.landfall.daemon.source.hadoop;

import dev.landfall.catalog.error.UsageException;
import dev.landfall.catalog.storage.Failures;
import dev.landfall.catalog.storage.HadoopSettings;
import dev.landfall.daemon.source.Address;
import dev.landfall.daemon.source.SourceOptions;
import dev.landfall.daemon.source.tree.Server;
import dev.landfall.daemon.source.tree.Session;
import java.io.IOException;
import java.net.URI;
import java.util.List;
import java.util.Map;
import org.apache.hadoop.fs.FileSystem;

/** A store that one of Hadoop's connectors reaches. */
public final class HadoopServer implements Server {
  private final Address address;
  private final Map<String, String> options;
  private final int filesInFlight;

  public HadoopServer(Address address, SourceOptions options) {
    options.allow(List.of("fs.*", "dfs.*", "ipc.*", "hadoop.*", "google.*", "files-in-flight"));
    this.address = address;
    this.options = options.all();
    this.filesInFlight = options.filesInFlight(4);
  }

  @Override
  public Session connect() throws IOException {
    try {
      // Hadoop's cache would hand two sources with different options the same instance.
      return new HadoopSession(
          FileSystem.newInstance(
              URI.create(address.server() + "/"), HadoopSettings.configuration(options)));
    } catch (IOException | RuntimeException e) {
      if (HadoopSettings.lacksConnector(e)) {
        throw new UsageException(
            "The source %s needs Hadoop's connector for %s:// on the class path: %s."
                .formatted(address, address.scheme(), Failures.reason(e)),
            e);
      }
      throw new IOException(e);
    }
  }

  @Override
  public boolean mayWithdraw() {
    return false;
  }

  @Override
  public int filesInFlight() {
    return filesInFlight;
  }
}
