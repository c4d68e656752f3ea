package dev.landfall.daemon.config;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.lang.reflect.RecordComponent;
import java.security.MessageDigest;
import java.security.NoSuchAlgorithmException;
import java.util.Arrays;
import java.util.HashMap;
import java.util.HexFormat;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import org.jspecify.annotations.Nullable;

/**
 * Hashes the settings that decide a file's fate. Where the source is, how to log in and when to
 * look are left out, so a move or a new password tries no failed file again.
 */
final class Fingerprint {
  private static final Set<String> SOURCE_ACCESS =
      Set.of("path", "options", "poll", "settle", "moveTo");

  private final StringBuilder text = new StringBuilder();

  private Fingerprint() {}

  static String of(@Nullable Object... settings) {
    Fingerprint fingerprint = new Fingerprint();
    fingerprint.add(Arrays.asList(settings));
    try {
      byte[] hash =
          MessageDigest.getInstance("SHA-256").digest(fingerprint.text.toString().getBytes(UTF_8));
      return HexFormat.of().formatHex(hash, 0, 16);
    } catch (NoSuchAlgorithmException e) {
      throw new IllegalStateException(e);
    }
  }

  private void add(@Nullable Object value) {
    if (value == null) {
      text.append('-');
    } else if (value instanceof Record record) {
      add(components(record));
    } else if (value instanceof Map<?, ?> map) {
      add(
          new TreeMap<Object, Object>(map)
              .entrySet().stream()
                  .map(entry -> List.of(entry.getKey(), entry.getValue()))
                  .toList());
    } else if (value instanceof List<?> list) {
      text.append('[');
      list.forEach(this::add);
      text.append(']');
    } else {
      String plain = value.toString();
      text.append(plain.length()).append(':').append(plain);
    }
  }

  /** By reflection, so that a new setting counts unless it is left out on purpose. */
  private static Map<String, Object> components(Record record) {
    Map<String, Object> values = new HashMap<>();
    for (RecordComponent component : record.getClass().getRecordComponents()) {
      try {
        Object value = component.getAccessor().invoke(record);
        if (value != null
            && !(record instanceof SourceConfig && SOURCE_ACCESS.contains(component.getName()))) {
          values.put(component.getName(), value);
        }
      } catch (ReflectiveOperationException e) {
        throw new LinkageError(e.getMessage(), e);
      }
    }
    return values;
  }
}
