package dev.landfall.daemon.cli;

/**
 * One command: a class with picocli's annotations, listed in {@link Commands}. It gets {@code
 * --help} from there, and leaves failures to {@link ExitCode}.
 */
interface Subcommand {
  ExitCode run(Invocation invocation);

  /**
   * Whether the first signal may end the process. Otherwise the command must watch {@link
   * Invocation#shutdown()}.
   */
  default boolean readOnly() {
    return false;
  }
}
