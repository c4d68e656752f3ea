package dev.landfall.spark;

import java.io.File;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.Stream;

/** The main class for {@code spark-submit}. It takes the arguments of {@code landfall}. */
public final class Submit {
  private Submit() {}

  /** Landfall is in {@code $LANDFALL_HOME}, or else in the folder above this jar's. */
  public static void main(String[] args) throws IOException, ReflectiveOperationException {
    String home = System.getenv("LANDFALL_HOME");
    Path lib =
        (home == null ? Isolation.ownJar().resolve("../..").normalize() : Path.of(home))
            .resolve("lib");
    if (!Files.isRegularFile(lib.resolve("classpath"))) {
      System.err.println(
          "landfall: "
              + lib
              + " is not the lib folder of Landfall. Set LANDFALL_HOME to where its tarball is unpacked.");
      System.exit(2);
    }
    List<Path> classPath =
        new ArrayList<>(
            Files.readAllLines(lib.resolve("classpath")).stream().map(lib::resolve).toList());
    for (String entry :
        System.getenv().getOrDefault("LANDFALL_CLASSPATH", "").split(File.pathSeparator, -1)) {
      classPath.addAll(expand(entry));
    }
    ClassLoader landfall = Isolation.load(classPath);
    Thread.currentThread().setContextClassLoader(landfall);
    landfall
        .loadClass("dev.landfall.daemon.cli.Main")
        .getMethod("main", String[].class)
        .invoke(null, (Object) args);
  }

  /** As the JVM reads an entry of a class path. */
  private static List<Path> expand(String entry) throws IOException {
    if (!entry.endsWith("*")) {
      return entry.isEmpty() ? List.of() : List.of(Path.of(entry));
    }
    try (Stream<Path> files = Files.list(Path.of(entry.substring(0, entry.length() - 1)))) {
      return files.filter(file -> file.toString().endsWith(".jar")).sorted().toList();
    }
  }
}
