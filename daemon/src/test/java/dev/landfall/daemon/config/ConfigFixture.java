package dev.landfall.daemon.config;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.catchThrowable;

import dev.landfall.catalog.error.UsageException;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.Map;
import org.junit.jupiter.api.io.TempDir;

/** A folder with a configuration file in it. */
abstract class ConfigFixture {
  @TempDir Path folder;
  final Map<String, String> environment = new HashMap<>();

  Config load(String yaml) {
    try {
      return ConfigFile.load(Files.writeString(folder.resolve("landfall.yaml"), yaml), environment);
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  /** Reads a table with these settings; its source is "landing" unless they say otherwise. */
  TableConfig table(String settings) {
    return load(withTable(settings)).tables().get(0);
  }

  static String withTable(String settings) {
    return "defaults: {source: landing}\ntables:\n  db.t: {" + settings + "}\n";
  }

  String refusal(String yaml) {
    Throwable thrown = catchThrowable(() -> load(yaml));
    assertThat(thrown).isInstanceOf(UsageException.class);
    return thrown.getMessage();
  }
}
