package dev.landfall.bench;

import java.io.IOException;
import java.nio.file.Path;

/** The repository that the harness runs from. */
final class Checkout {
  /** Maven runs tests in the module's folder; bench/run sets the property. */
  private static final Path ROOT =
      Path.of(System.getProperty("landfall.root", "..")).toAbsolutePath().normalize();

  private Checkout() {}

  static Path file(String path) {
    return ROOT.resolve(path);
  }

  /** Has the launcher build the distribution if it is stale, and gives Landfall's version. */
  static String build(Path log) throws IOException {
    try (Child launcher =
        new Child(new ProcessBuilder(file("landfall").toString(), "--version"), log)) {
      launcher.finish();
      return launcher.nextLine();
    }
  }

  /** The built program, without the launcher's look at the sources. */
  static Path landfall() {
    return file("src/target/launcher/landfall/bin/landfall");
  }
}
