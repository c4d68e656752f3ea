package dev.landfall.bench;

import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.function.Function;
import org.apache.spark.SparkBuildInfo;

/** The program behind bench/run. */
final class Bench {
  private Bench() {}

  public static void main(String[] args) {
    Runtime.getRuntime()
        .addShutdownHook(
            new Thread(() -> ProcessHandle.current().children().forEach(ProcessHandle::destroy)));
    System.exit(exitCode(List.of(args)));
  }

  private static int exitCode(List<String> arguments) {
    if (arguments.contains("--help")) {
      System.out.print(Options.usage());
      return 0;
    }
    Options options;
    try {
      options = Options.parse(arguments);
    } catch (IllegalArgumentException e) {
      System.err.println("bench: " + e.getMessage() + " See bench/run --help.");
      return 2;
    }
    try {
      Workbench bench = prepare(options);
      return options.prepareOnly() || measure(bench, options) ? 0 : 1;
    } catch (IOException | UncheckedIOException e) {
      System.err.println("bench: " + e);
      return 1;
    }
  }

  private static Workbench prepare(Options options) throws IOException {
    Path folder = Folders.emptied(options.data().resolve("last-run"));
    Map<String, String> environment = System.getenv();
    Python python =
        new Python(
            environment.getOrDefault("LANDFALL_BENCH_PYTHON", "python3"),
            folder.resolve("python.log"));
    Inputs inputs = new Inputs(options.data(), python);
    for (Case each : options.cases()) {
      for (Function<Sizes, Dataset> input : each.inputs) {
        inputs.prepare(input.apply(options.sizes()));
      }
    }
    String javaOptions = ("-Xmx512m " + environment.getOrDefault("JAVA_OPTS", "")).strip();
    return new Workbench(folder, inputs, python, javaOptions);
  }

  private static boolean measure(Workbench bench, Options options) throws IOException {
    describeSetting(bench);
    Report report = new Report(System.out);
    Trials trials = new Trials(bench, options.sizes(), options.peers(), report);
    for (Case each : options.cases()) {
      try {
        each.trial.run(trials);
      } catch (IOException e) {
        System.err.println("bench: " + each.label() + ": " + e);
        report.failed(each.label(), String.valueOf(e.getMessage()));
      }
    }
    return report.sound();
  }

  private static void describeSetting(Workbench bench) throws IOException {
    System.out.printf(
        "%s with `%s`; Spark %s, %s; Java %s on %d cores. Memory is the peak resident size.%n%n",
        Checkout.build(bench.folder().resolve("build.log")),
        bench.javaOptions(),
        SparkBuildInfo.spark_version(),
        bench.python().call("versions").asText(),
        System.getProperty("java.version"),
        Runtime.getRuntime().availableProcessors());
    if (!Files.exists(Checkout.file("src/target/launcher/landfall/lib/landfall.jsa"))) {
      System.err.println(
          "bench: Landfall was built without its class archive, so it starts slowly. To build it"
              + " again, unset LANDFALL_NO_ARCHIVE and delete src/target/launcher/built.");
    }
  }
}
