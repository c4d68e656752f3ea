package dev.landfall.daemon.source;

/** The file changed or vanished after it was listed. It is left for the next poll. */
public final class FileChangedException extends RuntimeException {
  public FileChangedException(String path) {
    super(path + " changed or vanished while it was in use");
  }
}
