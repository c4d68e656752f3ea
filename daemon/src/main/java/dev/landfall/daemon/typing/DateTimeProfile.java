package dev.landfall.daemon.typing;

import dev.landfall.daemon.config.FormatConfig;
import dev.landfall.daemon.config.FormatConfig.DateOrder;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** Watches the dates and times in one column. */
final class DateTimeProfile {
  private static final int MAX_DOUBTS = 256;

  private final @Nullable DateOrder configured;
  private final DateTimeParser moment;
  private final ValueTraits common;
  private final Set<List<String>> wordsInDoubt = new HashSet<>();
  private long dayFirst;
  private long monthFirst;
  private boolean everySpelling;

  DateTimeProfile(FormatConfig format, ValueTraits common) {
    this.common = common;
    configured = format.dateOrder();
    moment = new DateTimeParser(format, Set.of());
  }

  /** Takes in the text if it is shaped like a date; a rare spelling only if {@code thorough}. */
  boolean add(byte[] bytes, int start, int end, boolean thorough) {
    everySpelling = thorough;
    boolean good = scan(bytes, start, end, configured);
    boolean impossible = moment.isImpossible();
    if (configured == null && moment.dependsOnOrder()) {
      boolean dmy = scan(bytes, start, end, DateOrder.DMY);
      impossible = moment.isImpossible();
      boolean mdy = scan(bytes, start, end, DateOrder.MDY);
      impossible |= moment.isImpossible();
      good = mdy || (dmy && scan(bytes, start, end, DateOrder.DMY));
      dayFirst += dmy && !mdy ? 1 : 0;
      monthFirst += mdy && !dmy ? 1 : 0;
      common.traits |= dmy && mdy ? ValueSummary.EITHER_FIRST : 0;
    }
    if (!good && !impossible) {
      return false;
    }
    ConversionError doubt = good ? moment.doubt() : null;
    if (doubt != null && doubt.equals(ConversionError.ZONE_IN_DOUBT)) {
      common.traits |= ValueSummary.ZONE_IN_DOUBT;
      common.words++;
      return true;
    }
    if (doubt != null
        && doubt.equals(ConversionError.MONTH_IN_DOUBT)
        && wordsInDoubt.size() < MAX_DOUBTS) {
      wordsInDoubt.add(moment.rewriter().wordsInDoubt());
    }
    common.moments++;
    common.traits |=
        bytes[start + 1] == '.' || bytes[start + 2] == '.' ? ValueSummary.DOTTED_DATE : 0;
    common.traits |=
        end - start <= "2024.10.11".length() && bytes[end - 3] == '.' ? ValueSummary.VERSION : 0;
    common.traits |= ValueSummary.MOMENT | (good ? traits() : 0);
    return true;
  }

  /** The names of months in other languages than English. */
  Set<String> monthNames() {
    return Set.copyOf(moment.rewriter().monthNames());
  }

  /** What only all the values together show. A stray in the other order has no say. */
  long summary() {
    long ordered = dayFirst + monthFirst;
    return (Counts.areStrays(dayFirst, ordered) ? 0 : ValueSummary.DAY_FIRST)
        | (Counts.areStrays(monthFirst, ordered) ? 0 : ValueSummary.MONTH_FIRST)
        | (wordsInDoubt.stream().allMatch(moment.rewriter()::settles)
            ? 0
            : ValueSummary.MONTH_IN_DOUBT);
  }

  private long traits() {
    long fine = moment.nano() % 1000 == 0 ? 0 : ValueSummary.PAST_MICROS;
    return moment.hasOffset()
        ? ValueSummary.ZONED | fine
        : ValueSummary.ZONELESS
            | fine
            | (moment.hasTime() ? ValueSummary.CLOCK : 0)
            | (moment.isMidnight() ? 0 : ValueSummary.PAST_MIDNIGHT);
  }

  private boolean scan(byte[] bytes, int start, int end, @Nullable DateOrder order) {
    return everySpelling
        ? moment.scan(bytes, start, end, order)
        : moment.scanCommon(bytes, start, end, order);
  }
}
