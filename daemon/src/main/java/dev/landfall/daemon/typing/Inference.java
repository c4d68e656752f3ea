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

  /** What a column's numbers stand for. */
  public enum Role {
    QUANTITY,
    /**
     * A quantity on whose type no setting depends, so that words for nothing need not settle it.
     */
    FREE,
    /** Two that differ as text must stay two, but for {@code 12.0} and {@code 12}. */
    KEY,
    /** {@code 1.10} is not {@code 1.1}. */
    VERSION
  }

  private final boolean widens;
  private final Role role;
  private final Set<String> untypedBefore;
  private final Predicate<String> holdsWideLongs;
  private final Set<String> untyped = new HashSet<>();

  /**
   * An inference for one column.
   *
   * @param widens whether stored primitive types may change
   * @param untypedBefore the paths at which only nulls are stored
   */
  public Inference(
      boolean widens, Role role, Set<String> untypedBefore, Predicate<String> holdsWideLongs) {
    this.widens = widens;
    this.role = role;
    this.untypedBefore = untypedBefore;
    this.holdsWideLongs = holdsWideLongs;
  }

  /** The type for the column. It equals the stored one unless the values need another. */
  public Type type(String name, @Nullable Type stored, ValueSummary seen) {
    Type type = choose(name, stored, seen);
    return type.isPrimitiveType() || type.equals(stored)
        ? type
        : TypeUtil.assignFreshIds(type, new AtomicInteger()::incrementAndGet);
  }

  /** The paths in the chosen type that have still held only nulls. */
  public Set<String> untyped() {
    return untyped;
  }

  private Type choose(String path, @Nullable Type stored, ValueSummary seen) {
    if (stored == null || untypedBefore.contains(path)) {
      return fresh(path, seen);
    }
    if (stored.isNestedType()) {
      return nested(
          path, stored, seen.has(ValueSummary.family(stored)) ? seen : ValueSummary.NOTHING);
    }
    return widens ? widened(path, stored, seen) : stored;
  }

  private Type nested(String path, Type stored, ValueSummary seen) {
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

  private Type fresh(String path, ValueSummary seen) {
    long families = seen.families();
    Type typed = seen.typed();
    if (typed != null
        && (families == 0
            || (families == ValueSummary.family(typed) && !seen.has(ValueSummary.SPELT)))) {
      return typed;
    }
    // Parquet cannot hold a struct without fields, so that too waits for its first values.
    if (seen.isEmpty()
        || seen.hasOnlyBareNans()
        || (role == Role.FREE && !path.contains(".") && seen.hasOnlyStandIns())
        || (families == ValueSummary.STRUCT && seen.children().isEmpty())) {
      untyped.add(path);
      return STRING;
    }
    if (families == ValueSummary.STRUCT) {
      return nested(path, Types.StructType.of(), seen);
    }
    if (families == ValueSummary.LIST) {
      return Types.ListType.ofOptional(0, part(path, ValueSummary.ELEMENT, seen));
    }
    if (families == ValueSummary.MAP) {
      return Types.MapType.ofOptional(
          0, 0, part(path, ValueSummary.KEY, seen), part(path, ValueSummary.VALUE, seen));
    }
    if (families == ValueSummary.NUMBER || families == ValueSummary.MOMENT) {
      return families == ValueSummary.NUMBER ? number(seen) : moment(seen);
    }
    if (families == ValueSummary.BOOLEAN) {
      return Types.BooleanType.get();
    }
    return families == ValueSummary.BINARY ? Types.BinaryType.get() : STRING;
  }

  private Type part(String path, String name, ValueSummary seen) {
    return fresh(path + "." + name, seen.child(name));
  }

  /** Whether a numeric type would lose something that the spelling of these numbers says. */
  private boolean isText(ValueSummary seen) {
    return seen.has(ValueSummary.CODE)
        || (role == Role.KEY && seen.has(ValueSummary.FRACTION_TEXT))
        || (role == Role.VERSION && seen.has(ValueSummary.POINTED_TEXT));
  }

  private Type number(ValueSummary seen) {
    if (isText(seen)
        || !seen.has(ValueSummary.FINITE)
        || !seen.hasOneUnit()
        || (role == Role.KEY && seen.has(ValueSummary.RESPELT))) {
      return STRING;
    }
    boolean decimal =
        !seen.has(ValueSummary.NOT_DECIMAL | ValueSummary.NON_FINITE)
            && seen.digits() + seen.scale() <= MAX_PRECISION;
    if (decimal && seen.typed() instanceof Types.DecimalType own) {
      return decimal(own, seen);
    }
    if (!seen.has(
        (role == Role.KEY ? ValueSummary.FRACTION : ValueSummary.POINTED)
            | ValueSummary.NON_FINITE)) {
      return !decimal
          ? STRING
          : seen.has(ValueSummary.PAST_LONG)
              ? Types.DecimalType.of(MAX_PRECISION, 0)
              : Types.LongType.get();
    }
    if (!seen.has(ValueSummary.NOT_DOUBLE)) {
      return Types.DoubleType.get();
    }
    return decimal ? Types.DecimalType.of(MAX_PRECISION, seen.scale()) : STRING;
  }

  private Type moment(ValueSummary seen) {
    if (!seen.has(ValueSummary.ZONED | ValueSummary.ZONELESS)
        || seen.has(ValueSummary.MONTH_IN_DOUBT)
        || (role == Role.VERSION && seen.has(ValueSummary.VERSION))
        || (role == Role.KEY && seen.has(ValueSummary.PAST_MICROS))) {
      return STRING;
    }
    if (seen.has(ValueSummary.ZONED)) {
      return Types.TimestampType.withZone();
    }
    return seen.has(ValueSummary.CLOCK) ? Types.TimestampType.withoutZone() : Types.DateType.get();
  }

  private Type widened(String path, Type stored, ValueSummary seen) {
    return switch (stored.typeId()) {
      case INTEGER, LONG -> widenedWhole(path, stored, seen);
      case FLOAT -> seen.has(ValueSummary.NOT_FLOAT) ? Types.DoubleType.get() : stored;
      case DECIMAL -> decimal((Types.DecimalType) stored, seen);
      // A feed gives a duration as a string among the times of its column.
      case TIME -> stored.equals(seen.typed()) && seen.has(ValueSummary.SPELT) ? STRING : stored;
      case DATE ->
          seen.has(ValueSummary.PAST_MIDNIGHT) ? Types.TimestampType.withoutZone() : stored;
      default -> stored;
    };
  }

  private Type widenedWhole(String path, Type stored, ValueSummary seen) {
    if (isText(seen) || seen.has(ValueSummary.LETTERED_CODE)) {
      return STRING;
    }
    if (seen.has(ValueSummary.PERCENT)) {
      // The stored 12 may well have meant 12%.
      return stored;
    }
    boolean isLong = stored.typeId() == Type.TypeID.LONG;
    boolean fractions = seen.has(ValueSummary.FRACTION | ValueSummary.NON_FINITE);
    if (fractions
        && !seen.has(ValueSummary.NOT_DOUBLE)
        && !(seen.typed() instanceof Types.DecimalType)
        && !(isLong && holdsWideLongs.test(path))) {
      return Types.DoubleType.get();
    }
    if (seen.scale() > 0 || seen.has(ValueSummary.PAST_LONG)) {
      return decimal(Types.DecimalType.of(isLong ? LONG_DIGITS : INT_DIGITS, 0), seen, true);
    }
    return seen.has(ValueSummary.PAST_INT) ? Types.LongType.get() : stored;
  }

  private static Type decimal(Types.DecimalType stored, ValueSummary seen) {
    return decimal(stored, seen, false);
  }

  /**
   * A decimal that holds all that the stored one does, and as much of the values as 38 digits
   * allow.
   */
  private static Type decimal(Types.DecimalType stored, ValueSummary seen, boolean always) {
    int digits = stored.precision() - stored.scale();
    if (!always && seen.digits() <= digits && seen.scale() <= stored.scale()) {
      return stored;
    }
    int scale = Math.min(seen.scale(), MAX_PRECISION - Math.max(digits, seen.digits()));
    return Types.DecimalType.of(MAX_PRECISION, Math.max(stored.scale(), scale));
  }
}
