package dev.landfall.daemon.faults;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.landfall.daemon.Lake;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Comparator;
import java.util.List;
import java.util.Random;
import java.util.function.Consumer;
import java.util.stream.Collectors;
import java.util.stream.LongStream;
import java.util.stream.Stream;

/**
 * Senders who rename, compress, rotate, overwrite, cut off and misdate their files, and the model
 * of what they meant by it.
 */
final class Senders {
  /** How the table takes a file's rows. */
  enum Mode {
    APPEND("mode: append"),
    UPSERT("key: id"),
    MIRROR("mode: mirror, key: id"),
    REPLACE_PARTITIONS("mode: replace-partitions, partition-by: part");

    final String settings;

    Mode(String settings) {
      this.settings = settings;
    }
  }

  private record Row(long id, long part, long v) {
    String text() {
      return id + "," + part + "," + v;
    }
  }

  /** One file as its sender thinks of it, under whatever name. */
  static final class Document {
    /** Null once it has left the source. */
    String path;

    /** Set while it may rightly be held, and takes back what the sender did. */
    Runnable mend;

    /** Whether a reload may settle its hold. */
    boolean reloadable;

    /** Its place among the others. */
    private long place;

    private long modified;
    private List<Row> sent;

    /** The rows of it that count; null if none do. */
    private List<Row> stored;

    private boolean touched;
  }

  private static final int ROWS = 24;

  private final Mode mode;
  private final Lake lake;
  private final Random random;
  private final Consumer<String> log;
  private final List<Document> documents = new ArrayList<>();
  private long clock = 1_700_000_000;
  private long serial = 1000;

  Senders(Mode mode, Lake lake, Random random, Consumer<String> log) {
    this.mode = mode;
    this.lake = lake;
    this.random = random;
    this.log = log;
  }

  List<Document> present() {
    return documents.stream().filter(file -> file.path != null).toList();
  }

  /** One event. No file meets two between polls, since a version that nobody saw means nothing. */
  void act() {
    List<Document> idle =
        present().stream().filter(file -> !file.touched && file.stored != null).toList();
    Document file = idle.isEmpty() ? null : idle.get(random.nextInt(idle.size()));
    switch (file == null ? 0 : random.nextInt(10)) {
      case 0, 1 -> send(newName(), rows(), tick());
      case 2 -> rename(file, random.nextBoolean() ? newNameLike(file) : "done/" + file.path);
      case 3 -> compress(file);
      case 4 -> grow(file);
      case 5 -> rotate(file);
      case 6 -> overwrite(file);
      case 7 -> cutOff(file);
      case 8 -> correct(file);
      default -> misdate();
    }
  }

  private Document send(String path, List<Row> rows, long modified) {
    Document file = new Document();
    file.path = path;
    file.place = modified;
    documents.add(file);
    write(file, rows, modified, "lands");
    return file;
  }

  private void rename(Document file, String to) {
    log.accept(file.path + " is renamed to " + to);
    lake.move(file.path, to);
    file.path = to;
    file.touched = true;
  }

  private void compress(Document file) {
    String from = file.path;
    String to = from.endsWith(".gz") ? from.substring(0, from.length() - 3) : from + ".gz";
    if (at(to) == null) {
      file.path = to;
      write(
          file,
          file.sent,
          random.nextBoolean() ? file.modified : tick(),
          "is " + from + " packed or unpacked");
      lake.remove(from);
    }
  }

  private void grow(Document file) {
    if (mode == Mode.APPEND && random.nextBoolean()) {
      rename(file, newNameLike(file));
    }
    Row row = new Row(++serial, file.sent.get(0).part(), serial);
    change(file, Stream.concat(file.sent.stream(), Stream.of(row)).toList(), "grows");
  }

  private void correct(Document file) {
    List<Row> rows = new ArrayList<>(file.sent);
    int at = random.nextInt(rows.size());
    rows.set(at, new Row(rows.get(at).id(), rows.get(at).part(), ++serial));
    change(file, rows, "is corrected");
  }

  /** Where order counts, a change to a file that others have overtaken may be held. */
  private void change(Document file, List<Row> rows, String what) {
    if (mode != Mode.APPEND && isBusy()) {
      return;
    } else if (mode != Mode.APPEND
        && documents.stream().anyMatch(other -> other.place > file.place)) {
      file.mend = restore(file);
      file.reloadable = mode != Mode.MIRROR;
    }
    write(file, rows, tick(), what);
  }

  private void rotate(Document file) {
    String name = file.path;
    String older = name.endsWith(".gz") ? name.replace(".gz", ".1.gz") : name + ".1";
    Document oldest = at(older);
    if (name.contains(".1") || (oldest != null && oldest.touched)) {
      return;
    } else if (oldest != null) {
      oldest.path = null;
    }
    rename(file, older);
    send(name, rows(), tick());
  }

  /** Another day's rows come under the name. The old ones were not meant to go. */
  private void overwrite(Document file) {
    String name = file.path;
    Runnable restore = restore(file);
    long part = ++serial;
    Document next =
        send(
            name,
            LongStream.range(0, ROWS).mapToObj(i -> new Row(++serial, part, serial)).toList(),
            tick());
    file.path = null;
    next.mend =
        () -> {
          documents.remove(next);
          file.path = name;
          restore.run();
        };
  }

  private void cutOff(Document file) {
    if (!file.path.endsWith(".gz")) {
      byte[] whole = bytes(file);
      int end = whole.length - 2 - random.nextInt(whole.length / 2);
      // Inside a row, so that the file does not just lack its last one.
      while (whole[end] == '\n' || whole[end - 1] == '\n') {
        end--;
      }
      log.accept(file.path + " is cut off after " + end + " of " + whole.length + " bytes");
      file.mend = restore(file);
      file.touched = true;
      lake.land(file.path, Arrays.copyOf(whole, end), tick());
    }
  }

  private void misdate() {
    boolean future = random.nextBoolean();
    long time = (future ? 5_000_000_000L : 1_600_000_000) + ++serial * 60;
    Document file = send(newName(), rows(), time);
    file.place = future ? tick() : time;
    if (mode != Mode.APPEND) {
      file.reloadable = !future && mode != Mode.MIRROR;
      file.mend =
          () -> {
            lake.remove(file.path);
            documents.remove(file);
          };
    }
  }

  private boolean isBusy() {
    return documents.stream().anyMatch(file -> file.path != null && file.touched);
  }

  private Document at(String path) {
    return present().stream().filter(file -> file.path.equals(path)).findAny().orElse(null);
  }

  private Runnable restore(Document file) {
    List<Row> rows = file.sent;
    long modified = file.modified;
    return () -> write(file, rows, modified, "is put back");
  }

  private void write(Document file, List<Row> rows, long modified, String what) {
    log.accept(file.path + " " + what);
    file.sent = rows;
    file.modified = modified;
    file.touched = true;
    lake.land(
        file.path, file.path.endsWith(".gz") ? Lake.gzip(bytes(file)) : bytes(file), modified);
  }

  private static byte[] bytes(Document file) {
    return file.sent.stream()
        .map(row -> row.text() + "\n")
        .collect(Collectors.joining("", "id,part,v\n", ""))
        .getBytes(UTF_8);
  }

  /** Appended rows are new things; the others are about a few keys and partitions. */
  private List<Row> rows() {
    long first = mode == Mode.APPEND ? serial + 1 : random.nextInt(3 * ROWS);
    long part = random.nextInt(3);
    return LongStream.range(first, first + ROWS)
        .mapToObj(id -> new Row(id, part, ++serial))
        .toList();
  }

  /** Without digits, so that names give no order. */
  private String newName() {
    return Long.toString(++serial)
            .chars()
            .mapToObj(digit -> Character.toString(digit - '0' + 'a'))
            .collect(Collectors.joining())
        + ".csv";
  }

  private String newNameLike(Document file) {
    return newName() + (file.path.endsWith(".gz") ? ".gz" : "");
  }

  private long tick() {
    return clock += 60;
  }

  /** The file's rows now count as they were sent. */
  void taken(Document file) {
    file.stored = file.sent;
    file.mend = null;
    file.reloadable = false;
    file.touched = false;
  }

  /** What the table must hold, as sorted {@code id,part,v}. */
  List<String> meant() {
    List<Row> rows = new ArrayList<>();
    documents.stream()
        .filter(file -> file.stored != null)
        .sorted(Comparator.comparingLong(file -> file.place))
        .forEach(
            file -> {
              rows.removeIf(row -> file.stored.stream().anyMatch(other -> displaces(other, row)));
              rows.addAll(file.stored);
            });
    return rows.stream().map(Row::text).sorted().toList();
  }

  private boolean displaces(Row incoming, Row stored) {
    return switch (mode) {
      case APPEND -> false;
      case UPSERT -> incoming.id() == stored.id();
      case MIRROR -> true;
      case REPLACE_PARTITIONS -> incoming.part() == stored.part();
    };
  }
}
