package dev.landfall.daemon.typing;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import dev.landfall.catalog.rows.Column;
import dev.landfall.daemon.config.FormatConfig;
import dev.landfall.daemon.format.Cells;
import java.util.BitSet;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.concurrent.atomic.AtomicInteger;
import org.apache.iceberg.data.GenericRecord;
import org.apache.iceberg.types.Type;
import org.apache.iceberg.types.Types;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class TypedValuesTest {
  private static final ParseOptions READING =
      new ParseOptions(
          FormatConfig.DEFAULT,
          ParseOptions.Latitude.EXACT,
          Spellings.PLAIN,
          path -> null,
          Set.of(),
          false,
          notice -> {});

  @ParameterizedTest
  @CsvSource(
      delimiter = ';',
      textBlock =
          """
      int; 7; long; 7; long
      long; 3000000000; int; unfit; long
      long; 9007199254740993; double; unfit; double
      double; 12.0; long; 12; long
      double; 12.5; long; unfit; double
      double; 0.1234567891; float; unfit; double
      float; 0.5; double; 0.5; double
      decimal(9,3); 1.255; decimal(5,2); unfit; decimal(38,3)
      decimal(9,2); 1.25; decimal(30,2); 1.25; decimal(30,2)
      decimal(9,2); 1.25; long; unfit; decimal(38,2)
      date; 2024-03-01; timestamp; 2024-03-01T00:00; timestamp
      timestamp; 2024-03-01 10:00; date; unfit; timestamp
      timestamp_ns; 2024-03-01 10:00:00.123456789; timestamp; 2024-03-01T10:00:00.123456; timestamp
      timestamptz; 2024-03-01 10:00Z; timestamp; unfit; timestamp
      string; 2024-03-01; date; 2024-03-01; date
      binary; é; string; é; string
      binary; abc; fixed[2]; unfit; fixed[2]
      """)
  void aFilesTypeConvertsExactlyOrWidensTheColumn(
      String from, String text, String to, String stored, String widened) {
    byte[] bytes = text.getBytes(UTF_8);
    Cells cells =
        new Cells(bytes, new int[] {0}, new int[] {bytes.length}, new byte[] {Cells.TEXT});
    Values typed = new Values.Typed(fit(new Values.Text(cells), Types.fromPrimitiveString(from)));
    Type type = Types.fromPrimitiveString(to);
    assertThat(Objects.toString(fit(typed, type).get(0), "unfit")).isEqualTo(stored);
    assertThat(chosen(type, typed)).isEqualTo(Types.fromPrimitiveString(widened));
  }

  @Test
  void nestedFieldsAndMapsMatchByName() {
    Type counts = Types.MapType.ofOptional(3, 4, Types.StringType.get(), Types.IntegerType.get());
    Types.StructType inFile =
        Types.StructType.of(
            Types.NestedField.optional(1, "Counts", counts),
            Types.NestedField.optional(2, "OrderID", Types.IntegerType.get()));
    Types.StructType inTable =
        Types.StructType.of(
            Types.NestedField.optional(1, "order_id", Types.LongType.get()),
            Types.NestedField.optional(
                2,
                "counts",
                Types.MapType.ofOptional(3, 4, Types.StringType.get(), Types.DoubleType.get())));
    Values values =
        new Values.Typed(
            Column.repeating(
                inFile,
                GenericRecord.create(inFile).copy("Counts", Map.of("A b", 1), "OrderID", 5),
                1));
    assertThat(fit(values, inTable).get(0)).hasToString("Record(5, {A b=1.0})");
  }

  @Test
  void aColumnOfNullsKeepsItsFilesType() {
    Type type = Types.DecimalType.of(9, 2);
    assertThat(chosen(null, new Values.Typed(Column.repeating(type, null, 1)))).isEqualTo(type);
  }

  private static Column fit(Values values, Type type) {
    return new ColumnConverter("v", type, READING, false)
        .fit(values, 1, (row, conversionError, path, message) -> true);
  }

  private static Type chosen(Type stored, Values values) {
    Profile profile = new Profile(FormatConfig.DEFAULT, null, new AtomicInteger());
    profile.add(values, BitSet.valueOf(new long[] {1}), row -> false);
    return new Inference(true, Inference.Role.QUANTITY, Set.of(), path -> false)
        .type("v", stored, profile.seen(DecimalMark.PLAIN));
  }
}
