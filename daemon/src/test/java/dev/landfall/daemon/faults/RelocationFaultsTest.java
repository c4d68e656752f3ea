package dev.landfall.daemon.faults;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.catchThrowable;

import dev.landfall.catalog.open.CatalogSettings;
import dev.landfall.catalog.open.TablePointers;
import dev.landfall.catalog.relocate.Displacement;
import dev.landfall.catalog.relocate.Relocation;
import dev.landfall.daemon.Lake;
import java.io.IOException;
import java.lang.reflect.Proxy;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Random;
import java.util.Set;
import java.util.concurrent.atomic.AtomicReference;
import org.apache.iceberg.catalog.Catalog;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** Every fault at every step of {@code relocate}, which is then run again. */
@Tag("slow")
class RelocationFaultsTest {
  private final Injector injector = new Injector(new Random(1), line -> {});

  @Test
  void aRelocationThatWasCutShortIsFinishedByTheNext(
      @TempDir(factory = InMemoryFolder.class) Path folder) throws IOException {
    Lake original = new Lake(folder.resolve("original"));
    original.configure("key: id");
    original.load("1.csv", "id,v\n1,a\n2,a\n");
    original.load("2.csv", "id,v\n2,b\n");
    long first = original.table().currentSnapshot().parentId();
    original.close();
    Path root = Files.move(original.root, folder.resolve("moved"));
    Runnable restore = Trees.save(root.resolve("warehouse"));

    List<Step> steps = new ArrayList<>();
    relocate(
        root,
        (index, step, subject) -> {
          steps.add(step);
          return null;
        });
    assertThat(steps).contains(Step.COMMIT, Step.SYNC);

    for (int at = 0; at < steps.size(); at++) {
      for (Fault fault : steps.get(at).faults) {
        int struck = at;
        String trial = fault + " at " + steps.get(at) + " " + at;
        restore.run();
        assertThat(
                catchThrowable(
                    () -> relocate(root, (index, step, subject) -> index == struck ? fault : null)))
            .as(trial)
            .isNotNull();
        relocate(root, Injector.Schedule.CALM);
        try (Lake lake = new Lake(root)) {
          assertThat(lake.rows("id", "v")).as(trial).containsExactly("1,a", "2,b");
          assertThat(lake.rowsAt(first, "id", "v")).as(trial).containsExactly("1,a", "2,a");
          assertThat(lake.statuses()).as(trial).containsExactly("1.csv:loaded", "2.csv:loaded");
        }
        assertThat(original.root).as(trial).doesNotExist();
      }
    }
  }

  private void relocate(Path root, Injector.Schedule schedule) throws IOException {
    Path warehouse = root.resolve("warehouse");
    Platter platter = new Platter(warehouse);
    Trees.walk(warehouse).forEach(platter::synced);
    injector.begin(schedule);
    try (Lake lake = new Lake(root)) {
      try {
        Displacement.find(CatalogSettings.embedded(warehouse), faulty(lake.catalog()), Set.of())
            .ifPresent(
                found ->
                    Relocation.run(
                        found,
                        Set.of(),
                        new FaultyStorage(injector, platter),
                        () -> {},
                        done -> {}));
      } finally {
        injector.landAll();
        if (injector.death() == Fault.POWER_LOSS) {
          platter.losePower();
        }
      }
    }
  }

  private Catalog faulty(Catalog real) {
    return (Catalog)
        Proxy.newProxyInstance(
            getClass().getClassLoader(),
            new Class<?>[] {Catalog.class, TablePointers.class},
            (proxy, method, arguments) -> {
              if (!method.getName().equals("repoint")) {
                return method.invoke(real, arguments);
              }
              AtomicReference<Boolean> swapped = new AtomicReference<>();
              injector.step(
                  Step.COMMIT,
                  arguments[1],
                  () ->
                      swapped.set(
                          ((TablePointers) real)
                              .repoint(
                                  (TablePointers.Pointer) arguments[0], (String) arguments[1])));
              return swapped.get();
            });
  }
}
