package dev.landfall.daemon.read;

import static org.assertj.core.api.Assertions.assertThat;

import dev.landfall.catalog.Seeds;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Random;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.ExtendWith;
import org.junit.jupiter.api.io.TempDir;

/**
 * A table comes back as it was written, whatever the dialect, the locale and the trimmings. {@code
 * -Dlandfall.seed} and {@code -Dlandfall.tables} choose other tables, or more.
 */
@ExtendWith(Seeds.class)
class RandomTablesTest {
  private static final long FIRST_SEED = Seeds.of(0);
  private static final int TABLES = Integer.getInteger("landfall.tables", 400);

  @TempDir Path folder;

  @Test
  void everyWayOfSavingATableGivesTheTable() throws IOException {
    for (long seed = FIRST_SEED; seed < FIRST_SEED + TABLES; seed++) {
      // Neighbouring seeds start alike in java.util.Random.
      Random random = new Random(seed * 0x9E3779B97F4A7C15L);
      Lake lake = new Lake(folder, "");
      RandomTable table = new RandomTable(random);
      // The second file meets stored types, and conventions that it need not share.
      for (int file = 0; file < 2; file++) {
        RandomTable.Saved saved = table.save();
        Path path = Files.write(folder.resolve("a.csv"), saved.bytes());
        Lake.Loaded loaded = lake.loadFiles(List.of(path)).get(0);

        String story = "seed " + seed + ", file " + file + ":\n" + saved.text();
        assertThat(loaded.failure).as(story).isNull();
        assertThat(lake.types()).as(story).isEqualTo(table.types());
        assertThat(loaded.rows).as(story).isEqualTo(saved.rows());
        assertThat(loaded.rejects).as(story).allMatch(Reject::passedOver);
      }
    }
  }
}
