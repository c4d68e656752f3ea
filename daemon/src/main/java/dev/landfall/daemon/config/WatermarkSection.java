package dev.landfall.daemon.config;

import dev.landfall.daemon.config.MergeConfig.Mode;
import dev.landfall.daemon.config.TableConfig.Declared;
import dev.landfall.daemon.config.TableConfig.Late;
import dev.landfall.daemon.config.TableConfig.Watermark;
import java.math.BigDecimal;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import org.apache.iceberg.types.Type;
import org.jspecify.annotations.Nullable;

/** Reads a table's {@code watermark}. */
final class WatermarkSection {
  private WatermarkSection() {}

  static Watermark read(Setting watermark, MergeConfig merge, Map<String, Declared> columns) {
    if (watermark.isText()) {
      throw watermark.expected("a map such as {column: updated_at, late: skip}");
    }
    watermark.allow("column", "overlap", "late", "per");
    watermark.refuseIf(
        merge.mode() == Mode.MIRROR,
        "mode mirror needs every row of an export, and would remove the keys of late ones; remove it, or use mode upsert");
    Setting late = watermark.get("late");
    late.refuseIf(
        !late.isSet(),
        "has no default, since it can drop data; choose skip (count late rows), reject (keep them aside) or load");
    Setting overlap = watermark.get("overlap");
    BigDecimal count =
        overlap.isSet() && Quantities.isNumber(overlap) ? new BigDecimal(overlap.text()) : null;
    Duration span = count == null ? overlap.orNull(Quantities::duration) : null;
    // Zero suits either kind of column, and is the same as none.
    Watermark config =
        new Watermark(
            watermark.get("column").text(),
            span == null || span.isZero() ? null : span,
            count == null || count.signum() == 0 ? null : count,
            late.choice(Late.class),
            ColumnNames.read(watermark.get("per")));
    checkMode(watermark, config, merge);
    checkColumn(watermark, config, ColumnNames.declaredType(columns, config.column()));
    return config;
  }

  private static void checkMode(Setting watermark, Watermark config, MergeConfig merge) {
    boolean drops = config.late() != Late.LOAD;
    boolean overlaps = config.overlap() != null || config.overlapCount() != null;
    watermark
        .get("late")
        .refuseIf(
            drops && merge.mode() == Mode.REPLACE_PARTITIONS,
            "in mode replace-partitions, leaving late rows out would replace a partition with a part of it; use load");
    watermark
        .get("overlap")
        .refuseIf(
            drops && overlaps && !merge.keyed(),
            "needs a key, or rows inside the overlap would load again with each file; add `key`, or remove it");
    MergeSection.requireStored(watermark.get("column"), List.of(config.column()), merge);
    MergeSection.requireStored(watermark.get("per"), config.per(), merge);
  }

  private static void checkColumn(Setting watermark, Watermark config, @Nullable Type declared) {
    watermark
        .get("per")
        .refuseIf(
            ColumnNames.contains(config.per(), config.column()),
            "names the watermark's own column, so no row could be late; name the columns that group rows");
    if (declared == null) {
      return;
    }
    Setting overlap = watermark.get("overlap");
    String because = config.column() + " is declared as " + declared;
    switch (declared.typeId()) {
      case DATE, TIMESTAMP ->
          overlap.refuseIf(
              config.overlapCount() != null, because + ", so give a duration such as 48h");
      case INTEGER, LONG, FLOAT, DOUBLE, DECIMAL ->
          overlap.refuseIf(config.overlap() != null, because + ", so give a plain number");
      case STRING ->
          overlap.refuseIf(
              config.overlap() != null || config.overlapCount() != null,
              because + ", from which nothing can be subtracted; declare a time or a number");
      default ->
          throw watermark.get("column").error(because + "; a watermark needs a time or a sequence");
    }
  }
}
