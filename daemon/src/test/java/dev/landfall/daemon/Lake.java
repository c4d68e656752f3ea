package dev.landfall.daemon;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.core.JsonProcessingException;
import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import dev.landfall.catalog.open.CatalogSettings;
import dev.landfall.catalog.open.Catalogs;
import dev.landfall.daemon.cli.Main;
import java.io.ByteArrayOutputStream;
import java.io.Closeable;
import java.io.IOException;
import java.io.OutputStream;
import java.io.PrintWriter;
import java.io.StringWriter;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardCopyOption;
import java.nio.file.attribute.FileTime;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.concurrent.TimeUnit;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.zip.GZIPOutputStream;
import org.apache.iceberg.Table;
import org.apache.iceberg.catalog.Catalog;
import org.apache.iceberg.catalog.TableIdentifier;
import org.apache.iceberg.data.IcebergGenerics;
import org.apache.iceberg.data.Record;
import org.apache.iceberg.io.CloseableIterable;

/**
 * A landing folder and a warehouse: written by the command line in this process, and read back with
 * Iceberg's own generic reader.
 */
public final class Lake implements Closeable {
  public static final String TABLE = "db.t";

  private static final ObjectMapper JSON = new ObjectMapper();

  /** What a command did. */
  public record Result(int code, String out, String err) {
    public JsonNode json() {
      try {
        return JSON.readTree(out);
      } catch (JsonProcessingException e) {
        throw new AssertionError(out + err, e);
      }
    }
  }

  public final Path root;
  public final Path landing;
  private long clock = 1_700_000_000;
  private Catalog catalog;

  public Lake(Path root) {
    this.root = root;
    landing = root.resolve("landing");
    landing.toFile().mkdirs();
    configure("");
  }

  /**
   * Configures {@code db.t} from the inside of a YAML flow mapping, such as {@code key: id,
   * history: true}.
   */
  public void configure(String table) {
    configure("", table);
  }

  public void configure(String source, String table) {
    writeConfig(
        "tables:\n  db.t: {source: {path: landing"
            + (source.isEmpty() ? "" : ", " + source)
            + "}, "
            + table
            + "}\n");
  }

  public void writeConfig(String yaml) {
    write(root.resolve("landfall.yaml"), yaml.getBytes(UTF_8));
  }

  /** Puts a file in place, a minute newer than the one before. */
  public Path land(String name, String content) {
    return land(name, content.getBytes(UTF_8));
  }

  public Path land(String name, byte[] content) {
    return land(name, content, clock + 60);
  }

  public Path land(String name, byte[] content, long modifiedSeconds) {
    clock += 60;
    Path draft = root.resolve("draft");
    Path path = landing.resolve(name);
    write(draft, content);
    try {
      Files.createDirectories(path.getParent());
      Files.setLastModifiedTime(draft, FileTime.from(modifiedSeconds, TimeUnit.SECONDS));
      return Files.move(draft, path, StandardCopyOption.ATOMIC_MOVE);
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  /** Renames a file, which keeps its time. */
  public void move(String name, String to) {
    try {
      Files.createDirectories(landing.resolve(to).getParent());
      Files.move(landing.resolve(name), landing.resolve(to), StandardCopyOption.REPLACE_EXISTING);
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  /**
   * A header, and a line for each number in {@code [from, to)}, which stands for each {@code #}.
   */
  public static String csv(String header, String line, int from, int to) {
    return IntStream.range(from, to)
        .mapToObj(n -> line.replace("#", Integer.toString(n)) + "\n")
        .collect(Collectors.joining("", header + "\n", ""));
  }

  public static byte[] gzip(byte[] content) {
    ByteArrayOutputStream packed = new ByteArrayOutputStream();
    try (OutputStream out = new GZIPOutputStream(packed)) {
      out.write(content);
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
    return packed.toByteArray();
  }

  public void remove(String name) {
    assertThat(landing.resolve(name).toFile().delete()).isTrue();
  }

  public Result call(String... args) {
    StringWriter out = new StringWriter();
    StringWriter err = new StringWriter();
    int code =
        Main.run(
            args,
            Map.of("LANDFALL_CONFIG", root.resolve("landfall.yaml").toString()),
            new PrintWriter(out, true),
            new PrintWriter(err, true));
    return new Result(code, out.toString(), err.toString());
  }

  public Result expect(int code, String... args) {
    Result result = call(args);
    assertThat(result.code())
        .as("exit code of %s\n%s%s", List.of(args), result.out(), result.err())
        .isEqualTo(code);
    return result;
  }

  /** One {@code run --once} that must end with this code; returns the first table's summary. */
  public JsonNode run(int code) {
    return expect(code, "run", "--once", "--json").json().at("/tables/0");
  }

  public JsonNode run() {
    return run(0);
  }

  public JsonNode load(String name, String content) {
    return load(name, content, 0);
  }

  public JsonNode load(String name, String content, int code) {
    land(name, content);
    return run(code);
  }

  /**
   * The counts of a summary's {@code rows} or {@code files} that are not zero, as {@code read=2
   * inserted=2}.
   */
  public static String counts(JsonNode summary, String kind) {
    return summary
        .get(kind)
        .propertyStream()
        .filter(count -> count.getValue().asLong() > 0)
        .map(count -> count.getKey() + "=" + count.getValue())
        .collect(Collectors.joining(" "));
  }

  /** Each file as {@code path:status}, in order of name. */
  public List<String> statuses() {
    return expect(0, "files", TABLE, "--json")
        .json()
        .valueStream()
        .map(file -> file.get("path").asText() + ":" + file.get("status").asText())
        .toList();
  }

  public String reason(String path) {
    return expect(0, "files", TABLE, path, "--json").json().at("/0/reason").asText();
  }

  /** Each rejected row as {@code path:line}. */
  public List<String> rejects() {
    return expect(0, "rejects", TABLE, "--json")
        .json()
        .valueStream()
        .map(row -> row.get("path").asText() + ":" + row.get("line"))
        .toList();
  }

  public Catalog catalog() {
    if (catalog == null) {
      catalog = Catalogs.open(CatalogSettings.embedded(root.resolve("warehouse")));
    }
    return catalog;
  }

  public Table table() {
    return table(TABLE);
  }

  public Table table(String name) {
    return catalog().loadTable(TableIdentifier.parse(name));
  }

  public long snapshot() {
    return table().currentSnapshot().snapshotId();
  }

  /** The rows of {@code db.t} as these columns joined by commas, sorted as text. */
  public List<String> rows(String... columns) {
    return rows(IcebergGenerics.read(table()), columns);
  }

  public List<String> rowsAt(long snapshot, String... columns) {
    return rows(IcebergGenerics.read(table()).useSnapshot(snapshot), columns);
  }

  public static List<String> rows(IcebergGenerics.ScanBuilder scan, String... columns) {
    List<String> rows = new ArrayList<>();
    try (CloseableIterable<Record> records = scan.build()) {
      records.forEach(
          record ->
              rows.add(
                  Arrays.stream(columns)
                      .map(column -> String.valueOf(field(record, column)))
                      .collect(Collectors.joining(","))));
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
    Collections.sort(rows);
    return rows;
  }

  private static Object field(Record record, String column) {
    assertThat(record.struct().field(column))
        .as("column %s of %s", column, record.struct())
        .isNotNull();
    return record.getField(column);
  }

  private static void write(Path path, byte[] content) {
    try {
      Files.write(path, content);
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  @Override
  public void close() throws IOException {
    if (catalog instanceof Closeable closeable) {
      closeable.close();
    }
  }
}
