package dev.landfall.daemon.typing;

import dev.landfall.daemon.config.FormatConfig.DateOrder;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import org.apache.iceberg.types.Type;
import org.apache.iceberg.types.TypeUtil;
import org.apache.iceberg.types.Types;
import org.jspecify.annotations.Nullable;

/**
 * What the values at one path showed, in one file or several: all that the choice of a type needs.
 *
 * @param traits the constants of this class, or-ed
 * @param digits the most that a number needs before the point
 * @param scale the most that a number needs after it
 * @param typed the primitive type on which the files that have types agree
 * @param children a struct's fields, or the {@link #ELEMENT}, {@link #KEY} and {@link #VALUE}
 */
public record Seen(
    int traits, int digits, int scale, @Nullable Type typed, Map<String, Seen> children) {
  public static final Seen NOTHING = new Seen(0, 0, 0, null, Map.of());

  static final String ELEMENT = "element";
  static final String KEY = "key";
  static final String VALUE = "value";

  // Families of values. More than one is a mix.
  static final int BOOLEAN = 1;
  static final int NUMBER = 1 << 1;
  static final int MOMENT = 1 << 2;
  static final int TEXT = 1 << 3;
  static final int BINARY = 1 << 4;
  static final int STRUCT = 1 << 5;
  static final int LIST = 1 << 6;
  static final int MAP = 1 << 7;
  static final int FAMILIES = (1 << 8) - 1;

  // Of numbers, also of those inside strings, which may land in a numeric column.
  static final int FINITE = 1 << 8;
  static final int NON_FINITE = 1 << 9;
  static final int CODE = 1 << 10;
  static final int POINTED = 1 << 11;
  static final int FRACTION = 1 << 12;
  static final int PAST_INT = 1 << 13;
  static final int PAST_LONG = 1 << 14;
  static final int NOT_FLOAT = 1 << 15;
  static final int NOT_DOUBLE = 1 << 16;
  static final int NOT_DECIMAL = 1 << 17;
  static final int MARK_IN_DOUBT = 1 << 18;

  // Of dates and times.
  static final int ZONELESS = 1 << 19;
  static final int ZONED = 1 << 20;
  static final int CLOCK = 1 << 21;
  static final int PAST_MIDNIGHT = 1 << 22;
  static final int DAY_FIRST = 1 << 23;
  static final int MONTH_FIRST = 1 << 24;
  static final int EITHER_FIRST = 1 << 25;

  /** A value that is null in every type but string. */
  static final int NULL_WORD = 1 << 26;

  /** A value from a format without types. */
  static final int SPELT = 1 << 27;

  static final int TYPES_DIFFER = 1 << 28;

  boolean has(int anyOf) {
    return (traits & anyOf) != 0;
  }

  Seen child(String name) {
    return children.getOrDefault(name, NOTHING);
  }

  /** What was seen further down, at a path such as {@code .tags.element}. */
  public Seen at(String below) {
    if (below.isEmpty()) {
      return this;
    }
    int end = below.indexOf('.', 1) < 0 ? below.length() : below.indexOf('.', 1);
    List<String> names = List.copyOf(children.keySet());
    int found = NameRules.find(names, below.substring(1, end));
    return found < 0 ? NOTHING : child(names.get(found)).at(below.substring(end));
  }

  /** Whether some date or time has no offset from UTC. */
  public boolean lacksOffsets() {
    return has(ZONELESS);
  }

  Seen with(int moreTraits, Map<String, Seen> newChildren) {
    return new Seen(traits | moreTraits, digits, scale, typed, newChildren);
  }

  /** Whether the values are of more than one family, as numbers and words. */
  public boolean isMix() {
    return Integer.bitCount(traits & FAMILIES) > 1;
  }

  /** Whether there is no value at all. */
  public boolean isEmpty() {
    return !has(FAMILIES | NULL_WORD);
  }

  /** Whether some of the values are of the family that this type holds; any are, for a string. */
  public boolean suits(Type type) {
    return !has(FAMILIES) || type.typeId() == Type.TypeID.STRING || has(family(type));
  }

  /** The order of day and month that the values allow, if they allow just one. */
  public @Nullable DateOrder dateOrder() {
    return has(DAY_FIRST) == has(MONTH_FIRST)
        ? null
        : has(DAY_FIRST) ? DateOrder.DMY : DateOrder.MDY;
  }

  /** Whether there are dates that these values alone do not settle. */
  public boolean needsDateOrder() {
    return has(DAY_FIRST | MONTH_FIRST | EITHER_FIRST) && dateOrder() == null;
  }

  /** Whether numbers were taken for text because their commas can be read in two ways. */
  public boolean needsDecimalMark() {
    return has(MARK_IN_DOUBT);
  }

  /**
   * Whether these values make a string column that more values could still turn into another type.
   * A string column takes anything, so nothing would notice.
   */
  public boolean isInconclusive() {
    boolean onlyWords = has(NULL_WORD) && !has(FAMILIES);
    boolean onlyNonFinite = has(NON_FINITE) && !has(FINITE | TEXT);
    return onlyWords
        || onlyNonFinite
        || needsDateOrder()
        || needsDecimalMark()
        || children.values().stream().anyMatch(Seen::isInconclusive);
  }

  /** What this and the other showed together. */
  public Seen and(Seen other) {
    Map<String, Seen> both = children;
    if (!other.children.isEmpty()) {
      both = new LinkedHashMap<>(children);
      for (Map.Entry<String, Seen> child : other.children.entrySet()) {
        both.merge(child.getKey(), child.getValue(), Seen::and);
      }
    }
    int all = traits | other.traits;
    Type common =
        typed == null ? other.typed : other.typed == null ? typed : common(typed, other.typed);
    if (common == null && typed != null) {
      all |= TYPES_DIFFER;
    }
    return new Seen(
        all,
        Math.max(digits, other.digits),
        Math.max(scale, other.scale),
        (all & TYPES_DIFFER) == 0 ? common : null,
        both);
  }

  /** Whether the type holds numbers. */
  public static boolean isNumeric(Type type) {
    return family(type) == NUMBER;
  }

  /** The family that a type holds. */
  static int family(Type type) {
    return switch (type.typeId()) {
      case BOOLEAN -> BOOLEAN;
      case INTEGER, LONG, FLOAT, DOUBLE, DECIMAL -> NUMBER;
      case DATE, TIMESTAMP, TIMESTAMP_NANO -> MOMENT;
      case BINARY, FIXED -> BINARY;
      case STRUCT -> STRUCT;
      case LIST -> LIST;
      case MAP -> MAP;
      default -> TEXT;
    };
  }

  private static @Nullable Type common(Type a, Type b) {
    if (a instanceof Types.DecimalType x && b instanceof Types.DecimalType y) {
      int scale = Math.max(x.scale(), y.scale());
      int precision = scale + Math.max(x.precision() - x.scale(), y.precision() - y.scale());
      return precision <= Inference.MAX_PRECISION ? Types.DecimalType.of(precision, scale) : null;
    }
    if (TypeUtil.isPromotionAllowed(a, b.asPrimitiveType())) {
      return b;
    }
    return TypeUtil.isPromotionAllowed(b, a.asPrimitiveType()) ? a : null;
  }
}
