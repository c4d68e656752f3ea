package dev.landfall.daemon.faults;

/** What can go wrong at one step of I/O. */
enum Fault {
  /** It fails before it takes effect. */
  FAILURE,
  /** It takes effect, and is reported as failed. */
  LOST_REPLY,
  /** It is reported as failed, and takes effect some steps later. */
  LATE_LANDING,
  /** This write is cut short, and all others fail until the operation ends. */
  FULL_DISK,
  /** The process dies just before the step. */
  CRASH,
  /** So does the machine, and what was not synced is lost. */
  POWER_LOSS
}
