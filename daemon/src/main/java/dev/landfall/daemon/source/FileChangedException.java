package dev.landfall.daemon.source;

/** The file changed or vanished after it was listed. It is left for the next poll. */
public final class FileChangedException extends RuntimeException {
  private final boolean stillOpen;

  public FileChangedException(String path) {
    this(path + " changed or vanished while it was in use", false);
  }

  private FileChangedException(String message, boolean stillOpen) {
    super(message);
    this.stillOpen = stillOpen;
  }

  /** For a store that knows that the writer has not closed the file. */
  public static FileChangedException stillOpen(String path) {
    return new FileChangedException(path + " is still open for writing", true);
  }

  /** If so, the listing may well show the same version for as long as the writer takes. */
  public boolean isStillOpen() {
    return stillOpen;
  }
}
