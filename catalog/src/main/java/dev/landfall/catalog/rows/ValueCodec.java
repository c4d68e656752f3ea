package dev.landfall.catalog.rows;

import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import org.apache.iceberg.StructLike;
import org.apache.iceberg.data.GenericRecord;
import org.apache.iceberg.types.Type;
import org.apache.iceberg.types.Types;
import org.jspecify.annotations.Nullable;

/** One boxed value of any type as bytes, for temporary files of this process. */
public final class ValueCodec {
  private ValueCodec() {}

  public static void write(Type type, @Nullable Object value, Bytes out) {
    out.addByte(value == null ? 0 : 1);
    if (value == null) {
      return;
    }
    if (type instanceof Types.StructType struct) {
      for (int i = 0; i < struct.fields().size(); i++) {
        write(struct.fields().get(i).type(), ((StructLike) value).get(i, Object.class), out);
      }
    } else if (type instanceof Types.ListType list) {
      out.addInt(((List<?>) value).size());
      ((List<?>) value).forEach(element -> write(list.elementType(), element, out));
    } else if (type instanceof Types.MapType map) {
      out.addInt(((Map<?, ?>) value).size());
      ((Map<?, ?>) value)
          .forEach(
              (key, entry) -> {
                write(map.keyType(), key, out);
                write(map.valueType(), entry, out);
              });
    } else {
      Column cell = Column.of(type, 1);
      cell.add(value);
      writePresent(cell, 0, out);
    }
  }

  /** The same for a cell, without boxing it. */
  public static void write(Column column, int row, Bytes out) {
    if (column.isNull(row) || column instanceof NestedColumn) {
      write(column.type(), column.get(row), out);
    } else {
      out.addByte(1);
      writePresent(column, row, out);
    }
  }

  private static void writePresent(Column column, int row, Bytes out) {
    if (column instanceof LongColumn longs) {
      out.addLong(longs.getLong(row));
    } else if (column instanceof DoubleColumn doubles) {
      out.addLong(Double.doubleToLongBits(doubles.getDouble(row)));
    } else {
      BytesColumn bytes = (BytesColumn) column;
      out.addInt(bytes.length(row));
      out.add(bytes.data(), bytes.start(row), bytes.length(row));
    }
  }

  public static @Nullable Object read(Type type, ByteBuffer in) {
    if (in.get() == 0) {
      return null;
    }
    if (type instanceof Types.StructType struct) {
      GenericRecord record = GenericRecord.create(struct);
      for (int i = 0; i < record.size(); i++) {
        record.set(i, read(struct.fields().get(i).type(), in));
      }
      return record;
    }
    if (type instanceof Types.ListType list) {
      List<@Nullable Object> elements = new ArrayList<>();
      for (int left = in.getInt(); left > 0; left--) {
        elements.add(read(list.elementType(), in));
      }
      return elements;
    }
    if (type instanceof Types.MapType map) {
      Map<@Nullable Object, @Nullable Object> entries = new LinkedHashMap<>();
      for (int left = in.getInt(); left > 0; left--) {
        entries.put(read(map.keyType(), in), read(map.valueType(), in));
      }
      return entries;
    }
    Column cell = Column.of(type, 1);
    if (cell instanceof LongColumn longs) {
      longs.addLong(in.getLong());
    } else if (cell instanceof DoubleColumn doubles) {
      doubles.addDouble(in.getDouble());
    } else {
      byte[] bytes = new byte[in.getInt()];
      in.get(bytes);
      ((BytesColumn) cell).addBytes(bytes, 0, bytes.length);
    }
    return cell.get(0);
  }
}
