package dev.landfall.daemon.faults;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.util.List;

/** One version of a landed file. No two have the same bytes. */
record Landed(String path, long modified, List<Line> lines) {
  /** A row; one that is not {@code fit} has a value that gets it rejected. */
  record Line(boolean delete, long id, long at, long part, long v, boolean fit) {}

  byte[] bytes(Scenario scenario) {
    StringBuilder text =
        new StringBuilder(scenario.hasChanges() ? "op," : "").append("id,at,part,v\n");
    for (Line line : lines) {
      text.append(scenario.hasChanges() ? (line.delete ? "D," : "U,") : "");
      text.append(
          line.id + "," + line.at + "," + line.part + "," + (line.fit ? "" : "x") + line.v + "\n");
    }
    return text.toString().getBytes(UTF_8);
  }

  boolean fails() {
    return lines.stream().noneMatch(Line::fit);
  }
}
