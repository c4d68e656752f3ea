package dev.landfall.daemon.format.binary;

import dev.landfall.catalog.rows.Column;
import java.io.IOException;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import org.apache.avro.io.BinaryDecoder;
import org.apache.iceberg.data.GenericRecord;
import org.apache.iceberg.data.Record;
import org.apache.iceberg.types.Type;
import org.jspecify.annotations.Nullable;

/** Decodes the values of one part of an Avro schema. */
sealed interface AvroNode {
  Type type();

  /** The next value, boxed. */
  @Nullable Object next(BinaryDecoder in) throws IOException;

  default void append(BinaryDecoder in, Column out) throws IOException {
    out.add(next(in));
  }

  /** Moves one value to a column. */
  interface Appender {
    void append(BinaryDecoder in, Column out) throws IOException;
  }

  record Scalar(Leaf leaf, Appender appender) implements AvroNode {
    @Override
    public Type type() {
      return leaf.type();
    }

    @Override
    public void append(BinaryDecoder in, Column out) throws IOException {
      appender.append(in, out);
    }

    @Override
    public @Nullable Object next(BinaryDecoder in) throws IOException {
      Column scratch = leaf.scratch();
      append(in, scratch);
      return Leaf.last(scratch);
    }
  }

  /** A union whose branches all give one type; the null branch has no node. */
  record Choice(Type type, List<@Nullable AvroNode> branches) implements AvroNode {
    @Override
    public void append(BinaryDecoder in, Column out) throws IOException {
      AvroNode branch = branches.get(in.readIndex());
      if (branch == null) {
        out.addNull();
      } else {
        branch.append(in, out);
      }
    }

    @Override
    public @Nullable Object next(BinaryDecoder in) throws IOException {
      AvroNode branch = branches.get(in.readIndex());
      return branch == null ? null : branch.next(in);
    }
  }

  /** A branch of a union of several types: a struct in which only its own field is set. */
  record Member(FieldPosition place, GenericRecord template, int position, AvroNode value)
      implements AvroNode {
    @Override
    public Type type() {
      return template.struct();
    }

    @Override
    public Object next(BinaryDecoder in) throws IOException {
      Record record = place.newRecord(template);
      record.set(position, value.next(in));
      return record;
    }
  }

  record Struct(FieldPosition place, GenericRecord template, List<AvroNode> members)
      implements AvroNode {
    @Override
    public Type type() {
      return template.struct();
    }

    @Override
    public Object next(BinaryDecoder in) throws IOException {
      Record record = place.newRecord(template);
      for (int i = 0; i < members.size(); i++) {
        record.set(i, members.get(i).next(in));
      }
      return record;
    }
  }

  record ListOf(FieldPosition place, Type type, AvroNode element) implements AvroNode {
    @Override
    public Object next(BinaryDecoder in) throws IOException {
      List<@Nullable Object> list = new ArrayList<>();
      for (long left = count(in); left > 0; left = left > 1 ? left - 1 : count(in)) {
        place.add(list, element.next(in));
      }
      return list;
    }
  }

  record MapOf(FieldPosition place, Type type, AvroNode key, AvroNode value) implements AvroNode {
    @Override
    public Object next(BinaryDecoder in) throws IOException {
      Map<Object, @Nullable Object> map = new LinkedHashMap<>();
      for (long left = count(in); left > 0; left = left > 1 ? left - 1 : count(in)) {
        place.put(map, key.next(in), value.next(in));
      }
      return map;
    }
  }

  /** The number of items in the next run of an array or map; a negative one precedes a length. */
  private static long count(BinaryDecoder in) throws IOException {
    long count = in.readLong();
    if (count < 0) {
      in.readLong();
    }
    return Math.absExact(count);
  }
}
