package dev.landfall.daemon.read;

/** Takes the rows of one file, in order. */
public interface RowSink {
  /** Rows that passed every check. */
  void accept(TypedRows rows);

  void reject(Reject reject);

  /** Forget all that was given so far: the file is read again from its start. */
  void restart();
}
