package dev.landfall.daemon.cdc;

import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import dev.landfall.daemon.Lake;
import java.io.IOException;
import java.nio.file.Path;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.io.TempDir;

/** A lake, and Debezium's events as JSON with single quotes. */
abstract class FeedFixture {
  static final String DEBEZIUM = "key: id, cdc: debezium";
  static final String UNAVAILABLE = "'__debezium_unavailable_value'";
  static final long NOON = 1_709_294_400_000L;
  static final long HOUR = 3_600_000;

  @TempDir Path folder;
  Lake lake;
  private int files;

  @BeforeEach
  void open() {
    lake = new Lake(folder);
    lake.configure(DEBEZIUM);
  }

  @AfterEach
  void close() throws IOException {
    lake.close();
  }

  static String postgres(long lsn) {
    return postgres(lsn, lsn - 8, NOON, "false");
  }

  static String postgres(long lsn, Long lastCommit, long millis, String snapshot) {
    return "'connector':'postgresql','schema':'public','table':'items','ts_ms':%d,'snapshot':'%s','lsn':%s,'sequence':'[%s,\\'%d\\']'"
        .formatted(
            millis,
            snapshot,
            snapshot.equals("incremental") ? null : lsn,
            lastCommit == null ? null : "\\'" + lastCommit + "\\'",
            lsn);
  }

  static String mysql(int server, int file, int pos, long millis) {
    return "'connector':'mysql','server_id':%d,'file':'binlog.%06d','pos':%d,'row':0,'ts_ms':%d"
        .formatted(server, file, pos, millis);
  }

  /** For a delete, the row is the one before. */
  static String event(String op, String source, String row) {
    return "{'op':'%s','%s':{%s},'source':{%s}}"
        .formatted(op, op.equals("d") ? "before" : "after", row, source);
  }

  static String event(String op, long lsn, String row) {
    return event(op, postgres(lsn), row);
  }

  /** Returns the file's name. */
  String land(String... records) {
    String name = ++files + ".jsonl";
    lake.land(name, String.join("\n", records).replace('\'', '"') + "\n");
    return name;
  }

  JsonNode load(String... records) {
    land(records);
    return lake.run();
  }

  /** Loads each file by itself, in the order of these digits. */
  void loadInOrder(String order, String... contents) {
    order.chars().forEach(digit -> load(contents[digit - '0']));
  }

  /** Lands a file that must stop the table, and returns why. */
  String refusal(String... records) {
    String name = land(records);
    lake.run(3);
    assertThat(lake.statuses()).containsAnyOf(name + ":failed", name + ":held");
    return lake.reason(name);
  }
}
