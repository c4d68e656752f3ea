package dev.landfall.daemon.typing;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;

import dev.landfall.catalog.rows.LongColumn;
import dev.landfall.daemon.config.FormatConfig;
import dev.landfall.daemon.config.FormatConfig.DateOrder;
import dev.landfall.daemon.format.BadFileException;
import dev.landfall.daemon.format.Cells;
import dev.landfall.daemon.format.Limits;
import java.util.BitSet;
import java.util.EnumMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.atomic.AtomicInteger;
import org.apache.iceberg.types.Type;
import org.apache.iceberg.types.Types;
import org.jspecify.annotations.Nullable;

/** Watches the values at one path of one file, and sums them up as {@link Seen}. */
public final class Profile {
  private final FormatConfig format;
  private final AtomicInteger fieldsInFile;
  private final Numeral number = new Numeral();
  private final Moment moment;
  private final Tally common = new Tally();
  private final NearMisses nearMisses = new NearMisses();

  /** Values whose reading depends on the decimal mark, which only the whole file settles. */
  private final Map<Mark, Tally> byMark = new EnumMap<>(Mark.class);

  private final Map<String, Profile> children = new LinkedHashMap<>();
  private long pointVotes;
  private long commaVotes;
  private boolean dotsInDoubt;
  private Seen declared = Seen.NOTHING;
  private @Nullable Type lastDeclared;

  /** The counter is shared by a file's profiles, and bounds their number. */
  public Profile(FormatConfig format, AtomicInteger fieldsInFile) {
    if (fieldsInFile.incrementAndGet() > 2 * Limits.COLUMNS) {
      throw new BadFileException(
          "it has far more than "
              + Limits.COLUMNS
              + " columns and nested fields; if an object's keys are data, declare it under `columns` as a map or a string");
    }
    this.format = format;
    this.fieldsInFile = fieldsInFile;
    moment = new Moment(format.dateOrder());
  }

  /** Takes in these rows of a batch. */
  public void add(Values values, BitSet rows) {
    if (values instanceof Values.Typed typed) {
      declare(typed.column().type());
      if (Numeral.isWhole(typed.column().type())) {
        wholes((LongColumn) typed.column(), rows);
        return;
      }
    } else if (values instanceof Values.Nodes nodes && nodes.type() != null) {
      declare(nodes.type());
    }
    for (int row = rows.nextSetBit(0); row >= 0; row = rows.nextSetBit(row + 1)) {
      if (values.isBlank(row)) {
        continue;
      }
      if (values instanceof Values.Text text && text.cells().kind(row) != Cells.NESTED) {
        Cells cells = text.cells();
        common.traits |= Seen.SPELT;
        scalar(cells.kind(row), cells.buffer(), cells.start(row), cells.end(row));
      } else {
        add(values.node(row));
        if (values instanceof Values.Typed typed && isSettled(typed.column().type())) {
          return;
        }
      }
    }
  }

  /** The decimal mark that this column's own values show, or null. */
  public @Nullable Mark mark() {
    return pointVotes + commaVotes == 0 ? null : commaVotes > pointVotes ? Mark.COMMA : Mark.POINT;
  }

  /** Why values that look like numbers or dates make a string column; null if they do not. */
  public @Nullable String whyText(Mark mark) {
    return nearMisses.reason(seen(mark));
  }

  /** Whether some values need a decimal point and others a decimal comma. */
  public boolean showsBothMarks() {
    return pointVotes > 0 && commaVotes > 0;
  }

  /** Whether a value such as {@code 1.234} would be another number with a decimal comma. */
  public boolean hasDotsInDoubt() {
    return dotsInDoubt;
  }

  /** Whether some of the cells are like {@code 1.234}, and none like {@code 1.5}. */
  public static boolean hasOnlyDotsInDoubt(Cells cells, int size) {
    Numeral number = new Numeral();
    boolean any = false;
    for (int row = 0; row < size; row++) {
      if (cells.kind(row) == Cells.TEXT
          && hasMark(cells.buffer(), cells.start(row), cells.end(row))) {
        if (!number.scan(cells.buffer(), cells.start(row), cells.end(row), Mark.COMMA)) {
          return false;
        }
        any = true;
      }
    }
    return any;
  }

  public Seen seen(Mark mark) {
    Map<String, Seen> below = new LinkedHashMap<>();
    children.forEach((name, child) -> below.put(name, child.seen(Mark.PLAIN)));
    Seen seen = common.seen().with(0, below.isEmpty() ? Map.of() : below).and(declared);
    Tally marked = byMark.get(mark);
    return marked == null ? seen : seen.and(marked.seen());
  }

  /**
   * A number between two that were seen adds nothing, unless floating point would lose a digit of
   * it.
   */
  private void wholes(LongColumn column, BitSet rows) {
    long least = Long.MAX_VALUE;
    long greatest = Long.MIN_VALUE;
    for (int row = rows.nextSetBit(0); row >= 0; row = rows.nextSetBit(row + 1)) {
      long value = column.getLong(row);
      boolean notFloat = (common.traits & Seen.NOT_FLOAT) == 0 && (long) (float) value != value;
      boolean notDouble = (common.traits & Seen.NOT_DOUBLE) == 0 && (long) (double) value != value;
      if (!column.isNull(row) && (value < least || value > greatest || notFloat || notDouble)) {
        least = Math.min(least, value);
        greatest = Math.max(greatest, value);
        add(Node.of(column.type(), column.get(row)));
      }
    }
  }

  /** Whether more values of this type would add nothing. */
  private boolean isSettled(Type type) {
    return switch (Seen.family(type)) {
      case Seen.BOOLEAN, Seen.BINARY, Seen.TEXT -> true;
      case Seen.MOMENT ->
          type.typeId() == Type.TypeID.DATE
              || (common.traits & (Seen.ZONED | Seen.PAST_MIDNIGHT)) != 0;
      default -> false;
    };
  }

  private void declare(Type type) {
    if (type.equals(lastDeclared)) {
      return;
    }
    lastDeclared = type;
    if (type.isNestedType()) {
      common.traits |= Seen.family(type);
      List<Types.NestedField> fields = type.asNestedType().fields();
      List<String> names =
          NameRules.distinct(fields.stream().map(Types.NestedField::name).toList());
      for (int i = 0; i < fields.size(); i++) {
        child(names.get(i)).declare(fields.get(i).type());
      }
    } else if (type.typeId() != Type.TypeID.STRING) {
      // Writers give the type string to columns of which they know nothing, so its values decide.
      declared = declared.and(new Seen(0, 0, 0, inMicros(type), Map.of()));
    }
  }

  private static Type inMicros(Type type) {
    if (type instanceof Types.TimestampNanoType nanos) {
      return nanos.shouldAdjustToUTC()
          ? Types.TimestampType.withZone()
          : Types.TimestampType.withoutZone();
    }
    return type;
  }

  private void add(Node node) {
    if (node instanceof Node.Scalar scalar) {
      common.traits |= Seen.SPELT;
      scalar(scalar);
    } else if (node instanceof Node.Typed typed) {
      typed(typed);
    } else if (node instanceof Node.Struct struct) {
      common.traits |= Seen.STRUCT;
      List<String> names = NameRules.distinct(struct.names());
      for (int i = 0; i < names.size(); i++) {
        child(names.get(i)).add(struct.values().get(i));
      }
    } else if (node instanceof Node.Items items) {
      common.traits |= Seen.LIST;
      items.values().forEach(child(Seen.ELEMENT)::add);
    } else if (node instanceof Node.Pairs pairs) {
      common.traits |= Seen.MAP;
      pairs.keys().forEach(child(Seen.KEY)::add);
      pairs.values().forEach(child(Seen.VALUE)::add);
    }
  }

  private void typed(Node.Typed typed) {
    declare(typed.type());
    int family = Seen.family(typed.type());
    common.traits |= family;
    if (typed.type().typeId() == Type.TypeID.STRING) {
      common.traits |= Seen.SPELT;
    } else if (family == Seen.NUMBER || family == Seen.MOMENT) {
      scalar(requireNonNull(typed.spelt()));
    }
  }

  private Profile child(String name) {
    return children.computeIfAbsent(name, unused -> new Profile(format, fieldsInFile));
  }

  private void scalar(Node.Scalar scalar) {
    byte[] bytes = scalar.text().getBytes(UTF_8);
    scalar(scalar.kind(), bytes, 0, bytes.length);
  }

  private void scalar(byte kind, byte[] bytes, int start, int end) {
    boolean text = kind == Cells.TEXT;
    boolean inferred = text ? format.inferTypes() : kind != Cells.STRING;
    int numeric = inferred ? Seen.NUMBER : Seen.TEXT;
    if (Words.isNull(bytes, start, end)) {
      common.traits |= Seen.NULL_WORD | (text && !inferred ? Seen.TEXT : 0);
    } else if (number(text, numeric, bytes, start, end)) {
      nearMisses.addValue();
    } else if (moment(bytes, start, end)) {
      nearMisses.addValue();
      common.traits |= text && !inferred ? Seen.TEXT : Seen.MOMENT;
    } else if (inferred
        && (Words.is(bytes, start, end, "true") || Words.is(bytes, start, end, "false"))) {
      common.traits |= Seen.BOOLEAN;
    } else if (Words.nonFinite(bytes, start, end) == 0) {
      common.traits |= Seen.TEXT;
      nearMisses.addWord(bytes, start, end);
    } else {
      common.traits |= numeric | Seen.NON_FINITE;
    }
  }

  private boolean number(boolean local, int family, byte[] bytes, int start, int end) {
    if (bytes[start] > '9') {
      return false;
    }
    if (local && hasMark(bytes, start, end)) {
      return markedNumber(family, bytes, start, end);
    }
    if (!number.scan(bytes, start, end, Mark.PLAIN)) {
      return false;
    }
    common.add(number, family);
    return true;
  }

  private static boolean hasMark(byte[] bytes, int start, int end) {
    for (int i = start; i < end; i++) {
      if (bytes[i] == '.' || bytes[i] == ',') {
        return true;
      }
    }
    return false;
  }

  private boolean markedNumber(int family, byte[] bytes, int start, int end) {
    boolean point = tally(Mark.POINT, family, bytes, start, end);
    boolean plain = point && number.groups() == 0;
    if (plain) {
      tally(Mark.PLAIN).add(number, family);
    }
    boolean comma = tally(Mark.COMMA, family, bytes, start, end);
    if (!point && !comma) {
      return false;
    }
    // Four dotted groups are as likely a network address.
    boolean address = comma && number.groups() == 3 && !number.isPointed();
    tally(Mark.POINT).traits |= point ? 0 : Seen.TEXT;
    tally(Mark.COMMA).traits |= comma ? 0 : Seen.TEXT;
    tally(Mark.PLAIN).traits |= plain ? 0 : Seen.TEXT | Seen.MARK_IN_DOUBT;
    pointVotes += comma ? 0 : 1;
    commaVotes += point || address ? 0 : 1;
    dotsInDoubt |= plain && comma;
    return true;
  }

  private boolean tally(Mark mark, int family, byte[] bytes, int start, int end) {
    boolean good = number.scan(bytes, start, end, mark);
    if (good) {
      tally(mark).add(number, family);
    }
    return good;
  }

  private Tally tally(Mark mark) {
    return byMark.computeIfAbsent(mark, unused -> new Tally());
  }

  private boolean moment(byte[] bytes, int start, int end) {
    DateOrder configured = format.dateOrder();
    boolean good = moment.scan(bytes, start, end, configured);
    if (configured == null && moment.dependsOnOrder()) {
      boolean dayFirst = moment.scan(bytes, start, end, DateOrder.DMY);
      boolean monthFirst = moment.scan(bytes, start, end, DateOrder.MDY);
      good = monthFirst || (dayFirst && moment.scan(bytes, start, end, DateOrder.DMY));
      common.traits |=
          !good
              ? 0
              : !dayFirst ? Seen.MONTH_FIRST : monthFirst ? Seen.EITHER_FIRST : Seen.DAY_FIRST;
    }
    if (good && moment.hasOffset()) {
      common.traits |= Seen.ZONED;
    } else if (good) {
      common.traits |=
          Seen.ZONELESS
              | (moment.hasTime() ? Seen.CLOCK : 0)
              | (moment.isMidnight() ? 0 : Seen.PAST_MIDNIGHT);
    }
    return good;
  }
}
