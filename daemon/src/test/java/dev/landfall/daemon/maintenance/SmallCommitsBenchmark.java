package dev.landfall.daemon.maintenance;

import dev.landfall.daemon.Lake;
import dev.landfall.daemon.config.Config;
import dev.landfall.daemon.config.ConfigFile;
import dev.landfall.daemon.poll.LoadRuntime;
import dev.landfall.daemon.poll.PollOptions;
import dev.landfall.daemon.poll.Summary;
import dev.landfall.daemon.poll.TablePoller;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.Arrays;
import java.util.Map;
import java.util.Random;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.apache.iceberg.HasTableOperations;
import org.apache.iceberg.Table;
import org.apache.iceberg.TableMetadata;
import org.apache.iceberg.catalog.TableIdentifier;

/**
 * Makes many small upsert commits in one process, and prints what each hundred cost and left
 * behind. Arguments: an empty folder, the number of commits, and optionally the {@code maintenance}
 * setting.
 */
public final class SmallCommitsBenchmark {
  private static final int KEYS = 100_000;
  private static final int CHANGES = 20;

  private SmallCommitsBenchmark() {}

  public static void main(String[] args) throws IOException {
    Path root = Path.of(args[0]).toAbsolutePath();
    try (Lake lake = new Lake(root)) {
      lake.configure(
          "after-load: delete",
          "key: id, sequence-by: seq, maintenance: " + (args.length > 2 ? args[2] : "{}"));
      Config config = ConfigFile.load(root.resolve("landfall.yaml"), Map.of());
      try (LoadRuntime runtime = new LoadRuntime(config);
          TablePoller feed = runtime.poller(config.tables().get(0), () -> false)) {
        run(lake, feed, Integer.parseInt(args[1]));
      }
    }
  }

  private static void run(Lake lake, TablePoller feed, int commits) {
    Random random = new Random(1);
    commit(lake, feed, 0, IntStream.range(0, KEYS));
    System.out.println(
        "commits wall_ms cpu_ms snapshots metadata_json_kb data_files files warehouse_mb");
    for (int done = 0; done < commits; ) {
      long wall = System.nanoTime();
      Duration cpu = cpu();
      for (int i = 0; i < 100; i++) {
        commit(lake, feed, ++done, random.ints(CHANGES, 0, KEYS));
      }
      System.out.printf(
          "%d %d %d %s%n",
          done, (System.nanoTime() - wall) / 1_000_000, cpu().minus(cpu).toMillis(), sizes(lake));
    }
    int rows = lake.rows("id").size();
    if (rows != KEYS) {
      throw new IllegalStateException("the table has " + rows + " rows");
    }
  }

  private static void commit(Lake lake, TablePoller feed, int number, IntStream keys) {
    lake.land(
        number + ".csv",
        keys.mapToObj(key -> key + "," + number + ",value " + key * 31L * (number + 1))
            .collect(Collectors.joining("\n", "id,seq,v\n", "\n")));
    feed.poll(PollOptions.PLAIN, new Summary(TableIdentifier.parse(Lake.TABLE)), summary -> {});
  }

  private static Duration cpu() {
    return ProcessHandle.current().info().totalCpuDuration().orElseThrow();
  }

  private static String sizes(Lake lake) {
    Table table = lake.table();
    TableMetadata metadata = ((HasTableOperations) table).operations().current();
    try (Stream<Path> walk = Files.walk(lake.root.resolve("warehouse"))) {
      long[] sizes =
          walk.filter(Files::isRegularFile).mapToLong(file -> file.toFile().length()).toArray();
      return String.format(
          "%d %d %s %d %d",
          metadata.snapshots().size(),
          table.io().newInputFile(metadata.metadataFileLocation()).getLength() >> 10,
          table.currentSnapshot().summary().get("total-data-files"),
          sizes.length,
          Arrays.stream(sizes).sum() >> 20);
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }
}
