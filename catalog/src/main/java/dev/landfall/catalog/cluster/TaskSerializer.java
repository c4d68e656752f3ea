package dev.landfall.catalog.cluster;

import java.io.ByteArrayInputStream;
import java.io.ByteArrayOutputStream;
import java.io.Closeable;
import java.io.IOException;
import java.io.ObjectInputStream;
import java.io.ObjectOutputStream;
import java.io.OutputStream;
import java.io.Serializable;
import java.lang.reflect.Constructor;
import java.lang.reflect.Method;
import java.lang.reflect.RecordComponent;
import java.nio.ByteBuffer;
import java.nio.charset.Charset;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HexFormat;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Consumer;
import org.apache.iceberg.Table;
import org.apache.iceberg.catalog.TableIdentifier;
import org.apache.iceberg.catalog.TableIdentifierParser;
import org.apache.iceberg.util.ByteBuffers;
import org.jspecify.annotations.Nullable;

/**
 * Carries tasks and their results between JVMs that run the same build: Java's serialization,
 * extended to every record and collection and to a few other values. Nothing in this form is
 * stored.
 */
final class TaskSerializer {
  private TaskSerializer() {}

  /** Travels in the place of a value that cannot. */
  interface Stand extends Serializable {
    Object restore(Consumer<Closeable> opened);
  }

  static byte[] write(Object value) {
    ByteArrayOutputStream bytes = new ByteArrayOutputStream();
    try (ObjectOutputStream out = new Writing(bytes)) {
      out.writeObject(value);
    } catch (IOException e) {
      throw new IllegalStateException("cannot send " + value.getClass().getName(), e);
    }
    return bytes.toByteArray();
  }

  /** {@code opened} takes whatever has to be closed when the value is done with. */
  static Object read(byte[] bytes, Consumer<Closeable> opened) {
    try (ObjectInputStream in = new Reading(bytes, opened)) {
      return in.readObject();
    } catch (IOException | ClassNotFoundException e) {
      throw new IllegalStateException("the driver and its executors run different builds", e);
    }
  }

  private static final class Writing extends ObjectOutputStream {
    Writing(OutputStream out) throws IOException {
      super(out);
      enableReplaceObject(true);
    }

    @Override
    protected Object replaceObject(Object value) {
      if (value instanceof Serializable) {
        return value;
      }
      if (value instanceof Record) {
        return Components.of(value);
      }
      if (value instanceof List<?> list) {
        return new ArrayList<>(list);
      }
      if (value instanceof Set<?> set) {
        return new LinkedHashSet<>(set);
      }
      if (value instanceof Map<?, ?> map) {
        return new LinkedHashMap<>(map);
      }
      if (value instanceof Charset charset) {
        return new CharsetName(charset.name());
      }
      if (value instanceof ByteBuffer buffer) {
        return new Binary(HexFormat.of().formatHex(ByteBuffers.toByteArray(buffer)));
      }
      if (value instanceof TableIdentifier table) {
        return new TableName(TableIdentifierParser.toJson(table));
      }
      return value;
    }
  }

  private static final class Reading extends ObjectInputStream {
    private final Consumer<Closeable> opened;

    Reading(byte[] bytes, Consumer<Closeable> opened) throws IOException {
      super(new ByteArrayInputStream(bytes));
      this.opened = opened;
      enableResolveObject(true);
    }

    @Override
    protected Object resolveObject(Object value) {
      return value instanceof Stand stand ? stand.restore(opened) : value;
    }
  }

  /** A record, taken apart. */
  private record Components(Class<?> type, List<@Nullable Object> values) implements Stand {
    static Components of(Object record) {
      List<@Nullable Object> values = new ArrayList<>();
      try {
        for (RecordComponent component : record.getClass().getRecordComponents()) {
          Method accessor = component.getAccessor();
          accessor.setAccessible(true);
          Object value = accessor.invoke(record);
          // Here, since a table would replace itself by a copy that has to ask for its metadata
          // file.
          values.add(value instanceof Table table ? TableCopy.of(table) : value);
        }
      } catch (ReflectiveOperationException e) {
        throw new IllegalStateException(e);
      }
      return new Components(record.getClass(), values);
    }

    @Override
    public Object restore(Consumer<Closeable> opened) {
      try {
        Constructor<?> canonical =
            type.getDeclaredConstructor(
                Arrays.stream(type.getRecordComponents())
                    .map(RecordComponent::getType)
                    .toArray(Class<?>[]::new));
        canonical.setAccessible(true);
        return canonical.newInstance(values.toArray());
      } catch (ReflectiveOperationException e) {
        throw new IllegalStateException(e);
      }
    }
  }

  private record CharsetName(String name) implements Stand {
    @Override
    public Charset restore(Consumer<Closeable> opened) {
      return Charset.forName(name);
    }
  }

  private record Binary(String hex) implements Stand {
    @Override
    public ByteBuffer restore(Consumer<Closeable> opened) {
      return ByteBuffer.wrap(HexFormat.of().parseHex(hex));
    }
  }

  private record TableName(String json) implements Stand {
    @Override
    public TableIdentifier restore(Consumer<Closeable> opened) {
      return TableIdentifierParser.fromJson(json);
    }
  }
}
