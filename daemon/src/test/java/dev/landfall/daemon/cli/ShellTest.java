package dev.landfall.daemon.cli;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import dev.landfall.catalog.error.IntegrityException;
import dev.landfall.catalog.error.OutageException;
import dev.landfall.catalog.error.UsageException;
import dev.landfall.daemon.config.TableConfig;
import dev.landfall.daemon.log.Log;
import java.io.IOException;
import java.io.PrintWriter;
import java.io.StringWriter;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletionException;
import java.util.function.Consumer;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

class ShellTest {
  @TempDir Path folder;
  private final StringWriter out = new StringWriter();
  private final StringWriter err = new StringWriter();
  private final Map<String, String> environment = new HashMap<>();
  private final List<Integer> halts = new ArrayList<>();
  private final Shutdown shutdown = new Shutdown(halts::add);

  @Command(description = "Lists the chosen tables.")
  static final class Listing implements Subcommand {
    @Mixin CommonOptions options = new CommonOptions();

    @Option(names = "--once")
    boolean once;

    @Parameters List<String> names = new ArrayList<>();

    @Override
    public ExitCode run(Invocation invocation) {
      List<TableConfig> tables = TableNames.pick(options.config(invocation), names);
      options
          .output(invocation)
          .table(
              List.of("table", "once"),
              rows -> tables.forEach(table -> rows.add(table.name(), once)));
      return ExitCode.ATTENTION;
    }
  }

  @Command
  record Acting(Consumer<Invocation> action, boolean readOnly) implements Subcommand {
    @Override
    public ExitCode run(Invocation invocation) {
      action.accept(invocation);
      return ExitCode.DONE;
    }
  }

  @BeforeEach
  void configure() throws IOException {
    Path file =
        Files.writeString(
            folder.resolve("landfall.yaml"),
            "tables: {shop.orders: {source: a}, shop.stock: {source: b}}");
    environment.put("LANDFALL_CONFIG", file.toString());
  }

  @AfterEach
  void restoreLog() {
    Log.start(Map.of(), new PrintWriter(System.err, true, UTF_8));
  }

  private int run(List<Commands.Entry> commands, String... args) {
    Invocation invocation = new Invocation(environment, new PrintWriter(out), shutdown);
    return Main.run(args, commands, invocation, Log.start(environment, new PrintWriter(err)));
  }

  private int run(String... args) {
    return run(List.of(new Commands.Entry("run", Listing::new)), args);
  }

  private int act(boolean readOnly, Consumer<Invocation> action) {
    return run(List.of(new Commands.Entry("act", () -> new Acting(action, readOnly))), "act");
  }

  private int fail(RuntimeException failure) {
    return act(
        false,
        invocation -> {
          throw failure;
        });
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "run --once --json shop.stock",
        "--once shop.stock --json",
        "--json --once shop.stock shop.stock",
        "--json run shop.stock --once"
      })
  void onceNeedsNoCommandAndOptionsMayComeFirst(String line) {
    assertThat(run(line.split(" ", -1))).isEqualTo(3);
    assertThat(out).hasToString("[\n{\"table\":\"shop.stock\",\"once\":true}\n]\n");
    assertThat(err.toString()).isEmpty();
  }

  @Test
  void noNameMeansEveryTable() {
    run("run");

    assertThat(out).hasToString("table        once\nshop.orders  false\nshop.stock   false\n");
  }

  @ParameterizedTest
  @CsvSource({
    "rnu, Did you mean run?",
    "run --onec, Did you mean --once?",
    "run orders, Did you mean shop.orders?",
    "run -c, Missing required parameter",
    "-c gone.yaml run, gone.yaml",
    "--json, Name a command",
    "run @args, no table @args"
  })
  void wrongUsageExitsWithTwoAndAHint(String line, String hint) {
    assertThat(run(line.split(" ", -1))).isEqualTo(2);
    assertThat(err.toString()).contains(hint).hasLineCount(1);
    assertThat(out.toString()).isEmpty();
  }

  @ParameterizedTest
  @CsvSource({
    "--help, Lists the chosen tables",
    "run --help, --config",
    "help run, Usage: landfall run",
    "--version, landfall "
  })
  void helpAndVersionGoToStandardOutput(String line, String text) {
    assertThat(run(line.split(" ", -1))).isZero();
    assertThat(out.toString()).contains(text);
  }

  @Test
  void everyRealCommandHasHelp() {
    assertThat(
            Main.run(new String[] {"--help"}, Map.of(), new PrintWriter(out), new PrintWriter(err)))
        .isZero();
    for (Commands.Entry command : Commands.ALL) {
      assertThat(run(Commands.ALL, command.name(), "--help")).isZero();
      assertThat(out.toString()).contains("Usage: landfall " + command.name());
    }
  }

  @Test
  void onlyTheInvokedCommandIsBuilt() {
    Commands.Entry other =
        new Commands.Entry(
            "other",
            () -> {
              throw new AssertionError();
            });

    assertThat(run(List.of(other, new Commands.Entry("run", Listing::new)), "run")).isEqualTo(3);
  }

  @Test
  void expectedFailuresShowTheirMessageAlone() {
    assertThat(fail(new CompletionException(new UsageException("wrong")))).isEqualTo(2);
    assertThat(fail(new OutageException("ftp://me:letmein@h is down"))).isEqualTo(1);
    assertThat(fail(new IntegrityException("torn"))).isEqualTo(1);
    assertThat(err)
        .hasToString("landfall: wrong\nlandfall: ftp://me:***@h is down\nlandfall: torn\n");
  }

  @Test
  void anUnexpectedFailureShowsItsTraceOnlyWhenDebugging() {
    assertThat(fail(new IllegalStateException("odd"))).isEqualTo(1);
    assertThat(err.toString()).contains("odd", "LANDFALL_DEBUG").hasLineCount(1);

    environment.put("LANDFALL_DEBUG", "1");
    fail(new IllegalStateException("odd"));
    assertThat(err.toString()).contains("at dev.landfall");
  }

  @Test
  void runningOutOfMemoryNamesTheRemedy() {
    assertThat(
            act(
                false,
                invocation -> {
                  throw new OutOfMemoryError("Java heap space");
                }))
        .isEqualTo(1);
    assertThat(err.toString()).contains("-Xmx").hasLineCount(1);
  }

  @Test
  void theFirstSignalAsksAndTheSecondHalts() {
    List<String> seen = new ArrayList<>();
    int code =
        act(
            false,
            invocation -> {
              shutdown.onRequest(() -> seen.add("told"));
              seen.add("before " + shutdown.await(Duration.ZERO));
              shutdown.signal(15);
              seen.add("after " + shutdown.await(Duration.ofDays(1)));
            });

    assertThat(code).isZero();
    assertThat(seen).containsExactly("before false", "told", "after true");
    assertThat(halts).isEmpty();
    shutdown.signal(2);
    assertThat(halts).containsExactly(130);
  }

  @Test
  void aCommandThatOnlyReadsEndsAtTheFirstSignal() {
    act(true, invocation -> shutdown.signal(15));

    assertThat(halts).containsExactly(143);
  }
}
