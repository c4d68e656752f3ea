package dev.landfall.daemon.faults;

import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.ObjectMapper;
import dev.landfall.catalog.Seeds;
import dev.landfall.catalog.open.CatalogSettings;
import dev.landfall.catalog.open.Catalogs;
import dev.landfall.catalog.servers.PostgresServer;
import dev.landfall.catalog.servers.RestServer;
import dev.landfall.daemon.Lake;
import java.io.Closeable;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.HashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Random;
import java.util.concurrent.locks.LockSupport;
import java.util.function.BooleanSupplier;
import java.util.stream.IntStream;
import org.apache.iceberg.catalog.Catalog;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.ExtendWith;
import org.junit.jupiter.api.io.TempDir;

/** Three daemons load one table from one folder, and one of them is killed on the way. */
@Tag("slow")
@ExtendWith(Seeds.class)
class RivalDaemonsTest {
  private static final Duration PATIENCE = Duration.ofMinutes(15);

  @TempDir(factory = InMemoryFolder.class)
  Path root;

  private final Random random = Seeds.random(1);

  @Test
  void onSqlite() throws Exception {
    race(Scenario.APPEND_AND_MOVE, CatalogSettings.embedded(root.resolve("warehouse")));
  }

  @Test
  void onPostgres() throws Exception {
    try (PostgresServer server = new PostgresServer()) {
      race(Scenario.UPSERT, server.settings(root.resolve("warehouse")));
    }
  }

  @Test
  void onRest() throws Exception {
    try (RestServer server = new RestServer(CatalogSettings.embedded(root.resolve("warehouse")))) {
      race(Scenario.APPEND, server.settings());
    }
  }

  private void race(Scenario scenario, CatalogSettings settings) throws Exception {
    Lake lake = new Lake(root);
    Feed feed = new Feed(scenario, lake, random);
    Catalog catalog = Catalogs.open(settings);
    Audit audit = new Audit(scenario, lake, catalog);
    // The first two share a state folder.
    try (Closeable connection = (Closeable) catalog;
        RealProcess first = daemon(scenario, settings, "a", "shared");
        RealProcess second = daemon(scenario, settings, "b", "shared");
        RealProcess third = daemon(scenario, settings, "c", "own")) {
      List<RealProcess> daemons = List.of(first, second, third);
      await(
          daemons, () -> daemons.stream().allMatch(daemon -> daemon.output().contains("Watching")));
      IntStream.range(0, 16).forEach(i -> feed.land(feed.compose(feed.newName(), 0.1)));
      await(daemons, () -> audit.recordedFiles() >= 4);
      assertThat(first.killAfter(Duration.ofMillis(random.nextInt(200)))).isTrue();
      List<RealProcess> survivors = List.of(second, third);
      await(
          survivors,
          () ->
              audit.recordedFiles() == feed.present().size()
                  && (!scenario.takesFilesAway() || lake.landing.toFile().list().length == 0));
      for (RealProcess daemon : survivors) {
        daemon.terminate();
        assertThat(daemon.exitCode()).as(daemon.output()).isZero();
        assertThat(daemon.output()).doesNotContain(" ERROR ");
      }
      audit.assertComplete(
          new Model(scenario).catchUp(feed.present(), path -> true), feed.present());
    }
  }

  private RealProcess daemon(Scenario scenario, CatalogSettings settings, String name, String state)
      throws IOException {
    Map<String, Object> catalog =
        new HashMap<>(
            Map.of(
                "type",
                settings.kind().name().toLowerCase(Locale.ROOT),
                "name",
                settings.name(),
                "uri",
                settings.uri(),
                "properties",
                settings.properties()));
    if (settings.warehouse() != null) {
      catalog.put("warehouse", settings.warehouse());
    }
    String yaml =
        "catalog: %s\nstate-dir: %s\npoll: 1s\n%s"
            .formatted(new ObjectMapper().writeValueAsString(catalog), state, scenario.yaml(1));
    return new RealProcess(Files.writeString(root.resolve(name + ".yaml"), yaml), "run");
  }

  private static void await(List<RealProcess> daemons, BooleanSupplier condition) {
    long deadline = System.nanoTime() + PATIENCE.toNanos();
    while (!condition.getAsBoolean()) {
      daemons.forEach(
          daemon ->
              assertThat(daemon.isAlive() && System.nanoTime() < deadline)
                  .as(daemon.output())
                  .isTrue());
      LockSupport.parkNanos(Duration.ofMillis(300).toNanos());
    }
  }
}
