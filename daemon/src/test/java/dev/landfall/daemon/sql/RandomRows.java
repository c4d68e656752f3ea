package dev.landfall.daemon.sql;

import dev.landfall.catalog.rows.Column;
import dev.landfall.catalog.rows.LongColumn;
import dev.landfall.catalog.rows.RowBatch;
import java.math.BigDecimal;
import java.math.BigInteger;
import java.nio.ByteBuffer;
import java.time.LocalDate;
import java.util.ArrayList;
import java.util.Collection;
import java.util.HexFormat;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.UUID;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.apache.iceberg.data.GenericRecord;
import org.apache.iceberg.data.Record;
import org.apache.iceberg.types.Type;
import org.apache.iceberg.types.Types;
import org.apache.iceberg.util.DateTimeUtil;

/** Seeded types and values, of every kind that a column can hold. */
final class RandomRows {
  private static final List<String> PRIMITIVES =
      List.of(
          "boolean",
          "int",
          "long",
          "float",
          "double",
          "date",
          "time",
          "timestamp",
          "timestamptz",
          "timestamp_ns",
          "timestamptz_ns",
          "string",
          "uuid",
          "binary",
          "fixed[3]",
          "decimal(3,3)",
          "decimal(9,2)",
          "decimal(18,0)",
          "decimal(38,10)");
  private static final List<String> NAMES =
      List.of("a", "select", "it's \"x\", (y)[]", "É", "time");
  private static final List<String> TEXTS =
      List.of("", "a", "é😀", "nul\0inside", "x".repeat(11), "y".repeat(40));
  private static final double[] DOUBLES = {
    0.0, -0.0, Double.NaN, Double.NEGATIVE_INFINITY, 0.1, 1e-310
  };

  private final Random random;
  private int ids;

  RandomRows(long seed) {
    random = new Random(seed);
  }

  /** Every primitive type, and some nested ones. */
  List<Types.NestedField> fields() {
    List<Types.NestedField> fields = new ArrayList<>();
    for (String primitive : PRIMITIVES) {
      fields.add(
          Types.NestedField.optional(++ids, primitive, Types.fromPrimitiveString(primitive)));
    }
    for (String name : NAMES) {
      fields.add(Types.NestedField.optional(++ids, name + " nested", nested(2)));
    }
    return fields;
  }

  RowBatch rows(List<Types.NestedField> fields, int count) {
    List<Column> columns = RowBatch.emptyColumns(fields, count);
    for (Column column : columns) {
      for (int row = 0; row < count; row++) {
        column.add(valueOrNull(column.type()));
      }
    }
    return RowBatch.of(columns);
  }

  private Type type(int depth) {
    return depth > 0 && random.nextBoolean()
        ? nested(depth - 1)
        : Types.fromPrimitiveString(pick(PRIMITIVES));
  }

  private Type nested(int depth) {
    return switch (random.nextInt(3)) {
      case 0 -> Types.ListType.ofOptional(++ids, type(depth));
      case 1 -> {
        Type key = Types.fromPrimitiveString(pick(List.of("string", "long", "date", "binary")));
        int keyId = ++ids;
        yield Types.MapType.ofOptional(keyId, ++ids, key, type(depth));
      }
      default ->
          Types.StructType.of(
              NAMES.stream()
                  .skip(random.nextInt(NAMES.size()))
                  .map(name -> Types.NestedField.optional(++ids, name, type(depth)))
                  .toList());
    };
  }

  private Object valueOrNull(Type type) {
    return random.nextInt(5) == 0 ? null : value(type);
  }

  private Object value(Type type) {
    return switch (type.typeId()) {
      case BOOLEAN -> random.nextBoolean();
      case INTEGER -> random.nextInt();
      case LONG -> random.nextLong();
      case FLOAT -> (float) DOUBLES[random.nextInt(DOUBLES.length)];
      case DOUBLE -> DOUBLES[random.nextInt(DOUBLES.length)];
      case DATE -> LocalDate.ofEpochDay(random.nextInt(-1_000_000, 1_000_000));
      case TIME -> DateTimeUtil.timeFromMicros(random.nextLong(86_400_000_000L));
      case TIMESTAMP, TIMESTAMP_NANO -> {
        LongColumn one = new LongColumn(type, 1);
        one.addLong(random.nextLong() >> 6);
        yield one.get(0);
      }
      case STRING -> pick(TEXTS);
      case UUID -> new UUID(random.nextLong(), random.nextLong());
      case BINARY -> ByteBuffer.wrap(bytes(random.nextInt(20)));
      case FIXED -> bytes(3);
      case DECIMAL -> decimal((Types.DecimalType) type);
      case STRUCT -> {
        Record record = GenericRecord.create(type.asStructType());
        type.asStructType()
            .fields()
            .forEach(field -> record.setField(field.name(), valueOrNull(field.type())));
        yield record;
      }
      case LIST ->
          Stream.generate(() -> valueOrNull(type.asListType().elementType()))
              .limit(random.nextInt(4))
              .toList();
      default -> {
        Map<Object, Object> map = new LinkedHashMap<>();
        for (int i = random.nextInt(4); i > 0; i--) {
          map.put(value(type.asMapType().keyType()), valueOrNull(type.asMapType().valueType()));
        }
        yield map;
      }
    };
  }

  private BigDecimal decimal(Types.DecimalType type) {
    BigInteger digits = new BigInteger(130, random).mod(BigInteger.TEN.pow(type.precision()));
    return new BigDecimal(random.nextBoolean() ? digits : digits.negate(), type.scale());
  }

  private byte[] bytes(int length) {
    byte[] bytes = new byte[length];
    random.nextBytes(bytes);
    return bytes;
  }

  private String pick(List<String> choices) {
    return choices.get(random.nextInt(choices.size()));
  }

  /** A value in a form whose equality goes by content alone. */
  static Object comparable(Object value) {
    if (value instanceof Record record) {
      return IntStream.range(0, record.size()).mapToObj(i -> comparable(record.get(i))).toList();
    } else if (value instanceof Collection<?> items) {
      return items.stream().map(RandomRows::comparable).toList();
    } else if (value instanceof Map<?, ?> map) {
      return List.of(comparable(map.keySet()), comparable(map.values()));
    }
    return value instanceof byte[] bytes ? "fixed " + HexFormat.of().formatHex(bytes) : value;
  }
}
