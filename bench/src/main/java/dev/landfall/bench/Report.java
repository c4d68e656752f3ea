package dev.landfall.bench;

import java.io.PrintStream;
import java.util.Locale;
import org.jspecify.annotations.Nullable;

/** The Markdown table of results, printed a row at a time. */
final class Report {
  private final PrintStream out;
  private boolean sound = true;

  Report(PrintStream out) {
    this.out = out;
    print("Work", "Landfall", "Beside", "Ratio", "Needed", "Aim", "Rows agree", "Notes");
    out.println("|---".repeat(8) + "|");
  }

  /** Whether every case ran and left the expected rows. A missed goal is no fault. */
  boolean sound() {
    return sound;
  }

  void alone(String work, Result landfall, Goal needed, String notes) {
    print(
        work,
        landfall.cost().toString(),
        "",
        "",
        needed.verdict(1),
        "",
        agreement(landfall.agrees()),
        notes);
  }

  /** With no peer, as when peers are switched off, there is nothing to judge. */
  void beside(
      String work, Result landfall, @Nullable Result peer, Goal needed, Goal aim, String notes) {
    if (peer == null) {
      alone(work, landfall, Goal.NONE, notes);
      return;
    }
    double share = landfall.cost().over(peer.cost());
    print(
        work,
        landfall.cost().toString(),
        peer.engine() + ": " + peer.cost(),
        share < 1
            ? String.format(Locale.ROOT, "%.2f× faster", 1 / share)
            : String.format(Locale.ROOT, "%.2f× the time", share),
        needed.verdict(share),
        aim.verdict(share),
        agreement(landfall.agrees() && peer.agrees()),
        notes);
  }

  void failed(String work, String reason) {
    sound = false;
    print(work, "**failed**", "", "", "", "", "", reason.lines().findFirst().orElse(""));
  }

  private String agreement(boolean agrees) {
    sound &= agrees;
    return agrees ? "yes" : "**NO**";
  }

  private void print(String... cells) {
    out.println("| " + String.join(" | ", cells) + " |");
  }
}
