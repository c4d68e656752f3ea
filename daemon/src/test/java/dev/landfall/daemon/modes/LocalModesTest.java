package dev.landfall.daemon.modes;

import dev.landfall.daemon.Lake;
import java.util.Random;

class LocalModesTest extends ModeContract {
  @Override
  protected Engine open(Lake lake, Random random) {
    return new PipelineEngine(lake, random, () -> null);
  }
}
