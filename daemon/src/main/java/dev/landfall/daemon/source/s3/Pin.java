package dev.landfall.daemon.source.s3;

import dev.landfall.daemon.source.SourceFile;
import org.jspecify.annotations.Nullable;

/** Converts between ETags, which stores quote or do not, and the tokens of listed files. */
final class Pin {
  private Pin() {}

  static String token(@Nullable String etag) {
    return etag == null ? "" : etag.replace("\"", "");
  }

  /** The value for {@code If-Match}; null where the store lists no ETag. */
  static @Nullable String of(SourceFile file) {
    return file.token().isEmpty() ? null : '"' + file.token() + '"';
  }

  /** For stores that ignore {@code If-Match}. */
  static boolean holds(SourceFile file, @Nullable String etag) {
    return file.token().isEmpty() || file.token().equals(token(etag));
  }
}
