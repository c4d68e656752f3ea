package dev.landfall.daemon.cdc;

import static org.assertj.core.api.Assertions.assertThat;

import dev.landfall.catalog.Seeds;
import dev.landfall.catalog.servers.Program;
import dev.landfall.catalog.servers.Relay;
import dev.landfall.daemon.Lake;
import io.zonky.test.db.postgres.embedded.EmbeddedPostgres;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.file.Path;
import java.sql.Connection;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.sql.Statement;
import java.time.LocalDate;
import java.time.LocalDateTime;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.concurrent.Callable;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import java.util.stream.Stream;
import org.apache.iceberg.data.IcebergGenerics;
import org.apache.iceberg.data.Record;
import org.apache.iceberg.io.CloseableIterable;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.ExtendWith;
import org.junit.jupiter.api.io.TempDir;

/**
 * Replicates a real database through real Debezium while clients write to it. The events go to
 * files that land shuffled, some of them twice. {@code -Dlandfall.seed} repeats a workload, though
 * not its timing.
 */
@Tag("slow")
@ExtendWith(Seeds.class)
class RealDebeziumTest {
  private static final List<String> COLUMNS =
      List.of("id", "n", "price", "made", "seen", "body", "photo", "shelf");

  private final long seed = Seeds.of(0);
  private final Random random = new Random(seed);
  private final List<ShopWorkload> clients = new ArrayList<>();
  private int landed;

  @TempDir Path folder;

  @Test
  void postgresIsReplicated() throws Exception {
    try (EmbeddedPostgres postgres =
        EmbeddedPostgres.builder()
            .setServerConfig("listen_addresses", "127.0.0.1")
            .setServerConfig("unix_socket_directories", "''")
            .setServerConfig("wal_level", "logical")
            .start()) {
      String url = "jdbc:postgresql://127.0.0.1:" + postgres.getPort() + "/postgres?user=postgres";
      List<String> events =
          replicate(
              () -> DebeziumProcess.connect("org.postgresql.Driver", url),
              "seen timestamp, body text, photo bytea",
              "public",
              "",
              Map.of(
                  "connector.class", "io.debezium.connector.postgresql.PostgresConnector",
                  "plugin.name", "pgoutput",
                  "database.port", Integer.toString(postgres.getPort()),
                  "database.user", "postgres",
                  "database.password", "trusted",
                  "database.dbname", "postgres",
                  "signal.data.collection", "public.signals"));

      assertThat(events)
          .as("a key change with a placeholder")
          .anyMatch(
              event ->
                  event.contains("\"op\":\"c\"") && event.contains("__debezium_unavailable_value"));
    }
  }

  @Test
  void mysqlIsReplicatedWithoutSchemas() throws Exception {
    int port = Relay.freePort();
    List<String> mysqld =
        List.of(
            Program.installed("LANDFALL_TEST_MYSQL"),
            "--no-defaults",
            "--user=" + System.getProperty("user.name"),
            "--datadir=" + folder.resolve("mysql"),
            "--innodb-redo-log-capacity=8M",
            "--performance-schema=OFF");
    new Program(with(mysqld, "--initialize-insecure"), folder.resolve("init.log")).awaitSuccess();
    List<String> serve =
        with(
            mysqld,
            "--bind-address=127.0.0.1",
            "--port=" + port,
            "--mysqlx=OFF",
            "--socket=" + folder.resolve("s"),
            "--default-time-zone=+00:00",
            "--max-binlog-size=200K",
            "--sync-binlog=0");
    try (Program server = new Program(serve, folder.resolve("mysql.log"))) {
      server.awaitPort(port);
      String url =
          "jdbc:mysql://127.0.0.1:" + port + "/shop?user=root&createDatabaseIfNotExist=true";
      replicate(
          () -> DebeziumProcess.connect("com.mysql.cj.jdbc.Driver", url),
          "seen datetime(6), body text, photo blob",
          "shop",
          ", columns: {price: 'decimal(10,2)', made: date, seen: timestamp, photo: binary}",
          Map.of(
              "connector.class", "io.debezium.connector.mysql.MySqlConnector",
              "database.port", Integer.toString(port),
              "database.user", "root",
              "database.server.id", "77",
              "database.include.list", "shop",
              "schema.history.internal", "io.debezium.relational.history.MemorySchemaHistory",
              "decimal.handling.mode", "string",
              "converter.schemas.enable", "false",
              "signal.data.collection", "shop.signals"));
    }
  }

  /** Returns the events. */
  private List<String> replicate(
      Callable<Connection> connect,
      String typed,
      String schema,
      String settings,
      Map<String, String> connector)
      throws Exception {
    try (Connection database = connect.call();
        Statement sql = database.createStatement();
        ShopWorkload first = new ShopWorkload(connect.call(), seed, 100_000);
        ShopWorkload second = new ShopWorkload(connect.call(), seed + 1, 200_000);
        Lake replica = new Lake(folder.resolve("replica"));
        Lake history = new Lake(folder.resolve("history"))) {
      replica.configure("key: id, cdc: debezium" + settings);
      history.configure("key: id, cdc: debezium, history: true" + settings);
      sql.execute(
          "create table items (id int primary key, n int not null, price decimal(10,2) not null, made date not null, "
              + typed
              + ")");
      sql.execute(
          "create table signals (id varchar(64) primary key, type varchar(32), data varchar(2048))");
      Collections.addAll(clients, first, second);
      first.insert(60);
      second.insert(60);
      try (DebeziumProcess debezium = new DebeziumProcess(folder, connector)) {
        writeWhile(() -> debezium.await("\"op\":\"u\""));
        sql.execute("alter table items add column shelf int");
        clients.forEach(client -> client.hasShelf = true);
        sql.execute(
            "insert into signals values ('1', 'execute-snapshot', '{\"data-collections\": [\""
                + schema
                + ".items\"]}')");
        writeWhile(() -> debezium.await("\"snapshot\":\"incremental\""));
        List<String> before = drain(sql, debezium, 1);
        land(replica, before);
        assertThat(rows(replica)).as("seed %s", seed).isEqualTo(rows(sql));

        writeWhile(() -> null);
        sql.execute("truncate table items");
        clients.forEach(ShopWorkload::forget);
        writeWhile(() -> null);
        List<String> all = drain(sql, debezium, 2);
        land(replica, all.subList(before.size(), all.size()));
        land(history, all);
        assertThat(rows(replica)).as("seed %s", seed).isEqualTo(rows(sql));
        assertThat(rows(history)).as("seed %s", seed).isEqualTo(rows(sql));
        replica.expect(0, "verify");
        history.expect(0, "verify");
        assertThat(all).anyMatch(event -> event.contains("\"op\":\"t\""));
        return all;
      }
    }
  }

  /** Has the clients write until the wait is over, and some more. */
  private void writeWhile(Callable<?> wait) throws Exception {
    ExecutorService threads = Executors.newCachedThreadPool();
    try {
      Future<?> waiting = threads.submit(wait);
      List<Future<?>> writing = new ArrayList<>();
      for (ShopWorkload client : clients) {
        writing.add(
            threads.submit(
                () -> {
                  for (int more = 40; more > 0; more -= waiting.isDone() ? 1 : 0) {
                    client.transaction();
                  }
                  return null;
                }));
      }
      waiting.get();
      for (Future<?> client : writing) {
        client.get();
      }
    } finally {
      threads.shutdownNow();
    }
  }

  /** The events up to a row that is written now. */
  private static List<String> drain(Statement sql, DebeziumProcess debezium, int id)
      throws Exception {
    sql.execute(
        "insert into items (id, n, price, made, body) values ("
            + id
            + ", 0, 0, '2024-03-01', 'end "
            + id
            + "')");
    return debezium.await("\"end " + id + "\"");
  }

  private void land(Lake lake, List<String> events) {
    List<String> files = new ArrayList<>();
    for (int from = 0, to; from < events.size(); from = to) {
      to = Math.min(events.size(), from + 1 + random.nextInt(events.size() / 8));
      // A key's delete, its tombstone and the create of the new key stay in one file.
      while (to < events.size()
          && (events.get(to - 1).contains("\"op\":\"d\"") || events.get(to - 1).equals("null"))) {
        to++;
      }
      String file = String.join("\n", events.subList(from, to)) + "\n";
      files.addAll(Collections.nCopies(random.nextInt(4) == 0 ? 2 : 1, file));
    }
    Collections.shuffle(files, random);
    for (String file : files) {
      lake.land(landed++ + ".jsonl", file);
      if (random.nextInt(3) > 0) {
        lake.run();
      }
    }
    lake.run();
  }

  private static List<String> rows(Statement sql) throws SQLException {
    List<String> rows = new ArrayList<>();
    try (ResultSet row = sql.executeQuery("select " + String.join(", ", COLUMNS) + " from items")) {
      while (row.next()) {
        byte[] photo = row.getBytes("photo");
        rows.add(
            text(
                row.getObject("id"),
                row.getObject("n"),
                row.getBigDecimal("price"),
                row.getObject("made", LocalDate.class),
                row.getObject("seen", LocalDateTime.class),
                row.getString("body"),
                photo == null ? null : ByteBuffer.wrap(photo),
                row.getObject("shelf")));
      }
    }
    return rows.stream().sorted().toList();
  }

  private static List<String> rows(Lake lake) throws IOException {
    List<String> rows = new ArrayList<>();
    try (CloseableIterable<Record> records = IcebergGenerics.read(lake.table()).build()) {
      for (Record row : records) {
        if (!Boolean.FALSE.equals(row.getField("_is_current"))) {
          rows.add(text(COLUMNS.stream().map(row::getField).toArray()));
        }
      }
    }
    return rows.stream().sorted().toList();
  }

  private static String text(Object... values) {
    return Arrays.stream(values)
        .map(
            value ->
                value instanceof String || value instanceof ByteBuffer
                    ? "#" + value.hashCode()
                    : value)
        .toList()
        .toString();
  }

  private static List<String> with(List<String> command, String... more) {
    return Stream.concat(command.stream(), Stream.of(more)).toList();
  }
}
