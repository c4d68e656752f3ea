package dev.landfall.daemon.read;

import static java.nio.charset.StandardCharsets.UTF_16BE;
import static java.nio.charset.StandardCharsets.UTF_16LE;
import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.stream.Collectors.joining;

import java.math.BigDecimal;
import java.text.NumberFormat;
import java.time.LocalDate;
import java.time.LocalDateTime;
import java.time.format.DateTimeFormatter;
import java.time.format.FormatStyle;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Locale;
import java.util.Random;
import java.util.function.Function;
import java.util.stream.Stream;

/** Random columns, and random rows for them as the JDK's formatters of some country write them. */
final class RandomTable {
  /** A file, and the rows that it means, as {@link Lake} shows them. */
  @SuppressWarnings("ArrayRecordComponent")
  record Saved(String text, byte[] bytes, List<String> rows) {}

  private enum Column {
    ID("long"),
    TOWN("string"),
    ZIP("string"),
    QTY("long"),
    FEE("double"),
    DAY("date"),
    SEEN("timestamp"),
    PAID("boolean");

    final String type;

    Column(String type) {
      this.type = type;
    }
  }

  private static final List<Locale> LOCALES =
      Stream.of(
              "en-US en-GB en-IN de-DE de-AT de-CH fr-FR es-ES it-IT pt-BR nl-NL sv-SE da-DK fi-FI pl-PL cs-CZ hu-HU ru-RU tr-TR el-GR ja-JP zh-CN ko-KR ar-EG"
                  .split(" "))
          .map(Locale::forLanguageTag)
          .toList();
  private static final List<String> TOWNS =
      List.of(
          "Malmö",
          "Nîmes",
          "Тверь",
          "東京",
          "St. John's",
          "Bergen, west",
          "a;b",
          "up|down",
          "5\" pipe",
          "two\nlines",
          "Total Recall",
          "NA");

  private final Random random;
  private final List<Column> columns = new ArrayList<>(List.of(Column.values()));
  private Locale locale = Locale.US;
  private String delimiter = ",";
  private String gap = "";
  private String rowEnd = "";
  private boolean quotesAll;

  /** Null until a file has shown amounts; the later ones keep to it. */
  private Locale moneyLocale;

  RandomTable(Random random) {
    this.random = random;
    Collections.shuffle(columns.subList(3, columns.size()), random);
    columns.subList(random.nextInt(4, columns.size() + 1), columns.size()).clear();
    Collections.shuffle(columns.subList(1, columns.size()), random);
  }

  String types() {
    return columns.stream()
        .map(column -> column.name().toLowerCase(Locale.ROOT) + " " + column.type)
        .collect(joining(", "));
  }

  Saved save() {
    locale = pick(LOCALES);
    delimiter = pick(List.of(",", ",", ";", ";", "\t", "|", "~"));
    quotesAll = oneIn(4);
    gap = oneIn(6) ? " " : "";
    rowEnd = oneIn(8) ? delimiter : "";
    List<Function<Object, String>> formats = columns.stream().map(this::format).toList();
    List<List<Object>> rows = new ArrayList<>();
    for (int row = 0, count = random.nextInt(6, 40); row < count; row++) {
      int number = row;
      rows.add(columns.stream().map(column -> value(column, number)).toList());
    }

    List<String> lines = new ArrayList<>(preamble());
    Function<String, String> naming =
        oneIn(2) ? name -> name : name -> name.toLowerCase(Locale.ROOT);
    lines.add(line(columns.stream().map(Column::name).map(naming).toList()));
    if (columns.contains(Column.QTY) && oneIn(6)) {
      lines.add(
          line(
              columns.stream()
                  .map(column -> column == Column.QTY ? "pcs" : column == Column.FEE ? "EUR" : "")
                  .toList()));
    }
    String nothing = pick(List.of("", "", "NA", "NULL", "\\N", "#N/A", "None", "-"));
    for (List<Object> row : rows) {
      List<String> cells = new ArrayList<>();
      for (int i = 0; i < row.size(); i++) {
        cells.add(row.get(i) == null ? nothing : formats.get(i).apply(row.get(i)));
      }
      lines.add(line(cells));
      if (oneIn(40)) {
        lines.add(oneIn(2) ? "" : delimiter.repeat(columns.size() - 1));
      }
    }
    if ((columns.contains(Column.QTY) || columns.contains(Column.FEE)) && oneIn(3)) {
      lines.add(line(totals(rows, formats)));
    }
    if (oneIn(6)) {
      lines.addAll(
          List.of(
              "", pick(List.of("Page 1 of 1", "Ende der Liste", "(" + rows.size() + " rows)"))));
    }
    String lineEnd = pick(List.of("\n", "\r\n", "\r"));
    String text = String.join(lineEnd, lines) + (oneIn(4) ? "" : lineEnd);
    byte[] bytes =
        oneIn(3)
            ? ("\ufeff" + text).getBytes(pick(List.of(UTF_8, UTF_16LE, UTF_16BE)))
            : text.getBytes(UTF_8);
    return new Saved(
        String.join("\n", lines), bytes, rows.stream().map(RandomTable::shown).toList());
  }

  private List<String> preamble() {
    return switch (random.nextInt(8)) {
      case 0 -> List.of("sep=" + delimiter);
      case 1 -> List.of("Fees by town", "");
      case 2 -> List.of("Fees by town" + delimiter.repeat(columns.size() - 1));
      default -> List.of();
    };
  }

  /** The first row leaves no doubt about the decimal mark, the order of dates or the codes. */
  private Object value(Column column, int row) {
    if (row > 0 && column.compareTo(Column.ZIP) > 0 && oneIn(8)) {
      return null;
    }
    LocalDate day =
        LocalDate.of(
            random.nextInt(1970, 2040),
            random.nextInt(1, 13),
            random.nextInt(row == 0 ? 13 : 1, 29));
    return switch (column) {
      case ID -> 101L + row;
      case TOWN -> row == 0 ? TOWNS.get(0) : pick(TOWNS);
      case ZIP -> String.format(Locale.ROOT, "%05d", random.nextInt(row == 0 ? 10_000 : 100_000));
      case QTY -> row == 0 ? 2_345_678L : row == 1 ? 7L : random.nextLong(-2000, 90_000);
      case FEE -> BigDecimal.valueOf(row == 0 ? 123_457 : random.nextLong(-50_000, 900_000_000), 2);
      case DAY -> day;
      case SEEN -> day.atTime(random.nextInt(24), random.nextInt(60), random.nextInt(60));
      case PAID -> random.nextBoolean();
    };
  }

  private Function<Object, String> format(Column column) {
    FormatStyle style = pick(List.of(FormatStyle.MEDIUM, FormatStyle.LONG, FormatStyle.FULL));
    return switch (column) {
      case QTY -> oneIn(2) ? NumberFormat.getIntegerInstance(locale)::format : String::valueOf;
      case FEE -> fees()::format;
      case DAY -> {
        DateTimeFormatter format =
            oneIn(3)
                ? DateTimeFormatter.ISO_DATE
                : DateTimeFormatter.ofLocalizedDate(style).withLocale(locale);
        yield day -> format.format((LocalDate) day);
      }
      case SEEN -> {
        DateTimeFormatter format =
            oneIn(3)
                ? DateTimeFormatter.ISO_DATE_TIME
                : DateTimeFormatter.ofLocalizedDateTime(style, FormatStyle.MEDIUM)
                    .withLocale(locale);
        yield time -> format.format((LocalDateTime) time);
      }
      case PAID -> oneIn(2) ? String::valueOf : paid -> paid.toString().toUpperCase(Locale.ROOT);
      default -> String::valueOf;
    };
  }

  private NumberFormat fees() {
    NumberFormat format = NumberFormat.getNumberInstance(locale);
    if (oneIn(3) && (moneyLocale == null || moneyLocale.equals(locale))) {
      moneyLocale = locale;
      format = NumberFormat.getCurrencyInstance(locale);
    }
    format.setGroupingUsed(!oneIn(3));
    format.setMinimumFractionDigits(2);
    return format;
  }

  private List<String> totals(List<List<Object>> rows, List<Function<Object, String>> formats) {
    List<String> cells = new ArrayList<>(Collections.nCopies(columns.size(), ""));
    cells.set(0, pick(List.of("Total", "Insgesamt", "Итого", "合計", "All towns")));
    for (Column column : List.of(Column.QTY, Column.FEE)) {
      int position = columns.indexOf(column);
      if (position >= 0) {
        BigDecimal sum =
            rows.stream()
                .map(row -> row.get(position))
                .map(value -> new BigDecimal(value == null ? "0" : value.toString()))
                .reduce(BigDecimal.ZERO, BigDecimal::add);
        cells.set(position, formats.get(position).apply(sum));
      }
    }
    return cells;
  }

  private String line(List<String> cells) {
    return cells.stream().map(this::field).collect(joining(delimiter + gap)) + rowEnd;
  }

  private String field(String text) {
    boolean quoted =
        !text.isEmpty()
            && (quotesAll
                || text.contains(delimiter)
                || text.contains("\"")
                || text.contains("\n"));
    return quoted ? '"' + text.replace("\"", "\"\"") + '"' : text;
  }

  private static String shown(List<Object> row) {
    return row.stream()
        .map(
            value ->
                String.valueOf(
                    value instanceof BigDecimal fee ? (Object) fee.doubleValue() : value))
        .collect(joining("|"));
  }

  private boolean oneIn(int times) {
    return random.nextInt(times) == 0;
  }

  private <T> T pick(List<T> choices) {
    return choices.get(random.nextInt(choices.size()));
  }
}
