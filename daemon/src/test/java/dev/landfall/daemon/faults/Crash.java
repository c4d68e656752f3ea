package dev.landfall.daemon.faults;

/** The death of a simulated process: an error, so that no handler of failures sees it. */
final class Crash extends Error {
  Crash() {
    super("the process has died", null, false, false);
  }
}
