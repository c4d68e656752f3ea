package dev.landfall.daemon.spark;

import dev.landfall.catalog.cluster.Cluster;
import dev.landfall.daemon.Lake;
import dev.landfall.daemon.modes.ModeContract;
import dev.landfall.daemon.modes.PipelineEngine;
import java.util.Random;
import org.junit.jupiter.api.Tag;

/** The rounds without Spark, on a table that is loaded now here and now there. */
@Tag("slow")
class SpreadModesTest extends ModeContract {
  @Override
  protected Engine open(Lake lake, Random random) {
    return PipelineEngine.alternating(
        lake,
        random,
        () ->
            new Cluster(
                new ForgetfulEngine(random, lake.root.resolve("executor"), 0.3),
                4 << 10,
                () -> {}));
  }
}
