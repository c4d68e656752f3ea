package dev.landfall.daemon.typing;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import dev.landfall.catalog.rows.Column;
import dev.landfall.daemon.config.DatePattern;
import dev.landfall.daemon.config.FormatConfig;
import dev.landfall.daemon.config.FormatConfig.DateOrder;
import dev.landfall.daemon.format.Cells;
import dev.landfall.daemon.typing.ParseOptions.Latitude;
import java.io.IOException;
import java.math.BigDecimal;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.LocalDate;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.BitSet;
import java.util.List;
import java.util.Locale;
import java.util.Set;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.stream.Stream;
import org.apache.iceberg.types.Type;
import org.apache.iceberg.types.Types;

/**
 * The parsers of values, as {@code .ci/fuzz} runs them under Jazzer. An input is one cell. No type
 * crashes on it, the type that is inferred from it takes it, and where the JDK reads it too, both
 * agree.
 */
public enum ValueFuzzTarget {
  NUMBER(
      "int long float double decimal(9,2) decimal(38,6) boolean",
      "-12|1.5e-7|1,234.5|1.234,5|1 234 567,89|12,34,567.5|($1,234.50)|19.99-|12,- €|7.5 %|CHF 1’234.50|3,50 zł|١٬٢٣٤٫٥|９００円|73000000000000000001|WAHR"),
  DATE(
      "date time timestamp timestamptz timestamp_ns",
      "2024-03-25|2024-03-25T10:15:30.5+01:00[Europe/Paris]|3/25/24 1:05 PM|25.03.2024 24:00|25MAR2024:10:15:30|25-MAR-24 10.15.30.000 AM UTC|Mon Mar 25 11:15:30 CET 2024|20240325T101530Z|Montag, 25. März 2024 um 10h15|2024年3月25日 下午3時15分|March 25th, 2024");

  private static final List<DatePattern> PATTERNS =
      Stream.of("yyDDD", "d MMM yyyy HH:mm[:ss] VV", "epoch-days", "epoch-nanos")
          .map(DatePattern::new)
          .toList();

  private static ValueFuzzTarget chosen = NUMBER;

  private final String types;
  private final String seeds;

  ValueFuzzTarget(String types, String seeds) {
    this.types = types;
    this.seeds = seeds;
  }

  /**
   * Takes the target, a scratch folder, and the folder of the corpus, to which it adds the seeds.
   */
  public static void fuzzerInitialize(String[] arguments) throws IOException {
    chosen = valueOf(arguments[0].toUpperCase(Locale.ROOT));
    for (byte[] seed : chosen.seeds()) {
      Files.write(Path.of(arguments[2], "seed-" + Arrays.hashCode(seed)), seed);
    }
  }

  public static void fuzzerTestOneInput(byte[] input) {
    chosen.read(input);
  }

  List<byte[]> seeds() {
    return Arrays.stream(seeds.split("\\|")).map(seed -> seed.getBytes(UTF_8)).toList();
  }

  /** Gives the inferred type. */
  Type read(byte[] input) {
    String text = new String(input, UTF_8);
    // A cell that fills its buffer shows any reading past its end.
    byte[] bytes = text.getBytes(UTF_8);
    Values cell =
        new Values.Text(
            new Cells(bytes, new int[] {0}, new int[] {bytes.length}, new byte[] {Cells.TEXT}));
    Profile profile = new Profile(FormatConfig.DEFAULT, null, new AtomicInteger());
    profile.add(cell, BitSet.valueOf(new long[] {1}), row -> true);
    DecimalMark mark = profile.mark(",") == null ? DecimalMark.PLAIN : profile.mark(",");
    ValueSummary seen = profile.seen(mark);
    Type inferred =
        new Inference(true, Inference.Role.QUANTITY, Set.of(), path -> false).type("v", null, seen);
    DateOrder order = seen.dateOrder() == null ? DateOrder.DMY : seen.dateOrder();
    Spellings spellings =
        new Spellings(
            mark, seen.soleCurrency(), null, Inference.Role.QUANTITY, null, profile.monthNames());

    List<ConversionError> misfits = new ArrayList<>();
    Object value = fit(cell, inferred, Latitude.EXACT, spellings, order, misfits);
    assertThat(misfits).as("'%s' as %s", text, inferred).isSubsetOf(ConversionError.YEAR_IN_DOUBT);
    compareWithJdk(text, value);

    for (String name : types.split(" ", -1)) {
      fit(cell, Types.fromPrimitiveString(name), Latitude.DECLARED, spellings, order, misfits);
    }
    for (DatePattern pattern : this == DATE ? PATTERNS : List.<DatePattern>of()) {
      Spellings patterned =
          new Spellings(mark, null, null, Inference.Role.QUANTITY, pattern, Set.of());
      fit(cell, Types.TimestampType.withZone(), Latitude.DECLARED, patterned, order, misfits);
    }
    return inferred;
  }

  private static void compareWithJdk(String text, Object value) {
    if (value instanceof Number number && text.matches("-?\\d+(\\.\\d+)?([eE]-?\\d{1,3})?")) {
      assertThat(number.doubleValue() + 0.0)
          .as(text)
          .isEqualTo(new BigDecimal(text).doubleValue() + 0.0);
    } else if (value instanceof LocalDate day && text.matches("\\d{4}-\\d\\d-\\d\\d")) {
      assertThat(day).isEqualTo(LocalDate.parse(text));
    }
  }

  private static Object fit(
      Values cell,
      Type type,
      Latitude latitude,
      Spellings spellings,
      DateOrder order,
      List<ConversionError> misfits) {
    ParseOptions reading =
        new ParseOptions(
            FormatConfig.DEFAULT,
            latitude,
            spellings,
            path -> order,
            Set.of(),
            false,
            notice -> {});
    Column column =
        new ColumnConverter("v", type, reading, false)
            .fit(cell, 1, (row, conversionError, path, message) -> misfits.add(conversionError));
    assertThat(column.size()).isOne();
    return column.get(0);
  }
}
