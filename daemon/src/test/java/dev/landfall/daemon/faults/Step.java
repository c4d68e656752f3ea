package dev.landfall.daemon.faults;

import java.util.List;

/** The kinds of I/O, each with the faults that make a difference there. */
enum Step {
  LIST_SOURCE(Fault.FAILURE),
  READ_SOURCE(Fault.FAILURE),
  TAKE_AWAY(Fault.FAILURE, Fault.LOST_REPLY, Fault.LATE_LANDING, Fault.CRASH, Fault.POWER_LOSS),
  READ_FILE(Fault.FAILURE),
  LIST_FILES(Fault.FAILURE),
  CREATE_FILE(Fault.FAILURE, Fault.CRASH),
  WRITE_FILE(Fault.LOST_REPLY, Fault.FULL_DISK),
  SYNC(Fault.FAILURE, Fault.POWER_LOSS),
  DELETE_FILE(Fault.FAILURE, Fault.LOST_REPLY, Fault.LATE_LANDING, Fault.CRASH),
  LOOK_UP_TABLE(Fault.FAILURE, Fault.POWER_LOSS),
  COMMIT(Fault.FAILURE, Fault.LOST_REPLY, Fault.LATE_LANDING, Fault.CRASH, Fault.POWER_LOSS);

  @SuppressWarnings("ImmutableEnumChecker") // List.of
  final List<Fault> faults;

  Step(Fault... faults) {
    this.faults = List.of(faults);
  }
}
