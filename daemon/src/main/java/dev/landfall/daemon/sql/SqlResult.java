package dev.landfall.daemon.sql;

import dev.landfall.catalog.rows.Column;
import dev.landfall.catalog.rows.LongColumn;
import dev.landfall.catalog.rows.RowBatch;
import java.io.Closeable;
import java.nio.ByteBuffer;
import java.sql.Array;
import java.sql.Blob;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.sql.Struct;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.TimeUnit;
import java.util.function.Supplier;
import org.apache.iceberg.data.GenericRecord;
import org.apache.iceberg.data.Record;
import org.apache.iceberg.types.Type;
import org.apache.iceberg.types.Types;
import org.jspecify.annotations.Nullable;

/** The rows of a running query, computed as they are asked for. */
public final class SqlResult implements Closeable {
  private static final long MICROS_A_DAY = TimeUnit.DAYS.toMicros(1);

  private final ResultSet rows;
  private final List<Types.NestedField> fields;
  private final Supplier<SqlException> lostError;
  private boolean marked;
  private boolean ended;

  /** After the fields, {@code rows} has a column that is true only in a last, extra row. */
  SqlResult(ResultSet rows, List<Types.NestedField> fields, Supplier<SqlException> lostError) {
    this.lostError = lostError;
    this.rows = rows;
    this.fields = fields;
  }

  /** The next rows, or null after the last. An error in the SQL may come with any batch. */
  public @Nullable RowBatch next() {
    List<Column> columns = RowBatch.emptyColumns(fields, 256);
    int size = 0;
    try {
      for (long bytes = 0; size < RowBatch.TARGET_ROWS && bytes < RowBatch.TARGET_BYTES; size++) {
        if (!advance()) {
          break;
        }
        bytes = 0;
        for (int i = 0; i < columns.size(); i++) {
          add(columns.get(i), rows.getObject(i + 1));
          bytes += columns.get(i).bytes();
        }
      }
    } catch (SQLException e) {
      throw new SqlException(e);
    }
    return size == 0 ? null : new RowBatch(columns, size);
  }

  private boolean advance() throws SQLException {
    while (!ended && rows.next()) {
      marked = rows.getBoolean(fields.size() + 1);
      if (!marked) {
        return true;
      }
    }
    ended = true;
    if (!marked) {
      throw lostError.get();
    }
    return false;
  }

  private static void add(Column column, @Nullable Object value) throws SQLException {
    if (value instanceof Long number && column instanceof LongColumn longs) {
      if (column.type().typeId() == Type.TypeID.TIME && number >= MICROS_A_DAY) {
        throw new SqlException("a table cannot hold the time 24:00:00");
      }
      longs.addLong(number);
    } else {
      column.add(box(column.type(), value));
    }
  }

  private static @Nullable Object box(Type type, @Nullable Object value) throws SQLException {
    if (value == null) {
      return null;
    }
    return switch (type.typeId()) {
      case DATE, TIME, TIMESTAMP, TIMESTAMP_NANO -> {
        Column one = Column.of(type, 1);
        add(one, ((Number) value).longValue());
        yield one.get(0);
      }
      case BINARY -> ByteBuffer.wrap(bytes((Blob) value));
      case FIXED -> fixed((Types.FixedType) type, bytes((Blob) value));
      case STRUCT -> struct(type.asStructType(), ((Struct) value).getAttributes());
      case LIST -> list(type.asListType(), items(value));
      case MAP -> map(type.asMapType(), items(value));
      default -> value;
    };
  }

  private static byte[] bytes(Blob blob) throws SQLException {
    return blob.length() == 0 ? new byte[0] : blob.getBytes(1, (int) blob.length());
  }

  private static byte[] fixed(Types.FixedType type, byte[] bytes) {
    if (bytes.length != type.length()) {
      throw new SqlException(
          bytes.length + " bytes do not fit " + type + "; give the column a new name");
    }
    return bytes;
  }

  private static Object[] items(Object array) throws SQLException {
    return (Object[]) ((Array) array).getArray();
  }

  private static Record struct(Types.StructType type, Object[] members) throws SQLException {
    Record record = GenericRecord.create(type);
    for (int i = 0; i < members.length; i++) {
      record.set(i, box(type.fields().get(i).type(), members[i]));
    }
    return record;
  }

  private static Object list(Types.ListType type, Object[] items) throws SQLException {
    List<@Nullable Object> list = new ArrayList<>(items.length);
    for (Object item : items) {
      list.add(box(type.elementType(), item));
    }
    return list;
  }

  private static Object map(Types.MapType type, Object[] entries) throws SQLException {
    Map<@Nullable Object, @Nullable Object> map = new LinkedHashMap<>();
    for (Object entry : entries) {
      Object[] pair = ((Struct) entry).getAttributes();
      map.put(box(type.keyType(), pair[0]), box(type.valueType(), pair[1]));
    }
    if (map.size() < entries.length) {
      throw new SqlException("a map has keys that differ only in their nanoseconds");
    }
    return map;
  }

  @Override
  public void close() {
    try {
      rows.close();
    } catch (SQLException e) {
      throw new SqlException(e);
    }
  }
}
