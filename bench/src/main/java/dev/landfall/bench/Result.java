package dev.landfall.bench;

import com.fasterxml.jackson.databind.JsonNode;
import java.util.List;

/** One engine's work: its cost, whether it left the expected rows, and in what data files. */
record Result(String engine, Cost cost, boolean agrees, int files, long bytes) {
  /** Work that leaves no table to check. */
  static Result of(String engine, Cost cost) {
    return new Result(engine, cost, true, 0, 0);
  }

  /** Compares what peers.py found with the expected digest. */
  static Result checked(String engine, Cost cost, JsonNode found, String expected) {
    String digest = found.get("digest").asText();
    if (!digest.equals(expected)) {
      System.err.printf("bench: %s left %s, but should have left %s%n", engine, digest, expected);
    }
    return new Result(
        engine,
        cost,
        digest.equals(expected),
        found.get("files").asInt(),
        found.get("bytes").asLong());
  }

  /** The median cost of several runs of the same work, all of which must agree. */
  static Result median(List<Result> runs) {
    return runs.stream()
        .filter(run -> !run.agrees)
        .findFirst()
        .orElse(runs.get(0))
        .costing(Cost.median(runs.stream().map(Result::cost).toList()));
  }

  Result costing(Cost other) {
    return new Result(engine, other, agrees, files, bytes);
  }

  Result named(String other) {
    return new Result(other, cost, agrees, files, bytes);
  }

  String storage() {
    return files + (files == 1 ? " data file, " : " data files, ") + (bytes >> 20) + " MB";
  }
}
