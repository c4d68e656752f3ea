package dev.landfall.daemon.poll;

/** The process was asked to stop. The batch in hand is given up, which changes nothing. */
public final class StoppedException extends RuntimeException {
  public StoppedException() {
    super("stopped on request; what was committed stays");
  }
}
