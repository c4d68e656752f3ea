package dev.landfall.daemon.read;

import static java.util.Objects.requireNonNull;

import dev.landfall.daemon.cdc.OperationColumn;
import dev.landfall.daemon.config.MergeConfig;
import dev.landfall.daemon.config.TableConfig;
import dev.landfall.daemon.format.BadFileException;
import dev.landfall.daemon.typing.NameRules;
import dev.landfall.daemon.typing.Seen;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import org.apache.iceberg.types.Type;
import org.jspecify.annotations.Nullable;

/** The types with which one file's rows meet the transform, and the evidence behind them. */
record TransformInput(Shape shape, Evidence evidence) {
  private static final Pattern UNKNOWN_COLUMN =
      Pattern.compile("(?:Referenced column|column named|Column) \"([^\"]+)\"");

  /**
   * The settings under which the input is typed. Every column joins, and the key stands for all
   * that is read of a delete.
   */
  static TableConfig settings(TableConfig config, @Nullable OperationColumn operation) {
    MergeConfig merge = config.merge();
    List<String> read = new ArrayList<>(merge.key());
    read.addAll(merge.sequenceBy());
    if (operation != null) {
      read.add(operation.name());
    }
    MergeConfig input =
        new MergeConfig(
            merge.mode(),
            read,
            List.of(),
            false,
            merge.cdc(),
            merge.cdcColumn(),
            false,
            merge.partialUpdates(),
            null,
            false);
    return new TableConfig(
        config.name(),
        config.source(),
        config.format(),
        config.rename(),
        config.columns(),
        TableConfig.NewColumns.ADD,
        config.quality(),
        input,
        null,
        config.storage(),
        config.batch(),
        config.fingerprint());
  }

  /**
   * Declared types come first, then the file's values. Where those say little, the table's column
   * of that name lends its type, unless the transform then does not fit.
   */
  static TransformInput choose(
      TableConfig settings, RowRules rules, Shape table, Evidence evidence) {
    Map<String, Type> stored = new LinkedHashMap<>();
    table.fields().stream()
        .filter(field -> !table.pending().isNew(field) && !table.untyped().contains(field.name()))
        .forEach(field -> stored.put(field.name(), field.type()));
    Map<String, Type> known = new LinkedHashMap<>(stored);
    table.fields().forEach(field -> known.putIfAbsent(field.name(), field.type()));
    settings
        .columns()
        .forEach((name, declared) -> known.put(Names.normalize(name), declared.type()));
    BadFileException first = null;
    for (Map<String, Type> lent : List.of(stored, Map.<String, Type>of())) {
      Shape base =
          new Shape(
              borrowed(settings, lent, evidence),
              table.untyped().stream()
                  .filter(path -> path.contains("."))
                  .collect(Collectors.toSet()),
              table.dateOrders());
      Shape inferred = new Growth(settings, base, path -> false).with(evidence.ofTransformInput());
      for (Type blank : RowRules.BLANK_TYPES) {
        List<Shape.Field> fields = inFileOrder(RowRules.withBlanksAs(inferred, blank), evidence);
        Shape shape =
            new Shape(fields, inferred.untyped(), inferred.dateOrders(), inferred.pending());
        BadFileException refusal = rules.transformRefusal(shape);
        while (refusal != null && addMissing(refusal, fields, known)) {
          refusal = rules.transformRefusal(shape);
        }
        if (refusal == null) {
          return new TransformInput(shape, evidence);
        }
        first = first == null ? refusal : first;
      }
    }
    throw new BadFileException(
        requireNonNull(first).getMessage()
            + " The types of the file's columns can be declared under `columns`.",
        first);
  }

  private static List<Shape.Field> borrowed(
      TableConfig settings, Map<String, Type> lent, Evidence evidence) {
    List<String> names = List.copyOf(lent.keySet());
    List<String> declared = List.copyOf(settings.columns().keySet());
    List<Shape.Field> fields = new ArrayList<>();
    for (Evidence.Column column : evidence.columns) {
      int position =
          Names.find(declared, column.name()) < 0 ? Names.find(names, column.name()) : -1;
      Type type = position < 0 ? null : lent.get(names.get(position));
      if (type != null && borrows(column.seen(), type)) {
        fields.add(new Shape.Field(column.name(), type, false, Shape.Origin.INFERRED));
      }
    }
    return fields;
  }

  /** Clean numbers and times keep their own type: the table's may be what the transform made. */
  private static boolean borrows(Seen seen, Type type) {
    return seen.suits(type)
        && (type.typeId() == Type.TypeID.STRING
            || type.isNestedType()
            || seen.isEmpty()
            || seen.isMix()
            || seen.isInconclusive());
  }

  private static List<Shape.Field> inFileOrder(Shape shape, Evidence evidence) {
    List<Shape.Field> fields = new ArrayList<>();
    for (int position : NameRules.match(shape.names(), evidence.names())) {
      fields.add(shape.fields().get(position));
    }
    return fields;
  }

  /**
   * A column that the SQL names and the file lacks is null, if the table or {@code columns} has it.
   */
  private static boolean addMissing(
      BadFileException refusal, List<Shape.Field> fields, Map<String, Type> known) {
    Matcher unknown = UNKNOWN_COLUMN.matcher(requireNonNull(refusal.getMessage()));
    String name = unknown.find() ? unknown.group(1).toLowerCase(Locale.ROOT) : "";
    Type type = known.get(name);
    if (type == null || fields.stream().anyMatch(field -> field.name().equals(name))) {
      return false;
    }
    return fields.add(new Shape.Field(name, type, false, Shape.Origin.FIXED));
  }
}
