package dev.landfall.daemon.typing;

import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.Predicate;
import org.apache.iceberg.types.Type;
import org.apache.iceberg.types.TypeUtil;
import org.apache.iceberg.types.Types;
import org.apache.iceberg.types.Types.NestedField;
import org.jspecify.annotations.Nullable;

/**
 * Chooses the type of one column from the type it is stored with, if any, and what its values
 * showed.
 */
public final class Inference {
  static final int MAX_PRECISION = 38;
  private static final int LONG_DIGITS = 19;
  private static final int INT_DIGITS = 10;
  private static final Type STRING = Types.StringType.get();

  private final boolean widens;
  private final Set<String> untypedBefore;
  private final Predicate<String> holdsWideLongs;
  private final Set<String> untyped = new HashSet<>();

  /**
   * An inference for one column.
   *
   * @param widens whether stored primitive types may change
   * @param untypedBefore the paths at which only nulls are stored
   */
  public Inference(boolean widens, Set<String> untypedBefore, Predicate<String> holdsWideLongs) {
    this.widens = widens;
    this.untypedBefore = untypedBefore;
    this.holdsWideLongs = holdsWideLongs;
  }

  /** The type for the column. It equals the stored one unless the values need another. */
  public Type type(String name, @Nullable Type stored, Seen seen) {
    Type type = choose(name, stored, seen);
    return type.isPrimitiveType() || type.equals(stored)
        ? type
        : TypeUtil.assignFreshIds(type, new AtomicInteger()::incrementAndGet);
  }

  /** The paths in the chosen type that have still held only nulls. */
  public Set<String> untyped() {
    return untyped;
  }

  private Type choose(String path, @Nullable Type stored, Seen seen) {
    if (stored == null || untypedBefore.contains(path)) {
      return fresh(path, seen);
    }
    if (stored.isNestedType()) {
      return nested(path, stored, seen.has(Seen.family(stored)) ? seen : Seen.NOTHING);
    }
    return widens ? widened(path, stored, seen) : stored;
  }

  private Type nested(String path, Type stored, Seen seen) {
    List<NestedField> fields = new ArrayList<>();
    for (NestedField field : stored.asNestedType().fields()) {
      Type type = choose(path + "." + field.name(), field.type(), seen.child(field.name()));
      fields.add(type.equals(field.type()) ? field : NestedField.from(field).ofType(type).build());
    }
    if (stored.isStructType()) {
      seen.children()
          .forEach(
              (name, child) -> {
                if (stored.asStructType().field(name) == null) {
                  fields.add(NestedField.optional(0, name, fresh(path + "." + name, child)));
                }
              });
      return Types.StructType.of(fields);
    }
    NestedField first = fields.get(0);
    if (stored.isListType()) {
      return first.isOptional()
          ? Types.ListType.ofOptional(first.fieldId(), first.type())
          : Types.ListType.ofRequired(first.fieldId(), first.type());
    }
    NestedField value = fields.get(1);
    return value.isOptional()
        ? Types.MapType.ofOptional(first.fieldId(), value.fieldId(), first.type(), value.type())
        : Types.MapType.ofRequired(first.fieldId(), value.fieldId(), first.type(), value.type());
  }

  private Type fresh(String path, Seen seen) {
    int families = seen.traits() & Seen.FAMILIES;
    Type typed = seen.typed();
    if (typed != null
        && (families == 0 || (families == Seen.family(typed) && !seen.has(Seen.SPELT)))) {
      return typed;
    }
    // Parquet cannot hold a struct without fields, so that too waits for its first values.
    if (seen.isEmpty() || (families == Seen.STRUCT && seen.children().isEmpty())) {
      untyped.add(path);
      return STRING;
    }
    return switch (families) {
      case Seen.BOOLEAN -> Types.BooleanType.get();
      case Seen.NUMBER -> number(seen);
      case Seen.MOMENT -> moment(seen);
      case Seen.BINARY -> Types.BinaryType.get();
      case Seen.STRUCT -> nested(path, Types.StructType.of(), seen);
      case Seen.LIST -> Types.ListType.ofOptional(0, part(path, Seen.ELEMENT, seen));
      case Seen.MAP ->
          Types.MapType.ofOptional(0, 0, part(path, Seen.KEY, seen), part(path, Seen.VALUE, seen));
      default -> STRING;
    };
  }

  private Type part(String path, String name, Seen seen) {
    return fresh(path + "." + name, seen.child(name));
  }

  private static Type number(Seen seen) {
    if (seen.has(Seen.CODE) || !seen.has(Seen.FINITE)) {
      return STRING;
    }
    boolean decimal =
        !seen.has(Seen.NOT_DECIMAL | Seen.NON_FINITE)
            && seen.digits() + seen.scale() <= MAX_PRECISION;
    if (decimal && seen.typed() instanceof Types.DecimalType own) {
      return decimal(own, seen);
    }
    if (!seen.has(Seen.POINTED | Seen.NON_FINITE)) {
      return !decimal
          ? STRING
          : seen.has(Seen.PAST_LONG)
              ? Types.DecimalType.of(MAX_PRECISION, 0)
              : Types.LongType.get();
    }
    if (!seen.has(Seen.NOT_DOUBLE)) {
      return Types.DoubleType.get();
    }
    return decimal ? Types.DecimalType.of(MAX_PRECISION, seen.scale()) : STRING;
  }

  private static Type moment(Seen seen) {
    if (seen.has(Seen.ZONED)) {
      return Types.TimestampType.withZone();
    }
    return seen.has(Seen.CLOCK) ? Types.TimestampType.withoutZone() : Types.DateType.get();
  }

  private Type widened(String path, Type stored, Seen seen) {
    return switch (stored.typeId()) {
      case INTEGER, LONG -> widenedWhole(path, stored, seen);
      case FLOAT -> seen.has(Seen.NOT_FLOAT) ? Types.DoubleType.get() : stored;
      case DECIMAL -> decimal((Types.DecimalType) stored, seen);
      case DATE -> seen.has(Seen.PAST_MIDNIGHT) ? Types.TimestampType.withoutZone() : stored;
      default -> stored;
    };
  }

  private Type widenedWhole(String path, Type stored, Seen seen) {
    if (seen.has(Seen.CODE)) {
      return STRING;
    }
    boolean isLong = stored.typeId() == Type.TypeID.LONG;
    boolean fractions = seen.has(Seen.FRACTION | Seen.NON_FINITE);
    if (fractions
        && !seen.has(Seen.NOT_DOUBLE)
        && !(seen.typed() instanceof Types.DecimalType)
        && !(isLong && holdsWideLongs.test(path))) {
      return Types.DoubleType.get();
    }
    if (seen.scale() > 0 || seen.has(Seen.PAST_LONG)) {
      return decimal(Types.DecimalType.of(isLong ? LONG_DIGITS : INT_DIGITS, 0), seen, true);
    }
    return seen.has(Seen.PAST_INT) ? Types.LongType.get() : stored;
  }

  private static Type decimal(Types.DecimalType stored, Seen seen) {
    return decimal(stored, seen, false);
  }

  /**
   * A decimal that holds all that the stored one does, and as much of the values as 38 digits
   * allow.
   */
  private static Type decimal(Types.DecimalType stored, Seen seen, boolean always) {
    int digits = stored.precision() - stored.scale();
    if (!always && seen.digits() <= digits && seen.scale() <= stored.scale()) {
      return stored;
    }
    int scale = Math.min(seen.scale(), MAX_PRECISION - Math.max(digits, seen.digits()));
    return Types.DecimalType.of(MAX_PRECISION, Math.max(stored.scale(), scale));
  }
}
