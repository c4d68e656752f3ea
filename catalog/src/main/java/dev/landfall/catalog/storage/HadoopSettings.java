package dev.landfall.catalog.storage;

import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Map;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.security.UserGroupInformation;

/** Configures Hadoop's file systems, for sources and warehouses alike. */
public final class HadoopSettings {
  private static final Pattern KEY = Pattern.compile("(fs|dfs|ipc|hadoop|google)\\..+");

  /** Hadoop's own defaults wait for a quarter of an hour, or for ever. */
  private static final Map<String, String> DEFAULTS =
      Map.of(
          "ipc.client.connect.timeout", "10000",
          "ipc.client.connect.max.retries", "1",
          "ipc.client.connect.max.retries.on.timeouts", "1",
          "ipc.client.rpc-timeout.ms", "60000",
          "dfs.client.failover.max.attempts", "5",
          // Its shutdown hook would close a file system under the last commit.
          "fs.automatic.close", "false");

  private HadoopSettings() {}

  /** Whether an option of this name is Hadoop's. */
  public static boolean isKey(String name) {
    return KEY.matcher(name).matches();
  }

  /** Our defaults, then the site files in {@code HADOOP_CONF_DIR}, then the options. */
  public static Configuration configuration(Map<String, String> options) {
    Configuration defaults = new Configuration(false);
    DEFAULTS.forEach(defaults::set);
    Configuration configuration = new Configuration();
    configuration.addResource(defaults);
    String folder = System.getenv("HADOOP_CONF_DIR");
    if (folder != null) {
      Stream.of("core-site.xml", "hdfs-site.xml")
          .map(name -> Path.of(folder, name))
          .filter(Files::exists)
          .forEach(file -> configuration.addResource(new org.apache.hadoop.fs.Path(file.toUri())));
    }
    options.forEach(
        (name, value) -> {
          if (isKey(name)) {
            configuration.set(name, value);
          }
        });
    if ("kerberos".equalsIgnoreCase(configuration.get("hadoop.security.authentication"))) {
      UserGroupInformation.setConfiguration(configuration);
    }
    return configuration;
  }

  /** Whether the failure says that no connector for the scheme is on the class path. */
  public static boolean lacksConnector(Throwable failure) {
    return Failures.chain(failure).stream()
        .anyMatch(
            cause ->
                cause instanceof ClassNotFoundException
                    || cause.getClass().getSimpleName().equals("UnsupportedFileSystemException"));
  }
}
