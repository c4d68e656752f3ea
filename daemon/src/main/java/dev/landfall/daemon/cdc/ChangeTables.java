package dev.landfall.daemon.cdc;

import dev.landfall.catalog.merge.LogPosition;
import dev.landfall.catalog.merge.LogPosition.Kind;
import dev.landfall.daemon.typing.JsonNodes;
import dev.landfall.daemon.typing.Node;
import java.math.BigInteger;
import java.nio.ByteBuffer;
import java.time.DateTimeException;
import java.time.LocalDateTime;
import java.time.OffsetDateTime;
import java.time.ZoneOffset;
import java.time.format.DateTimeFormatter;
import java.time.temporal.TemporalAccessor;
import java.util.HexFormat;
import java.util.Locale;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/**
 * The positions in Delta's change data feed and SQL Server's change tables. Their rows come in no
 * order, and within a commit a key's old row goes before its new one.
 */
public final class ChangeTables {
  static final String DELTA = "_change_type";
  static final String SQL_SERVER = "__$operation";

  private ChangeTables() {}

  static boolean isMarker(String column) {
    return column.equalsIgnoreCase(DELTA) || column.equalsIgnoreCase(SQL_SERVER);
  }

  /** Null for a row, given by the names of its columns, that does not say. */
  public static @Nullable LogPosition position(Kind kind, Function<String, Node> row) {
    String side = kind == Kind.DELETE ? "0" : "1";
    BigInteger version = LogPositions.number(row.apply("_commit_version"));
    if (version != null) {
      return new LogPosition(
          kind,
          LogPosition.Style.COMMITS,
          "",
          0,
          millis(row.apply("_commit_timestamp")),
          version,
          LogPosition.UNKNOWN,
          side);
    }
    long millis = millis(row.apply("_commit_timestamp"));
    if (millis > 0) {
      // Delta's commits also have times that rise.
      return new LogPosition(
          kind,
          LogPosition.Style.COMMITS,
          "time",
          0,
          millis,
          BigInteger.valueOf(millis),
          LogPosition.UNKNOWN,
          side);
    }
    String commit = hex(row.apply("__$start_lsn"));
    return commit.isEmpty()
        ? null
        : LogPosition.of(
            kind,
            new BigInteger(commit, 16),
            LogPositions.sortable(row.apply("__$command_id")) + hex(row.apply("__$seqval")) + side);
  }

  private static String hex(Node lsn) {
    if (lsn instanceof Node.Typed typed
        && (typed.value() instanceof ByteBuffer || typed.value() instanceof byte[])) {
      return HexFormat.of().formatHex(ConnectSchema.bytes(typed));
    }
    String text = lsn instanceof Node.Blank ? "" : JsonNodes.text(lsn).toLowerCase(Locale.ROOT);
    String digits = text.replaceFirst("^0x", "").replace(":", "");
    return digits.matches("\\p{XDigit}{1,20}") ? "0".repeat(20 - digits.length()) + digits : "";
  }

  private static long millis(Node time) {
    if (time instanceof Node.Blank) {
      return 0;
    }
    try {
      TemporalAccessor parsed =
          DateTimeFormatter.ISO_DATE_TIME.parseBest(
              JsonNodes.text(time).replace(' ', 'T'), OffsetDateTime::from, LocalDateTime::from);
      return (parsed instanceof LocalDateTime local
              ? local.atOffset(ZoneOffset.UTC)
              : (OffsetDateTime) parsed)
          .toInstant()
          .toEpochMilli();
    } catch (DateTimeException | ArithmeticException e) {
      return 0;
    }
  }
}
