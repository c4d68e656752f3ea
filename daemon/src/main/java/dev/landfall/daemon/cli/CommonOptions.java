package dev.landfall.daemon.cli;

import dev.landfall.daemon.config.Config;
import dev.landfall.daemon.config.ConfigFile;
import java.nio.file.Path;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Option;

/** The options of every command that reads the configuration and reports; a picocli mixin. */
final class CommonOptions {
  @Option(
      names = {"-c", "--config"},
      paramLabel = "FILE",
      description =
          "The configuration. Default: $LANDFALL_CONFIG, ./landfall.yaml, then /etc/landfall/landfall.yaml.")
  private @Nullable Path file;

  @Option(names = "--json", description = "Print JSON, for scripts.")
  private boolean json;

  Config config(Invocation invocation) {
    return ConfigFile.load(file(invocation), invocation.environment());
  }

  Path file(Invocation invocation) {
    return ConfigFile.locate(file, invocation.environment());
  }

  Output output(Invocation invocation) {
    return new Output(invocation.out(), json);
  }
}
