package dev.landfall.daemon.typing;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.landfall.catalog.rows.BytesColumn;
import dev.landfall.catalog.rows.Column;
import dev.landfall.catalog.rows.LongColumn;
import dev.landfall.daemon.format.Cells;
import dev.landfall.daemon.typing.ParseOptions.Latitude;
import java.util.Arrays;
import java.util.HexFormat;
import java.util.Set;
import java.util.UUID;
import org.apache.iceberg.types.Type;
import org.apache.iceberg.types.Types;
import org.jspecify.annotations.Nullable;

/** Converts text to one primitive type, exactly or not at all. */
final class ScalarConverter {
  private static final String[] YES = {"1", "t", "y", "yes"};
  private static final String[] NO = {"0", "f", "n", "no"};
  private static final int UUID_LENGTH = 36;

  private final Type type;
  private final Type.TypeID id;
  private final Latitude latitude;
  private final @Nullable NumberConverter numbers;
  private final @Nullable DateTimeConverter moments;
  private final @Nullable Set<String> knownNulls;

  /** The last spelling of null, since a column seldom has two. */
  private byte[] lastNull = {};

  ScalarConverter(String path, Type type, ParseOptions reading) {
    this.type = type;
    id = type.typeId();
    latitude = reading.latitude();
    numbers = ValueSummary.isNumeric(type) ? new NumberConverter(type, reading) : null;
    moments =
        ValueSummary.family(type) == ValueSummary.MOMENT || id == Type.TypeID.TIME
            ? new DateTimeConverter(path, type, reading)
            : null;
    knownNulls = reading.spellings().nulls();
  }

  /** Appends the value, or null for a spelling of null; or appends nothing and says why. */
  @Nullable ConversionError add(byte kind, byte[] bytes, int start, int end, Column out) {
    boolean text = kind == Cells.TEXT || kind == Cells.STRING;
    if (end - start == lastNull.length
        && lastNull.length > 0
        && text
        && Arrays.equals(bytes, start, end, lastNull, 0, lastNull.length)) {
      out.addNull();
      return null;
    }
    ConversionError conversionError = convert(kind, bytes, start, end, out);
    if (conversionError == null) {
      return null;
    }
    if (!text) {
      // JSON's bare NaN is a missing value wherever no fraction can stand for it.
      if ((numbers == null || latitude == Latitude.DECLARED)
          && Keywords.is(bytes, start, end, "nan")) {
        out.addNull();
        return null;
      }
      return conversionError;
    }
    if (Keywords.isNull(bytes, start, end)) {
      return addNull(kind, Arrays.copyOfRange(bytes, start, end), out);
    }
    if (latitude != Latitude.NONE
        && id != Type.TypeID.FIXED
        && (bytes[start] == ' ' || bytes[end - 1] == ' ')) {
      byte[] bare = new String(bytes, start, end - start, UTF_8).strip().getBytes(UTF_8);
      return add(kind, bare, 0, bare.length, out);
    }
    return conversionError;
  }

  private @Nullable ConversionError addNull(byte kind, byte[] spelt, Column out) {
    if (kind == Cells.TEXT
        && knownNulls != null
        && Placeholders.isMarker(spelt, 0, spelt.length)
        && !knownNulls.contains(new String(spelt, UTF_8))) {
      return ConversionError.NEW_NULL;
    }
    lastNull = spelt;
    out.addNull();
    return null;
  }

  private @Nullable ConversionError convert(
      byte kind, byte[] bytes, int start, int end, Column out) {
    if (numbers != null) {
      return numbers.add(kind, bytes, start, end, out);
    }
    if (moments != null) {
      return moments.add(kind, bytes, start, end, (LongColumn) out);
    }
    return switch (id) {
      case BOOLEAN -> bool(kind, bytes, start, end, (LongColumn) out);
      case UUID -> uuid(bytes, start, end, (BytesColumn) out);
      default -> bytes(bytes, start, end, (BytesColumn) out);
    };
  }

  private @Nullable ConversionError bool(
      byte kind, byte[] bytes, int start, int end, LongColumn out) {
    boolean declared = latitude == Latitude.DECLARED;
    Boolean truth = Keywords.truth(bytes, start, end);
    boolean yes = truth == null ? declared && Keywords.isAny(bytes, start, end, YES) : truth;
    boolean no = truth == null ? declared && Keywords.isAny(bytes, start, end, NO) : !truth;
    if (yes == no || (kind == Cells.STRING && latitude == Latitude.NONE)) {
      return ConversionError.NOT_A_BOOLEAN;
    }
    out.addLong(yes ? 1 : 0);
    return null;
  }

  private static @Nullable ConversionError uuid(byte[] bytes, int start, int end, BytesColumn out) {
    if (end - start != UUID_LENGTH) {
      return ConversionError.NOT_A_UUID;
    }
    byte[] value = new byte[16];
    int nibbles = 0;
    for (int i = 0; i < UUID_LENGTH; i++) {
      boolean dash = i == 8 || i == 13 || i == 18 || i == 23;
      byte b = bytes[start + i];
      if (dash ? b != '-' : !HexFormat.isHexDigit(b)) {
        return ConversionError.NOT_A_UUID;
      }
      if (!dash) {
        value[nibbles / 2] = (byte) (value[nibbles / 2] << 4 | HexFormat.fromHexDigit(b));
        nibbles++;
      }
    }
    out.addBytes(value, 0, value.length);
    return null;
  }

  /** Appends bytes as they are, to a string, binary or fixed column. */
  @Nullable ConversionError bytes(byte[] bytes, int start, int end, BytesColumn out) {
    if (type instanceof Types.FixedType fixed && fixed.length() != end - start) {
      return ConversionError.WRONG_LENGTH;
    }
    out.addBytes(bytes, start, end - start);
    return null;
  }
}
