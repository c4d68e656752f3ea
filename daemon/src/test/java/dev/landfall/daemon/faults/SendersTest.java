package dev.landfall.daemon.faults;

import static org.assertj.core.api.Assertions.assertThat;

import dev.landfall.catalog.Seeds;
import dev.landfall.catalog.error.UsageException;
import dev.landfall.catalog.manifest.FileRecord;
import dev.landfall.catalog.manifest.FileStatus;
import dev.landfall.catalog.table.Undo;
import dev.landfall.daemon.Lake;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.stream.IntStream;
import java.util.stream.LongStream;
import org.apache.iceberg.Table;
import org.apache.iceberg.data.IcebergGenerics;
import org.junit.jupiter.api.extension.ExtendWith;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;

/**
 * Seeded lives of a table under default settings, with careless senders, an operator and faults.
 * Every row is in the table once, as its sender meant it, or its file is held or failed; and only a
 * file that leaves doubt is held. {@code -Dlandfall.seed} and {@code -Dfaults.seeds} choose the
 * lives.
 */
@ExtendWith(Seeds.class)
class SendersTest {
  private static final int ROUNDS = 14;

  private World world;
  private Senders senders;
  private Senders.Mode mode;
  private Random random;

  static LongStream seeds() {
    long first = Seeds.of(0);
    return LongStream.range(first, first + Long.getLong("faults.seeds", 4));
  }

  @ParameterizedTest
  @MethodSource("seeds")
  void everyRowCountsOnceOrItsFileIsHeld(
      long seed, @TempDir(factory = InMemoryFolder.class) Path folder) {
    mode = List.of(Senders.Mode.values()).get(Math.floorMod(seed, Senders.Mode.values().length));
    String tables =
        "tables: {db.t: {source: {path: landing, settle: 0s}, on-failure: continue, batch: {max-files: %d}, %s}}"
            .formatted(1 + Math.floorMod(seed / 4, 3), mode.settings);
    try (World opened = new World(Scenario.APPEND, seed, folder.resolve("life"), tables, false)) {
      world = opened;
      random = world.random;
      senders = new Senders(mode, world.lake, random, world::note);
      try {
        IntStream.range(0, ROUNDS).forEach(this::round);
      } catch (RuntimeException | AssertionError e) {
        throw world.explain(
            "-Dtest=SendersTest -Dfaults.seeds=1 -Dlandfall.seed=" + seed + " (" + mode + ")", e);
      }
    }
  }

  private void round(int number) {
    world.note("round " + number);
    List<String> before = senders.meant();
    Long snapshot = number == 0 ? null : world.other.snapshot();
    IntStream.rangeClosed(0, random.nextInt(3)).forEach(event -> senders.act());
    underFaults(world::poll);
    List<Senders.Document> held = audit();
    if (snapshot != null && held.isEmpty() && random.nextInt(5) == 0) {
      undoAndReload(snapshot, before);
    }
    for (Senders.Document file : held) {
      if (!file.reloadable
          || random.nextBoolean()
          || !tries("reload " + file.path, () -> world.reload(file.path))) {
        file.mend.run();
      }
    }
    underFaults(world::poll);
    assertThat(audit()).isEmpty();
    switch (random.nextInt(5)) {
      case 0 -> tries("reload --all", world::reloadAll);
      case 1 -> {
        String path = senders.present().get(random.nextInt(senders.present().size())).path;
        tries("reload " + path, () -> world.reload(path));
      }
      case 2 -> world.deleteState();
      default -> world.stop();
    }
    assertThat(audit()).isEmpty();
  }

  private void undoAndReload(long snapshot, List<String> before) {
    world.note("undo");
    List<String> undone = new ArrayList<>();
    long loaded = world.other.snapshot();
    world.onTable(table -> undone.addAll(Undo.run(table, snapshot).files()));
    underFaults(world::poll);
    assertThat(rows()).as("rows after the undo").isEqualTo(before);
    if (random.nextBoolean()) {
      tries("reload --all", world::reloadAll);
      assertThat(rows()).as("rows with the undone files left out").isEqualTo(before);
    }
    boolean back =
        undone.stream()
            .allMatch(
                path ->
                    tries("reload " + path, () -> world.reload(path))
                        && world.audit.observe().files().get(path).status() != FileStatus.HELD);
    if (!back) {
      world.note("another engine takes the undo back");
      world.other.rollBackTo(loaded);
      underFaults(world::poll);
    }
    audit();
  }

  /** False if the command is refused, which must change nothing. */
  private boolean tries(String what, Runnable command) {
    world.note(what);
    List<String> before = rows();
    Throwable failure = world.attempt(Injector.Schedule.CALM, command);
    if (failure != null) {
      assertThat(failure).isInstanceOf(UsageException.class);
      assertThat(rows()).isEqualTo(before);
      world.stop();
    }
    return failure == null;
  }

  /** A few faults, and then a calm run. */
  private void underFaults(Runnable operation) {
    for (int faults = random.nextInt(3); faults > 0; faults--) {
      int at = random.nextInt(120);
      int kind = random.nextInt(100);
      world.attempt(
          (index, step, subject) -> index == at ? step.faults.get(kind % step.faults.size()) : null,
          operation);
      world.injector.landAll();
    }
    assertThat(world.attempt(Injector.Schedule.CALM, operation)).isNull();
  }

  /** Returns the files that are held or failed. */
  private List<Senders.Document> audit() {
    Map<String, FileRecord> files = world.audit.observe().files();
    List<Senders.Document> held = new ArrayList<>();
    for (Senders.Document file : senders.present()) {
      FileRecord record = files.get(file.path);
      // A mirror's next export settles a hold.
      boolean superseded = record.status() == FileStatus.SKIPPED && record.applied() != null;
      if (record.status().needsAttention() || superseded) {
        assertThat(file.mend).as("%s is plain, yet %s", file.path, record.reason()).isNotNull();
        held.add(file);
      } else {
        senders.taken(file);
      }
    }
    assertThat(rows()).as("rows").isEqualTo(senders.meant());
    return held;
  }

  private List<String> rows() {
    Table table = world.other.table();
    return table.schema().findField("id") == null
        ? List.of()
        : Lake.rows(IcebergGenerics.read(table), "id", "part", "v");
  }
}
