package dev.landfall.daemon.format.detect;

import static dev.landfall.daemon.format.text.EncodingMark.startsWith;
import static java.nio.charset.StandardCharsets.ISO_8859_1;

import dev.landfall.daemon.config.FormatConfig;
import dev.landfall.daemon.format.text.TextWindow;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/** What the first bytes of a file say of its format. */
final class Signature {
  /** How many are looked at. */
  static final int LENGTH = 512;

  private static final Pattern MARKUP = Pattern.compile("(?i)\\s*<(?:!doctype|html|\\?xml)");

  private Signature() {}

  static boolean isZip(byte[] head) {
    return startsWith(head, 'P', 'K', 3, 4) || startsWith(head, 'P', 'K', 5, 6);
  }

  /** A header may start with "ORC" or "PAR1" too, so bytes that are not text must follow. */
  static FormatConfig.@Nullable Kind binaryKind(byte[] head) {
    if (startsWith(head, 'O', 'b', 'j', 1)) {
      return FormatConfig.Kind.AVRO;
    }
    if (startsWith(head, 'P', 'A', 'R', '1') && controls(head) > 1) {
      return FormatConfig.Kind.PARQUET;
    }
    return startsWith(head, 'O', 'R', 'C') && controls(head) > 1 ? FormatConfig.Kind.ORC : null;
  }

  /** What the file is instead, if it cannot be rows as text in an encoding of single bytes. */
  static @Nullable String foreign(byte[] head) {
    if (startsWith(head, 0xd0, 0xcf, 0x11, 0xe0)) {
      return "an old or encrypted Office file; save it as xlsx, without a password";
    }
    if (startsWith(head, '%', 'P', 'D', 'F', '-')) {
      return "a PDF document";
    }
    String start = new String(head, ISO_8859_1);
    if (MARKUP.matcher(start).lookingAt()) {
      return "an HTML or XML page, as a failed download leaves";
    }
    if (start.startsWith("ustar", 257)) {
      return "a tar archive; use zip";
    }
    // Fixed-width exports pad their values with NULs, but not the names in their header.
    int firstLine = start.indexOf('\n') < 0 ? head.length : start.indexOf('\n');
    int controls = controls(head) - (int) start.chars().skip(firstLine).filter(c -> c == 0).count();
    return controls > 2 && controls * 20 > head.length ? "binary data of no known format" : null;
  }

  private static int controls(byte[] head) {
    int count = 0;
    for (byte value : head) {
      boolean usual = value == '\t' || value == 0x1b || TextWindow.isLineEnd(value);
      count += value >= 0 && value < ' ' && !usual ? 1 : 0;
    }
    return count;
  }
}
