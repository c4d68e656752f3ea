package dev.landfall.bench;

import java.io.IOException;
import java.io.UncheckedIOException;
import java.io.Writer;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.FileTime;
import java.time.Instant;
import java.util.Locale;
import java.util.stream.IntStream;

/** Orders cut into files, and batches of {@code changes} rows each unless that is 0. */
record Dataset(Orders orders, int rowsPerFile, int changes) {
  static final int BATCHES = 5;

  private static final int FILES_PER_FOLDER = 1000;

  /** Long ago, so that no run waits for a file to settle. */
  private static final Instant LANDED = Instant.parse("2020-01-01T00:00:00Z");

  int rows() {
    return orders.rows();
  }

  int files() {
    return (rows() - 1) / rowsPerFile + 1;
  }

  String name() {
    String shape = orders.shape().name().toLowerCase(Locale.ROOT);
    return "%s-%d-rows-%d-files-%d-changes".formatted(shape, rows(), files(), changes);
  }

  Dataset inOneFile() {
    return new Dataset(orders, rows(), changes);
  }

  static Path base(Path folder) {
    return folder.resolve("base");
  }

  static Path batch(Path folder, int batch) {
    return folder.resolve("changes/changes-" + batch + ".csv");
  }

  void writeTo(Path folder) {
    IntStream.range(0, files()).parallel().forEach(number -> writeBaseFile(folder, number));
    for (int i = 0; changes > 0 && i < BATCHES; i++) {
      int batch = i;
      write(batch(folder, batch), files() + batch, out -> orders.writeChanges(out, batch, changes));
    }
  }

  private void writeBaseFile(Path folder, int number) {
    String shelf = files() > FILES_PER_FOLDER ? number / FILES_PER_FOLDER + "/" : "";
    int from = number * rowsPerFile;
    write(
        base(folder).resolve(String.format(Locale.ROOT, "%sorders-%07d.csv", shelf, number)),
        number,
        out -> orders.writeBase(out, from, Math.min(from + rowsPerFile, rows())));
  }

  private static void write(Path file, int place, Content content) {
    try {
      Files.createDirectories(file.getParent());
      try (Writer out = Files.newBufferedWriter(file)) {
        content.writeTo(out);
      }
      Files.setLastModifiedTime(file, FileTime.from(LANDED.plusSeconds(place)));
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  private interface Content {
    void writeTo(Writer out) throws IOException;
  }
}
