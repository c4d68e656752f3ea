package dev.landfall.catalog.open;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.catchRuntimeException;

import dev.landfall.catalog.error.OutageException;
import dev.landfall.catalog.servers.Relay;
import java.io.Closeable;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.nio.file.Path;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.Callable;
import java.util.concurrent.CyclicBarrier;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import org.apache.iceberg.DataFile;
import org.apache.iceberg.DataFiles;
import org.apache.iceberg.FileScanTask;
import org.apache.iceberg.HasTableOperations;
import org.apache.iceberg.Schema;
import org.apache.iceberg.Snapshot;
import org.apache.iceberg.SnapshotRef;
import org.apache.iceberg.Table;
import org.apache.iceberg.TableMetadata;
import org.apache.iceberg.TableMetadataParser;
import org.apache.iceberg.TableOperations;
import org.apache.iceberg.TableProperties;
import org.apache.iceberg.Transaction;
import org.apache.iceberg.catalog.Catalog;
import org.apache.iceberg.catalog.Namespace;
import org.apache.iceberg.catalog.SupportsNamespaces;
import org.apache.iceberg.catalog.TableIdentifier;
import org.apache.iceberg.exceptions.AlreadyExistsException;
import org.apache.iceberg.exceptions.CommitFailedException;
import org.apache.iceberg.io.CloseableIterable;
import org.apache.iceberg.io.SupportsPrefixOperations;
import org.apache.iceberg.types.Types;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.TestInstance;
import org.junit.jupiter.api.io.TempDir;

/** What every catalog must do. Each kind runs it against a real server. */
@TestInstance(TestInstance.Lifecycle.PER_CLASS)
abstract class CatalogContract {
  static final Schema SCHEMA =
      new Schema(Types.NestedField.optional(1, "id", Types.LongType.get()));
  static final Namespace SHOP = Namespace.of("shop");

  private final Deque<Closeable> open = new ArrayDeque<>();
  CatalogSettings settings;
  Catalog catalog;
  Catalog rival;

  /** Starts what the catalog needs. */
  abstract CatalogSettings start(Path folder) throws Exception;

  /** Makes the catalog or its warehouse fail, until the result is closed. */
  abstract Closeable outage() throws IOException;

  /** Whether the server refuses the second of two commits that arrive at the same moment. */
  boolean fencesRaces() {
    return true;
  }

  <T extends Closeable> T closeAtEnd(T resource) {
    open.push(resource);
    return resource;
  }

  Catalog open(CatalogSettings toOpen) {
    return (Catalog) closeAtEnd((Closeable) Catalogs.open(toOpen));
  }

  static Closeable downUntilClosed(Relay relay) {
    relay.goDown();
    return relay::restore;
  }

  @BeforeAll
  void openTwice(@TempDir Path folder) throws Exception {
    settings = start(folder);
    catalog = open(settings);
    rival = open(settings);
    ((SupportsNamespaces) catalog).createNamespace(SHOP);
  }

  @AfterAll
  void stop() throws IOException {
    for (Closeable resource : open) {
      resource.close();
    }
  }

  @Test
  void anotherClientSeesWhatWasCommitted() throws IOException {
    TableIdentifier name = create("seen");
    append(catalog.loadTable(name), "a");
    assertThat(Catalogs.exists(settings)).isTrue();
    assertThat(rival.listTables(SHOP)).contains(name);
    assertThat(contents(rival.loadTable(name))).containsExactly("a");
    assertThat(rival.tableExists(TableIdentifier.of(SHOP, "other"))).isFalse();
  }

  @Test
  void aTableIsCreatedOnce() {
    TableIdentifier name = TableIdentifier.of(SHOP, "once");
    Transaction late = rival.newCreateTableTransaction(name, SCHEMA);
    String uuid = catalog.createTable(name, SCHEMA).uuid().toString();
    assertThatThrownBy(late::commitTransaction).isInstanceOf(AlreadyExistsException.class);
    assertThat(rival.loadTable(name).uuid()).hasToString(uuid);
  }

  @Test
  void aCommitFromAStaleBaseFailsAndDeletesNothing() throws IOException {
    TableIdentifier name = create("stale");
    Attempt loser = new Attempt(catalog.loadTable(name), "loser");
    append(rival.loadTable(name), "winner");
    List<String> before = files(loser.table);

    assertThatThrownBy(loser::commit).isInstanceOf(CommitFailedException.class);

    assertThat(files(loser.table)).containsAll(before);
    loser.table.refresh();
    assertThat(contents(loser.table)).containsExactly("winner");
    append(loser.table, "again");
    assertThat(contents(rival.loadTable(name))).containsExactly("again", "winner");
  }

  @Test
  void aBaseWhoseSuccessorsWereDeletedIsStillStale() throws IOException {
    TableIdentifier name = TableIdentifier.of(SHOP, "overtaken");
    catalog
        .buildTable(name, SCHEMA)
        .withProperty(TableProperties.METADATA_DELETE_AFTER_COMMIT_ENABLED, "true")
        .withProperty(TableProperties.METADATA_PREVIOUS_VERSIONS_MAX, "1")
        .create();
    Attempt loser = new Attempt(catalog.loadTable(name), "loser");
    Table other = rival.loadTable(name);
    for (String content : List.of("a", "b", "c", "d")) {
      append(other, content);
    }
    assertThat(files(other)).filteredOn(file -> file.endsWith(".metadata.json")).hasSize(2);

    assertThatThrownBy(loser::commit).isInstanceOf(CommitFailedException.class);

    loser.table.refresh();
    assertThat(contents(loser.table)).containsExactly("a", "b", "c", "d");
  }

  @Test
  void ofRivalsWithTheSameBaseExactlyOneWins() throws Exception {
    TableIdentifier name = create("raced");
    List<String> winners = new ArrayList<>();
    ExecutorService threads = Executors.newFixedThreadPool(fencesRaces() ? 4 : 1);
    for (int round = 0; round < 3; round++) {
      CyclicBarrier start = new CyclicBarrier(fencesRaces() ? 4 : 1);
      List<Callable<String>> rivals = new ArrayList<>();
      for (int n = 0; n < 4; n++) {
        Attempt attempt =
            new Attempt((n % 2 == 0 ? catalog : rival).loadTable(name), round + "-" + n);
        rivals.add(
            () -> {
              start.await();
              return catchRuntimeException(attempt::commit) == null ? attempt.content : null;
            });
      }
      for (Future<String> outcome : threads.invokeAll(rivals)) {
        Optional.ofNullable(outcome.get()).ifPresent(winners::add);
      }
      assertThat(winners).hasSize(round + 1);
    }
    threads.shutdown();
    assertThat(contents(catalog.loadTable(name))).isEqualTo(winners);
  }

  @Test
  void anOutageIsExplainedAndThenForgotten() throws IOException {
    TableIdentifier name = create("outage");
    Attempt attempt = new Attempt(catalog.loadTable(name), "during");
    try (Closeable down = outage()) {
      RuntimeException failure = catchRuntimeException(attempt::commit);
      assertThat(Catalogs.explain(settings, failure))
          .isInstanceOf(OutageException.class)
          .hasMessageContaining(" failed: ")
          .hasMessageNotContaining("for-tests");
    }
    attempt.table.refresh();
    append(attempt.table, "after");
    assertThat(contents(rival.loadTable(name))).containsExactly("after");
  }

  @Test
  void metadataHoldsNoSecret() throws IOException {
    Table table = catalog.loadTable(create("secrets"));
    append(table, "a");
    assertThat(TableMetadataParser.toJson(operations(table).current()))
        .contains("snapshot-id")
        .doesNotContain("for-tests");
  }

  /** For catalogs behind a relay: the request that holds this text lands, and its reply is lost. */
  void assertALostReplyIsNoFailure(Relay relay, String request) throws IOException {
    TableIdentifier name = create("lost_reply");
    Table table = catalog.loadTable(name);
    relay.loseReplyTo(request);
    // Iceberg's own commit would append again, or clean up, if it were told of a failure.
    RuntimeException outcome =
        catchRuntimeException(() -> table.newAppend().appendFile(write(table, "once")).commit());
    assertThat(outcome).isNotNull().isNotInstanceOf(CommitFailedException.class);
    assertThat(contents(rival.loadTable(name))).containsExactly("once");
  }

  TableIdentifier create(String name) {
    TableIdentifier table = TableIdentifier.of(SHOP, name);
    catalog.createTable(table, SCHEMA);
    return table;
  }

  static void append(Table table, String content) throws IOException {
    new Attempt(table, content).commit();
  }

  /** The text in the table's data files. */
  static List<String> contents(Table table) throws IOException {
    List<String> contents = new ArrayList<>();
    try (CloseableIterable<FileScanTask> tasks = table.newScan().planFiles()) {
      for (FileScanTask task : tasks) {
        try (InputStream in = table.io().newInputFile(task.file()).newStream()) {
          contents.add(new String(in.readAllBytes(), UTF_8));
        }
      }
    }
    return contents.stream().sorted().toList();
  }

  static TableOperations operations(Table table) {
    return ((HasTableOperations) table).operations();
  }

  static List<String> files(Table table) {
    List<String> files = new ArrayList<>();
    ((SupportsPrefixOperations) table.io())
        .listPrefix(table.location() + "/")
        .forEach(file -> files.add(file.location()));
    return files;
  }

  private static DataFile write(Table table, String content) throws IOException {
    String location = table.locationProvider().newDataLocation(content + ".parquet");
    try (OutputStream out = table.io().newOutputFile(location).create()) {
      out.write(content.getBytes(UTF_8));
    }
    return DataFiles.builder(table.spec())
        .withPath(location)
        .withFileSizeInBytes(content.length())
        .withRecordCount(1)
        .build();
  }

  /** A prepared append, committed straight through the table's operations as Landfall does it. */
  static final class Attempt {
    final Table table;
    final String content;
    private final TableMetadata base;
    private final TableMetadata updated;

    Attempt(Table table, String content) throws IOException {
      this.table = table;
      this.content = content;
      base = operations(table).current();
      Snapshot snapshot = table.newFastAppend().appendFile(write(table, content)).apply();
      updated =
          TableMetadata.buildFrom(base)
              .setBranchSnapshot(snapshot, SnapshotRef.MAIN_BRANCH)
              .build();
    }

    void commit() {
      operations(table).commit(base, updated);
    }
  }
}
