package dev.landfall.daemon.spark;

import dev.landfall.catalog.cluster.Cluster;
import dev.landfall.daemon.Lake;
import dev.landfall.daemon.config.SparkConfig;
import dev.landfall.daemon.modes.ModeContract;
import dev.landfall.daemon.modes.PipelineEngine;
import java.util.Map;
import java.util.Random;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Nested;
import org.junit.jupiter.api.Tag;

/**
 * The model's histories on real Spark, in tasks so small that keys and files are spread over
 * several.
 */
@Tag("slow")
class SparkModesTest {
  private static dev.landfall.catalog.cluster.ClusterBackend spark;

  @BeforeAll
  static void start() {
    spark =
        SparkLink.open(
            new SparkConfig(
                Map.of("spark.master", "local[2]", "spark.default.parallelism", "3"), 0, false));
  }

  @AfterAll
  static void stop() {
    spark.close();
  }

  private static Cluster cluster() {
    return new Cluster(spark, 16 << 10, () -> {});
  }

  @Nested
  class Alone extends ModeContract {
    @Override
    protected Engine open(Lake lake, Random random) {
      return new PipelineEngine(lake, random, SparkModesTest::cluster);
    }
  }

  @Nested
  class InTurnWithTheLocalEngine extends ModeContract {
    @Override
    protected Engine open(Lake lake, Random random) {
      return PipelineEngine.alternating(lake, random, SparkModesTest::cluster);
    }
  }
}
