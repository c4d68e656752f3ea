package dev.landfall.bench;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.apache.spark.sql.SparkSession;
import org.junit.jupiter.api.extension.ExtensionContext;
import org.junit.jupiter.api.extension.ParameterContext;
import org.junit.jupiter.api.extension.ParameterResolver;

/** One lake, and one Spark session on its catalog, for all tests. */
record SparkSetting(Lake lake, SparkSession spark) implements AutoCloseable {
  private static SparkSetting open() {
    try {
      Path folder = Folders.emptied(Checkout.file("bench/target/spark-test"));
      Checkout.build(folder.resolve("build.log"));
      Lake lake = new Lake(folder, "-Xmx512m -XX:TieredStopAtLevel=1");
      Files.createDirectories(lake.warehouse());
      return new SparkSetting(
          lake,
          LocalSpark.on(lake.warehouse())
              .config("spark.sql.shuffle.partitions", 1)
              .config("spark.sql.datetime.java8API.enabled", true)
              .getOrCreate());
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  /** Both table formats of one feed, which has these settings. */
  static String inBothFormats(String feed, String settings) {
    return Stream.of(2, 3)
        .map(
            format ->
                """
                db.%s_v%d:
                  source: {path: %s, order: name, settle: 0s}
                  format-version: %d
                """
                        .formatted(feed, format, feed, format)
                    + settings.indent(2))
        .collect(Collectors.joining());
  }

  static List<String> tablesOf(String feed) {
    return List.of("db." + feed + "_v2", "db." + feed + "_v3");
  }

  void configure(String... tables) throws IOException {
    lake.configure("tables:\n" + String.join("", tables).indent(2));
  }

  void land(String path, String text) throws IOException {
    Path file = lake.folder().resolve(path);
    Files.createDirectories(file.getParent());
    Files.writeString(file, text);
  }

  /** Runs Landfall, which must load just so many files into each table. */
  void load(int files) throws IOException {
    assertThat(lake.once().tables())
        .isNotEmpty()
        .allSatisfy(
            table ->
                assertThat(table.at("/files/loaded").asInt()).as("%s", table).isEqualTo(files));
  }

  /** Each row of the result, as its values with commas between them. */
  List<String> rows(String sql) {
    return spark.sql(sql).collectAsList().stream().map(row -> row.mkString(",")).toList();
  }

  @Override
  public void close() {
    spark.stop();
  }

  static final class Shared implements ParameterResolver {
    @Override
    public boolean supportsParameter(ParameterContext parameter, ExtensionContext context) {
      return parameter.getParameter().getType() == SparkSetting.class;
    }

    @Override
    public SparkSetting resolveParameter(ParameterContext parameter, ExtensionContext context) {
      return context
          .getRoot()
          .getStore(ExtensionContext.Namespace.GLOBAL)
          .computeIfAbsent(SparkSetting.class, unused -> open(), SparkSetting.class);
    }
  }
}
