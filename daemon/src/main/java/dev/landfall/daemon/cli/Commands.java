package dev.landfall.daemon.cli;

import java.util.List;
import java.util.function.Supplier;

/** Every command, in the order of the help. */
final class Commands {
  /** Use lambdas, not {@code ::new}, which would load every command's class on each start. */
  static final List<Entry> ALL = List.of();

  record Entry(String name, Supplier<Subcommand> factory) {}

  private Commands() {}
}
