package dev.landfall.catalog.storage;

import java.nio.file.Path;
import java.util.Locale;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/**
 * Reads Iceberg's locations. They look like URIs but are not escaped: every engine takes a space or
 * a percent sign in them literally.
 */
public final class Locations {
  private static final Pattern SCHEME = Pattern.compile("([a-zA-Z][a-zA-Z0-9+.-]*):/");
  private static final Pattern FILE_PREFIX = Pattern.compile("(?i)^file:(//(localhost)?(?=/))?");

  private Locations() {}

  /** In lower case; {@code file} for a plain path. */
  public static String scheme(String location) {
    if (location.startsWith("/")) {
      return "file";
    }
    Matcher scheme = SCHEME.matcher(location);
    return scheme.lookingAt() ? scheme.group(1).toLowerCase(Locale.ROOT) : "file";
  }

  public static boolean isLocal(String location) {
    return scheme(location).equals("file");
  }

  public static boolean isS3(String location) {
    return switch (scheme(location)) {
      case "s3", "s3a", "s3n" -> true;
      default -> false;
    };
  }

  /** The file that a local location names. */
  public static Path path(String location) {
    return Path.of(
        location.startsWith("/") ? location : FILE_PREFIX.matcher(location).replaceFirst(""));
  }
}
