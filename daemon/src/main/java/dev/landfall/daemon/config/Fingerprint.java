package dev.landfall.daemon.config;

import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.stream.Collectors;
import org.apache.commons.codec.digest.DigestUtils;
import org.jspecify.annotations.Nullable;

/**
 * The settings that decide a file's fate, in a form that can be hashed. The hash is stored with
 * every file, and a file is judged again when it differs. So the names given here never change, and
 * a new setting is added only when it is not at its default.
 */
final class Fingerprint {
  private final Map<String, Object> settings = new TreeMap<>();

  /**
   * Adds a setting, unless it is null: text, a number, an enum, a fingerprint, or some of those.
   */
  Fingerprint with(String name, @Nullable Object value) {
    if (value != null) {
      settings.put(name, value);
    }
    return this;
  }

  /** Adds a setting only where it differs from its default. */
  Fingerprint with(String name, @Nullable Object value, Object usual) {
    return usual.equals(value) ? this : with(name, value);
  }

  static String of(@Nullable Object... parts) {
    return DigestUtils.sha256Hex(spell(Arrays.asList(parts))).substring(0, 32);
  }

  private static String spell(@Nullable Object value) {
    if (value == null) {
      return "-";
    } else if (value instanceof Fingerprint part) {
      return spell(part.settings);
    } else if (value instanceof Map<?, ?> map) {
      return spell(
          new TreeMap<Object, Object>(map)
              .entrySet().stream()
                  .map(entry -> List.of(entry.getKey(), entry.getValue()))
                  .toList());
    } else if (value instanceof List<?> list) {
      return list.stream().map(Fingerprint::spell).collect(Collectors.joining("", "[", "]"));
    } else if (value instanceof Record) {
      throw new IllegalArgumentException(value.getClass() + " must state its own fingerprint");
    }
    return value.toString().length() + ":" + value;
  }
}
