package dev.landfall.daemon.read;

import static java.util.Objects.requireNonNull;

import dev.landfall.daemon.config.TableConfig;
import dev.landfall.daemon.format.RawReader;
import dev.landfall.daemon.typing.Mark;
import dev.landfall.daemon.typing.Profile;
import dev.landfall.daemon.typing.Seen;
import java.util.ArrayList;
import java.util.BitSet;
import java.util.Comparator;
import java.util.EnumSet;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.concurrent.atomic.AtomicInteger;
import org.apache.iceberg.types.Type;
import org.apache.iceberg.types.Types;
import org.jspecify.annotations.Nullable;

/** Reads a file, or its head, for what its values show, and settles its decimal marks. */
final class Survey {
  /** Enough for most types to show, and little beside a file for which a second pass hurts. */
  private static final int SAMPLE_ROWS = 8192;

  private final TableConfig config;
  private final Shape shape;
  private final Map<String, Profile> profiles = new LinkedHashMap<>();
  private final Map<String, Profile> ofDeletes = new LinkedHashMap<>();
  private final boolean forTransform;
  private final Set<String> own = new HashSet<>();
  private final AtomicInteger fields = new AtomicInteger();
  private boolean substantial;
  private long rows;

  /**
   * With {@code forTransform}, deletes count for columns that have no other value: any may make the
   * key.
   */
  Survey(TableConfig config, Shape shape, boolean forTransform) {
    this.forTransform = forTransform;
    this.config = config;
    this.shape = shape;
  }

  /**
   * The evidence of the whole file; of its head if {@code sample} allows and that is conclusive.
   */
  Evidence of(Frames frames, boolean sample, @Nullable TransformInput input) {
    boolean mayStop = sample;
    for (Frame frame = frames.next(); frame != null; frame = frames.next()) {
      if (mayStop && rows >= SAMPLE_ROWS) {
        Evidence head = evidence(false, frames.facts(), input);
        if (substantial
            && head.columns.stream().noneMatch(column -> column.seen().isInconclusive())) {
          return head;
        }
        mayStop = false;
      }
      add(frame, frames.facts().tabular());
      rows += frame.size;
    }
    return evidence(true, frames.facts(), input);
  }

  /** How many rows have been read. */
  long rows() {
    return rows;
  }

  private void add(Frame frame, boolean tabular) {
    BitSet writes = frame.writes();
    BitSet sound = frame.sound();
    BitSet deletes = frame.sound();
    deletes.andNot(writes);
    BitSet merging = Fitting.mergingColumns(config.merge(), frame.names);
    substantial |= !writes.isEmpty() || (tabular && frame.names.size() > frame.fromPath.size());
    for (int i = 0; i < frame.names.size(); i++) {
      String name = frame.names.get(i);
      if (!frame.fromPath.contains(name)) {
        own.add(name);
      }
      profile(profiles, name).add(frame.columns.get(i), merging.get(i) ? sound : writes);
      if (forTransform && !deletes.isEmpty()) {
        profile(ofDeletes, name).add(frame.columns.get(i), deletes);
      }
    }
  }

  private Profile profile(Map<String, Profile> all, String name) {
    return all.computeIfAbsent(name, unused -> new Profile(config.format(), fields));
  }

  private Evidence evidence(boolean whole, RawReader.Facts facts, @Nullable TransformInput input) {
    ofDeletes.forEach(
        (name, profile) ->
            profiles.merge(
                name,
                profile,
                (written, deleted) -> written.seen(Mark.PLAIN).isEmpty() ? deleted : written));
    Mark configured = Fitting.configuredMark(config.format());
    Mark ofFile = markOfFile();
    List<Evidence.Column> columns = new ArrayList<>();
    List<String> notices = new ArrayList<>();
    profiles.forEach(
        (name, profile) -> {
          boolean fromPath = !own.contains(name);
          Mark mark =
              configured != Mark.PLAIN
                  ? configured
                  : Objects.requireNonNullElse(profile.mark(), fromPath ? Mark.PLAIN : ofFile);
          Seen seen = profile.seen(mark);
          if (configured == Mark.PLAIN
              && profile.hasDotsInDoubt()
              && (storedType(name) != null || !seen.isMix())
              && !isText(name)
              && isGuess(mark, profile, facts.delimiter())) {
            notices.add(dotsInDoubt(name, mark));
          }
          String whyText =
              !forTransform && config.format().inferTypes() && storedType(name) == null
                  ? profile.whyText(mark)
                  : null;
          if (whyText != null) {
            notices.add(
                "column "
                    + name
                    + " stays text, since "
                    + whyText
                    + "; to have another type, declare it under `columns` and run `reload --all`");
          }
          columns.add(new Evidence.Column(name, seen, mark, fromPath));
        });
    columns.sort(Comparator.comparing(Evidence.Column::fromPath));
    return new Evidence(List.copyOf(columns), whole, substantial, List.copyOf(notices), input);
  }

  /**
   * Whether the reading of {@code 1.234} goes against some sign: semicolons hint at a decimal
   * comma, and between commas a {@code "1,2"} of another column may be a list.
   */
  private static boolean isGuess(Mark mark, Profile profile, @Nullable String delimiter) {
    return profile.showsBothMarks()
        || (mark == Mark.PLAIN && ";".equals(delimiter))
        || (mark == Mark.COMMA && profile.mark() == null && ",".equals(delimiter));
  }

  private static String dotsInDoubt(String column, Mark mark) {
    return "column "
        + column
        + " has numbers such as 1.234, which were read "
        + (mark == Mark.COMMA
            ? "as 1234; set `format.decimal-mark` if the point is a decimal point"
            : "with a decimal point; set `format.decimal-mark` if the point groups thousands");
  }

  /** The mark on which the file's numeric columns agree, for those that do not show their own. */
  private Mark markOfFile() {
    Set<Mark> shown = EnumSet.noneOf(Mark.class);
    profiles.forEach(
        (name, profile) -> {
          Mark mark = profile.mark();
          if (mark != null
              && own.contains(name)
              && !isText(name)
              && (storedType(name) != null || !profile.seen(mark).isMix())) {
            shown.add(mark);
          }
        });
    return shown.size() == 1 ? shown.iterator().next() : Mark.PLAIN;
  }

  private boolean isText(String name) {
    return Types.StringType.get().equals(storedType(name));
  }

  /** The column's type, if it is declared or was committed with values. */
  private @Nullable Type storedType(String name) {
    int position = Names.find(shape.names(), name);
    Shape.Field field = position < 0 ? null : shape.fields().get(position);
    if (field != null && !shape.pending().isNew(field) && !shape.untyped().contains(field.name())) {
      return field.type();
    }
    List<String> declared = List.copyOf(config.columns().keySet());
    position = Names.find(declared, name);
    return position < 0
        ? null
        : requireNonNull(config.columns().get(declared.get(position))).type();
  }
}
