package dev.landfall.daemon.poll;

import dev.landfall.daemon.files.FileOrder;
import java.util.List;
import java.util.stream.Collectors;

/** Files as a message names them: in order, and only the first few. */
final class FileNames {
  private static final int NAMED_FILES = 20;

  private FileNames() {}

  static String named(List<String> files) {
    return files.stream()
            .sorted(FileOrder::compareNames)
            .limit(NAMED_FILES)
            .collect(Collectors.joining(", "))
        + (files.size() > NAMED_FILES ? " and " + (files.size() - NAMED_FILES) + " more" : "");
  }
}
