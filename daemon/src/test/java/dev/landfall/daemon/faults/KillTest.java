package dev.landfall.daemon.faults;

import static org.assertj.core.api.Assertions.assertThat;

import dev.landfall.catalog.Seeds;
import dev.landfall.daemon.Lake;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.Random;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.ExtendWith;
import org.junit.jupiter.api.io.TempDir;

/**
 * SIGKILL for real processes while they write, with an audit after each. {@code -Dfaults.kills}
 * says how many.
 */
@Tag("slow")
@ExtendWith(Seeds.class)
class KillTest {
  private static final int KILLS_PER_TABLE = 6;

  private final long seed = Seeds.of(3);
  private final Random random = new Random(seed);

  /**
   * Kills fall this long after the first write at most. It follows the machine's speed, so that
   * about half of them come after a commit.
   */
  private double windowMillis = 800;

  private int kills;
  private int afterACommit;

  @Test
  void killedProcessesLoseAndDoubleNothing(@TempDir(factory = InMemoryFolder.class) Path folder)
      throws Exception {
    int wanted = Integer.getInteger("faults.kills", 6);
    for (long table = seed; kills < wanted; table++) {
      Scenario scenario = Scenario.of(table);
      try (Lake lake = new Lake(folder.resolve("lake"))) {
        load(scenario, lake, Math.min(wanted, kills + KILLS_PER_TABLE));
      } catch (AssertionError e) {
        throw new AssertionError(scenario + ", after " + kills + " kills", e);
      }
      Trees.delete(folder.resolve("lake"));
      System.out.printf(
          "%d kills, %d of them after a commit of that process%n", kills, afterACommit);
    }
  }

  private void load(Scenario scenario, Lake lake, int untilKills) throws Exception {
    lake.writeConfig(scenario.yaml(1));
    Path tables = Files.createDirectories(lake.root.resolve("warehouse/db"));
    Feed feed = new Feed(scenario, lake, random);
    Audit audit = new Audit(scenario, lake, lake.catalog());
    Model empty = new Model(scenario);
    while (kills < untilKills) {
      int recorded = audit.recordedFiles();
      while (feed.present().size() < recorded + 12) {
        feed.land(feed.compose(feed.newName(), 0.1));
      }
      // Kills that always wait for a write would rightly get a file set aside.
      Trees.delete(lake.root.resolve(".landfall/deaths"));
      try (RealProcess process =
          new RealProcess(lake.root.resolve("landfall.yaml"), "run", "--once")) {
        process.awaitWriteBelow(tables);
        boolean killed =
            process.killAfter(Duration.ofMillis(random.nextLong((long) windowMillis + 1)));
        assertThat(process.exitCode()).as(process.output()).isIn(0, 3, 137);
        boolean committed = audit.recordedFiles() > recorded;
        kills += killed ? 1 : 0;
        afterACommit += killed && committed ? 1 : 0;
        windowMillis *= committed ? 0.8 : 1.25;
      }
      audit.assertConsistent(empty, feed.present());
    }
    Lake.Result last = lake.call("run", "--once");
    assertThat(last.code()).as(last.err()).isIn(0, 3);
    audit.assertComplete(empty.catchUp(feed.present(), path -> true), feed.present());
  }
}
