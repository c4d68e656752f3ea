package dev.landfall.daemon.format.binary;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.landfall.catalog.rows.Column;
import dev.landfall.daemon.format.Limits;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.util.Objects;
import java.util.UUID;
import java.util.concurrent.TimeUnit;
import java.util.regex.Pattern;
import org.apache.avro.Schema;
import org.apache.avro.io.BinaryDecoder;
import org.apache.iceberg.types.Type;
import org.apache.iceberg.types.Types;

/**
 * The Iceberg type of each Avro type without children, and how its values get there. As the format
 * asks, a logical type that is unknown or misplaced leaves the underlying type.
 */
final class AvroValues {
  private static final Pattern UUID_TEXT =
      Pattern.compile("\\p{XDigit}{8}(-\\p{XDigit}{4}){3}-\\p{XDigit}{12}");

  private final SparkCalendar calendar;
  private byte[] buffer = new byte[256];

  /** What to do with the first {@code length} bytes of the buffer. */
  private interface Bytes {
    void append(Column out, int length);
  }

  AvroValues(SparkCalendar calendar) {
    this.calendar = calendar;
  }

  AvroNode.Scalar of(Schema schema, FieldPosition place) {
    String logical = Objects.requireNonNullElse(schema.getProp("logicalType"), "");
    return switch (schema.getType().getName() + " " + logical) {
      case "int date" ->
          scalar(
              place,
              Types.DateType.get(),
              (in, out) -> Leaf.addLong(out, calendar.date(in.readInt())));
      case "int time-millis" -> time(place, TimeUnit.MILLISECONDS);
      case "long time-micros" -> time(place, TimeUnit.MICROSECONDS);
      case "long timestamp-millis" -> timestamp(place, TimeUnit.MILLISECONDS, isInstant(schema));
      case "long timestamp-micros" -> timestamp(place, TimeUnit.MICROSECONDS, isInstant(schema));
      case "long timestamp-nanos" -> timestamp(place, TimeUnit.NANOSECONDS, isInstant(schema));
      case "long local-timestamp-millis" -> timestamp(place, TimeUnit.MILLISECONDS, false);
      case "long local-timestamp-micros" -> timestamp(place, TimeUnit.MICROSECONDS, false);
      case "long local-timestamp-nanos" -> timestamp(place, TimeUnit.NANOSECONDS, false);
      case "bytes decimal", "fixed decimal" -> decimal(schema, place);
      case "bytes big-decimal" -> bigDecimal(place);
      case "string uuid" -> uuid(schema, place);
      case "fixed uuid" ->
          schema.getFixedSize() == 16
              ? bytes(schema, place, Types.UUIDType.get())
              : plain(schema, place);
      case "fixed duration" ->
          schema.getFixedSize() == 12 ? duration(schema, place) : plain(schema, place);
      default -> plain(schema, place);
    };
  }

  /** Iceberg's own Avro files mark local times with this property. */
  private static boolean isInstant(Schema schema) {
    return !String.valueOf(schema.getObjectProp("adjust-to-utc")).equals("false");
  }

  private AvroNode.Scalar plain(Schema schema, FieldPosition place) {
    return switch (schema.getType()) {
      case NULL -> scalar(place, Types.StringType.get(), (in, out) -> out.addNull());
      case BOOLEAN ->
          scalar(
              place,
              Types.BooleanType.get(),
              (in, out) -> Leaf.addLong(out, in.readBoolean() ? 1 : 0));
      case INT ->
          scalar(place, Types.IntegerType.get(), (in, out) -> Leaf.addLong(out, in.readInt()));
      case LONG ->
          scalar(place, Types.LongType.get(), (in, out) -> Leaf.addLong(out, in.readLong()));
      case FLOAT ->
          scalar(place, Types.FloatType.get(), (in, out) -> Leaf.addDouble(out, in.readFloat()));
      case DOUBLE ->
          scalar(place, Types.DoubleType.get(), (in, out) -> Leaf.addDouble(out, in.readDouble()));
      case ENUM ->
          scalar(
              place,
              Types.StringType.get(),
              (in, out) -> out.add(schema.getEnumSymbols().get(in.readEnum())));
      case STRING -> bytes(schema, place, Types.StringType.get());
      case FIXED -> bytes(schema, place, Leaf.fixedType(schema.getFixedSize()));
      default -> bytes(schema, place, Types.BinaryType.get());
    };
  }

  private static AvroNode.Scalar scalar(
      FieldPosition place, Type type, AvroNode.Appender appender) {
    return new AvroNode.Scalar(new Leaf(place, type), appender);
  }

  private static AvroNode.Scalar time(FieldPosition place, TimeUnit unit) {
    Leaf leaf = new Leaf(place, Types.TimeType.get());
    return new AvroNode.Scalar(leaf, (in, out) -> leaf.addTime(out, in.readLong(), unit));
  }

  private AvroNode.Scalar timestamp(FieldPosition place, TimeUnit unit, boolean instant) {
    Leaf leaf = new Leaf(place, Leaf.timestampType(instant));
    return new AvroNode.Scalar(
        leaf, (in, out) -> calendar.addTimestamp(leaf, out, in.readLong(), unit, instant));
  }

  private AvroNode.Scalar bytes(Schema schema, FieldPosition place, Type type) {
    Leaf leaf = new Leaf(place, type);
    return buffered(schema, leaf, (out, length) -> leaf.addBytes(out, buffer, 0, length));
  }

  private AvroNode.Scalar decimal(Schema schema, FieldPosition place) {
    int scale = number(schema, "scale");
    Leaf leaf = new Leaf(place, Leaf.decimalType(number(schema, "precision"), scale));
    return buffered(schema, leaf, (out, length) -> leaf.addDecimal(out, buffer, 0, length, scale));
  }

  private static int number(Schema schema, String property) {
    return Integer.parseInt(Objects.toString(schema.getObjectProp(property), "0"));
  }

  /** Each value has a scale of its own, which only text can keep. */
  private AvroNode.Scalar bigDecimal(FieldPosition place) {
    Leaf leaf = new Leaf(place, Types.StringType.get());
    return new AvroNode.Scalar(
        leaf,
        (in, out) -> {
          // The length of the whole, which holds the unscaled value and then the scale.
          in.readLong();
          int length = fill(in, in.readLong(), leaf);
          int scale = in.readInt();
          if (Math.abs((long) scale) > Leaf.MAX_SCALE) {
            leaf.refuse(out, "a decimal has a scale of " + scale);
          } else {
            leaf.addDecimal(out, buffer, 0, length, scale);
          }
        });
  }

  private AvroNode.Scalar uuid(Schema schema, FieldPosition place) {
    Leaf leaf = new Leaf(place, Types.UUIDType.get());
    return buffered(
        schema,
        leaf,
        (out, length) -> {
          String text = new String(buffer, 0, Math.min(length, 64), UTF_8);
          if (UUID_TEXT.matcher(text).matches()) {
            out.add(UUID.fromString(text));
          } else {
            leaf.refuse(out, "'" + text + "' is no UUID");
          }
        });
  }

  private AvroNode.Scalar duration(Schema schema, FieldPosition place) {
    return buffered(
        schema,
        new Leaf(place, Types.StringType.get()),
        (out, length) -> Leaf.addInterval(out, ByteBuffer.wrap(buffer)));
  }

  private AvroNode.Scalar buffered(Schema schema, Leaf leaf, Bytes bytes) {
    int fixed = schema.getType() == Schema.Type.FIXED ? schema.getFixedSize() : -1;
    return new AvroNode.Scalar(
        leaf, (in, out) -> bytes.append(out, fill(in, fixed < 0 ? in.readLong() : fixed, leaf)));
  }

  private int fill(BinaryDecoder in, long length, Leaf leaf) throws IOException {
    if (length < 0) {
      throw new IOException("a value has a negative length");
    }
    if (length > buffer.length) {
      leaf.limitLength(length);
      buffer = new byte[(int) Math.max(length, Math.min(2L * buffer.length, Limits.FIELD_BYTES))];
    }
    in.readFixed(buffer, 0, (int) length);
    return (int) length;
  }
}
