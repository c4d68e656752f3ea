package dev.landfall.daemon.modes;

import static org.assertj.core.api.Assertions.assertThat;

import dev.landfall.catalog.work.Workers;
import dev.landfall.catalog.work.Workshop;
import dev.landfall.daemon.Lake;
import dev.landfall.daemon.config.ConfigFile;
import dev.landfall.daemon.config.TableConfig;
import dev.landfall.daemon.pipeline.Pipeline;
import dev.landfall.daemon.pipeline.Request;
import dev.landfall.daemon.pipeline.Summary;
import dev.landfall.daemon.source.open.Sources;
import java.nio.file.Path;
import java.time.Clock;
import java.util.Map;
import java.util.Random;

/** The local engine, with one thread or three, and mostly with buffers so small that all spills. */
class LocalModesTest extends ModeContract {
  @Override
  protected Engine open(Lake lake, Random random) {
    return new LocalEngine(lake, random);
  }

  private static final class LocalEngine implements Engine {
    private final Lake lake;
    private final Random random;
    private final TableConfig config;
    private final Workers workers;
    private Pipeline pipeline;

    LocalEngine(Lake lake, Random random) {
      this.lake = lake;
      this.random = random;
      config = ConfigFile.load(lake.root.resolve("landfall.yaml"), Map.of()).tables().get(0);
      workers = new Workers(random.nextBoolean() ? 1 : 3);
      pipeline = start();
    }

    /** Of two state folders, so that a restart finds one that is empty, behind, or up to date. */
    private Pipeline start() {
      Path state = lake.root.resolve("state-" + random.nextInt(2));
      Workshop workshop =
          new Workshop(workers, state, Clock.systemUTC(), random.nextInt(4) == 0 ? 1 << 20 : 512);
      return new Pipeline(
          config, Sources.open(config.source()), lake.catalog(), workshop, () -> false);
    }

    @Override
    public Map<String, Long> load() {
      if (random.nextInt(3) == 0) {
        pipeline.close();
        pipeline = start();
      }
      Summary summary = new Summary(config.name());
      pipeline.poll(Request.PLAIN, summary, commit -> {});
      assertThat(pipeline.troubled()).isEmpty();
      return summary.rows().byLabel();
    }

    @Override
    public void close() {
      pipeline.close();
      workers.close();
    }
  }
}
