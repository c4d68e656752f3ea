package dev.landfall.daemon.typing;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.landfall.catalog.rows.BytesColumn;
import dev.landfall.catalog.rows.Column;
import dev.landfall.catalog.rows.DoubleColumn;
import dev.landfall.catalog.rows.LongColumn;
import dev.landfall.daemon.config.FormatConfig.DateOrder;
import dev.landfall.daemon.format.Cells;
import dev.landfall.daemon.typing.Reading.Latitude;
import java.time.Instant;
import java.time.LocalDateTime;
import java.time.ZoneOffset;
import java.time.zone.ZoneOffsetTransition;
import java.time.zone.ZoneRules;
import java.util.HexFormat;
import java.util.UUID;
import org.apache.iceberg.types.Type;
import org.apache.iceberg.types.Types;
import org.jspecify.annotations.Nullable;

/** Converts text to one primitive type, exactly or not at all. */
final class ScalarFitter {
  private static final String[] YES = {"1", "t", "y", "yes"};
  private static final String[] NO = {"0", "f", "n", "no"};
  private static final int UUID_LENGTH = 36;

  private final String path;
  private final Type type;
  private final Type.TypeID id;
  private final Reading reading;
  private final Latitude latitude;
  private final @Nullable DateOrder order;
  private final boolean zoned;
  private final ZoneRules zone;
  private final Numeral number = new Numeral();
  private final Moment moment;
  private final byte[] scratch = new byte[Long.BYTES];
  private boolean toldOfOverlap;

  ScalarFitter(String path, Type type, Reading reading) {
    this.path = path;
    this.type = type;
    this.reading = reading;
    id = type.typeId();
    latitude = reading.latitude();
    order = reading.dateOrders().apply(path);
    zoned =
        type.equals(Types.TimestampType.withZone())
            || type.equals(Types.TimestampNanoType.withZone());
    zone = reading.format().timeZone().getRules();
    moment = new Moment(reading.format().dateOrder());
  }

  /** Appends the value, or null for a spelling of null; or appends nothing and says why. */
  @Nullable Misfit add(byte kind, byte[] bytes, int start, int end, Column out) {
    Misfit misfit = convert(kind, bytes, start, end, out);
    if (misfit == null) {
      return null;
    }
    if (Words.isNull(bytes, start, end)) {
      out.addNull();
      return null;
    }
    if (latitude != Latitude.NONE
        && id != Type.TypeID.FIXED
        && (bytes[start] == ' ' || bytes[end - 1] == ' ')) {
      byte[] bare = new String(bytes, start, end - start, UTF_8).strip().getBytes(UTF_8);
      return add(kind, bare, 0, bare.length, out);
    }
    return misfit;
  }

  private @Nullable Misfit convert(byte kind, byte[] bytes, int start, int end, Column out) {
    return switch (id) {
      case INTEGER, LONG, FLOAT, DOUBLE, DECIMAL -> number(kind, bytes, start, end, out);
      case DATE, TIMESTAMP, TIMESTAMP_NANO -> moment(bytes, start, end, (LongColumn) out);
      case BOOLEAN -> bool(kind, bytes, start, end, (LongColumn) out);
      case TIME -> time(bytes, start, end, (LongColumn) out);
      case UUID -> uuid(bytes, start, end, (BytesColumn) out);
      default -> bytes(bytes, start, end, (BytesColumn) out);
    };
  }

  private @Nullable Misfit number(byte kind, byte[] bytes, int start, int end, Column out) {
    if (kind == Cells.STRING && latitude == Latitude.NONE) {
      return Misfit.OTHER_KIND;
    }
    // Only delimited text has a locale, unless the user says that strings have one too.
    boolean local =
        kind == Cells.TEXT || (kind == Cells.STRING && reading.format().decimalMark() != null);
    if (!number.scan(bytes, start, end, local ? reading.mark() : Mark.PLAIN)) {
      return otherNumber(bytes, start, end, out);
    }
    boolean whole = id == Type.TypeID.LONG || id == Type.TypeID.INTEGER;
    boolean code = (whole || latitude == Latitude.NONE) ? number.isCode() : number.isPadded();
    if (code && latitude != Latitude.DECLARED) {
      return Misfit.CODE;
    }
    if (whole) {
      return whole((LongColumn) out);
    }
    if (out instanceof DoubleColumn doubles) {
      double value = id == Type.TypeID.DOUBLE ? number.toDouble() : number.toFloat();
      if (Double.isNaN(value)) {
        return Misfit.ROUNDED;
      }
      doubles.addDouble(value);
      return null;
    }
    return decimal((Types.DecimalType) type, out);
  }

  private @Nullable Misfit otherNumber(byte[] bytes, int start, int end, Column out) {
    double special = Words.nonFinite(bytes, start, end);
    if (special == 0) {
      return number.scan(bytes, start, end, Mark.POINT)
              || number.scan(bytes, start, end, Mark.COMMA)
          ? Misfit.OTHER_MARK
          : Misfit.NOT_A_NUMBER;
    }
    if (!(out instanceof DoubleColumn doubles)) {
      return Misfit.OUT_OF_RANGE;
    }
    doubles.addDouble(special);
    return null;
  }

  private @Nullable Misfit whole(LongColumn out) {
    if (number.scale() > 0 || (latitude == Latitude.NONE && number.isPointed())) {
      return Misfit.ROUNDED;
    }
    if (!number.fitsLong()) {
      return Misfit.OUT_OF_RANGE;
    }
    long value = number.unscaled(0);
    if (id == Type.TypeID.INTEGER && value != (int) value) {
      return Misfit.OUT_OF_RANGE;
    }
    out.addLong(value);
    return null;
  }

  private @Nullable Misfit decimal(Types.DecimalType decimal, Column out) {
    int scale = decimal.scale();
    if (number.scale() > scale) {
      return Misfit.ROUNDED;
    }
    if (number.digits() > decimal.precision() - scale) {
      return Misfit.OUT_OF_RANGE;
    }
    if (out instanceof LongColumn longs) {
      longs.addLong(number.unscaled(scale));
    } else if (number.digits() + scale <= LongColumn.MAX_PRECISION
        && scale < LongColumn.MAX_PRECISION) {
      addUnscaled(number.unscaled(scale), (BytesColumn) out);
    } else {
      out.add(number.toDecimal());
    }
    return null;
  }

  /** In the shortest two's complement, as {@link BigInteger#toByteArray} would give it. */
  private void addUnscaled(long value, BytesColumn out) {
    int length =
        (Long.SIZE - Long.numberOfLeadingZeros(value < 0 ? ~value : value)) / Byte.SIZE + 1;
    for (int i = 0; i < length; i++) {
      scratch[i] = (byte) (value >> (Byte.SIZE * (length - 1 - i)));
    }
    out.addBytes(scratch, 0, length);
  }

  private @Nullable Misfit moment(byte[] bytes, int start, int end, LongColumn out) {
    if (!moment.scan(bytes, start, end, order)) {
      if (moment.dependsOnOrder()
          && (moment.scan(bytes, start, end, DateOrder.DMY)
              || moment.scan(bytes, start, end, DateOrder.MDY))) {
        return order == null ? Misfit.DATE_IN_DOUBT : Misfit.OTHER_ORDER;
      }
      if (latitude != Latitude.DECLARED || !moment.scanCompact(bytes, start, end)) {
        return Misfit.NOT_A_DATE;
      }
    }
    if (moment.hasOffset() && !zoned) {
      return Misfit.OFFSET_LOST;
    }
    if (id != Type.TypeID.DATE) {
      return timestamp(out);
    }
    if (moment.hasTime() && (latitude == Latitude.NONE || !moment.isMidnight())) {
      return Misfit.TIME_LOST;
    }
    out.addLong(moment.epochDay());
    return null;
  }

  private @Nullable Misfit timestamp(LongColumn out) {
    long seconds = moment.localSeconds() - moment.offsetSeconds();
    if (zoned && !moment.hasOffset()) {
      ZoneOffset offset = offset(seconds);
      if (offset == null) {
        return Misfit.SKIPPED_TIME;
      }
      seconds -= offset.getTotalSeconds();
    }
    if (id == Type.TypeID.TIMESTAMP) {
      out.addLong(seconds * 1_000_000 + moment.nano() / 1000);
    } else if (Math.abs(seconds) < Long.MAX_VALUE / 1_000_000_000) {
      out.addLong(seconds * 1_000_000_000 + moment.nano());
    } else {
      return Misfit.OUT_OF_RANGE;
    }
    return null;
  }

  /** Null for a time that the clocks skip; the first of the two for one that they repeat. */
  private @Nullable ZoneOffset offset(long localSeconds) {
    if (zone.isFixedOffset()) {
      return zone.getOffset(Instant.EPOCH);
    }
    LocalDateTime local = LocalDateTime.ofEpochSecond(localSeconds, 0, ZoneOffset.UTC);
    ZoneOffsetTransition change = zone.getTransition(local);
    if (change == null) {
      return zone.getOffset(local);
    }
    if (change.isOverlap() && !toldOfOverlap) {
      toldOfOverlap = true;
      reading
          .notices()
          .accept(
              "column "
                  + path
                  + " has times that occur twice in "
                  + reading.format().timeZone()
                  + ", as "
                  + local
                  + "; they were read as the earlier one");
    }
    return change.isGap() ? null : change.getOffsetBefore();
  }

  private @Nullable Misfit time(byte[] bytes, int start, int end, LongColumn out) {
    if (!moment.scanTime(bytes, start, end)) {
      return Misfit.NOT_A_DATE;
    }
    out.addLong(moment.localSeconds() * 1_000_000 + moment.nano() / 1000);
    return null;
  }

  private @Nullable Misfit bool(byte kind, byte[] bytes, int start, int end, LongColumn out) {
    boolean declared = latitude == Latitude.DECLARED;
    boolean yes =
        Words.is(bytes, start, end, "true") || (declared && Words.isAny(bytes, start, end, YES));
    boolean no =
        Words.is(bytes, start, end, "false") || (declared && Words.isAny(bytes, start, end, NO));
    if (yes == no || (kind == Cells.STRING && latitude == Latitude.NONE)) {
      return Misfit.NOT_A_BOOLEAN;
    }
    out.addLong(yes ? 1 : 0);
    return null;
  }

  private static @Nullable Misfit uuid(byte[] bytes, int start, int end, BytesColumn out) {
    if (end - start != UUID_LENGTH) {
      return Misfit.NOT_A_UUID;
    }
    byte[] value = new byte[16];
    int nibbles = 0;
    for (int i = 0; i < UUID_LENGTH; i++) {
      boolean dash = i == 8 || i == 13 || i == 18 || i == 23;
      byte b = bytes[start + i];
      if (dash ? b != '-' : !HexFormat.isHexDigit(b)) {
        return Misfit.NOT_A_UUID;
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
  @Nullable Misfit bytes(byte[] bytes, int start, int end, BytesColumn out) {
    if (type instanceof Types.FixedType fixed && fixed.length() != end - start) {
      return Misfit.WRONG_LENGTH;
    }
    out.addBytes(bytes, start, end - start);
    return null;
  }
}
