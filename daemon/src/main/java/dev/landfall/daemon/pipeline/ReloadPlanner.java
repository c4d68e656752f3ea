package dev.landfall.daemon.pipeline;

import dev.landfall.catalog.manifest.Manifest;
import dev.landfall.daemon.choose.Choice;
import dev.landfall.daemon.load.Outcome;
import java.time.Duration;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.Consumer;

/** Plans what the user wants applied again, once, and then only carries out {@code after-load}. */
final class ReloadPlanner implements BatchPlanner {
  private final LandingZone zone;
  private final Reload reload;
  private final boolean dryRun;
  private boolean done;

  ReloadPlanner(LandingZone zone, Reload reload, boolean dryRun) {
    this.zone = zone;
    this.reload = reload;
    this.dryRun = dryRun;
  }

  @Override
  public Plan next() {
    Manifest manifest = zone.loader.table().manifest();
    if (!done) {
      return new Plan(this::run, Map.of(), Choice.Backlog.NONE, false, Duration.ZERO);
    }
    Choice after =
        zone.chooser.choose(zone.list(), manifest, path -> false, ConcurrentHashMap.newKeySet());
    if (!dryRun) {
      zone.takeAway(after, new HashSet<>());
    }
    return Plan.of(null, manifest);
  }

  private Outcome run(Consumer<Outcome.Committed> landed) {
    try (Reloading reloading = new Reloading(zone.loader, zone.chooser, landed)) {
      reloading.run(reload, zone.listSettled());
    }
    done = true;
    return new Outcome.Idle(List.of());
  }
}
