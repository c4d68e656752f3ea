package dev.landfall.daemon.format.binary;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.landfall.daemon.format.BadFileException;
import dev.landfall.daemon.format.Limits;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.HexFormat;
import java.util.List;
import java.util.Map;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.apache.parquet.column.ParquetProperties.WriterVersion;
import org.apache.parquet.example.data.Group;
import org.apache.parquet.example.data.simple.NanoTime;
import org.apache.parquet.hadoop.metadata.CompressionCodecName;
import org.apache.parquet.io.api.Binary;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

class ParquetTest {
  private final Samples samples;

  ParquetTest(@TempDir Path folder) {
    samples = new Samples(folder);
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      quoteCharacter = '`',
      textBlock =
          """
          int32 v (INTEGER(8,false))         | 255                  | int            | 255
          int32 v (INTEGER(32,false))        | -1                   | long           | 4294967295
          int64 v (INTEGER(64,false))        | -1                   | decimal(20, 0) | 18446744073709551615
          int32 v (DECIMAL(4,2))             | -1234                | decimal(4, 2)  | -12.34
          int64 v (DECIMAL(18,3))            | 5                    | decimal(18, 3) | 0.005
          binary v (DECIMAL(5,1))            | xff85                | decimal(5, 1)  | -12.3
          fixed_len_byte_array(9) v (DECIMAL(20,0)) | x010000000000000000 | decimal(20, 0) | 18446744073709551616
          binary v (DECIMAL(76,38))          | x01                  | string         | '0.00000000000000000000000000000000000001'
          int32 v (DATE)                     | -719162              | date           | '0001-01-01'
          int32 v (TIME(MILLIS,true))        | 1001                 | time           | '00:00:01.001'
          int64 v (TIME(NANOS,false))        | 1999                 | time           | '00:00:00.000001'
          int64 v (TIMESTAMP(MILLIS,true))   | -1                   | timestamptz    | '1969-12-31T23:59:59.999Z'
          int64 v (TIMESTAMP(MICROS,false))  | 1                    | timestamp      | '1970-01-01T00:00:00.000001'
          int64 v (TIMESTAMP(NANOS,true))    | -1                   | timestamptz    | '1969-12-31T23:59:59.999999Z'
          binary v (ENUM)                    | xc3a9                | string         | 'é'
          binary v (JSON)                    | x7b7d                | string         | '{}'
          binary v                           | xff                  | binary         | '/w=='
          fixed_len_byte_array(2) v          | x0102                | fixed[2]       | 'AQI='
          fixed_len_byte_array(2) v (FLOAT16) | x00be               | float          | -1.5
          fixed_len_byte_array(2) v (FLOAT16) | x0100               | float          | 5.9604645E-8
          fixed_len_byte_array(16) v (UUID)  | xff0102030405060708090a0b0c0d0e0f | uuid | 'ff010203-0405-0607-0809-0a0b0c0d0e0f'
          fixed_len_byte_array(12) v (INTERVAL) | x010000000200000003000000 | string  | 'P1M2DT0.003S'
          """)
  void eachTypeArrivesExactly(String field, String stored, String type, String json)
      throws IOException {
    Loaded loaded = oneValueAndANull(field, stored);

    assertThat(loaded.schema()).isEqualTo("v: " + type);
    assertThat(loaded.rows()).containsExactly("{'v':" + json + "}", "{'v':null}");
    assertThat(loaded.defects()).isEmpty();
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      textBlock =
          """
          binary v (STRING)                | x61e9               | not valid UTF-8 (hex 61e9)
          binary v (STRING)                | xeda080             | not valid UTF-8
          int32 v (DECIMAL(2,1))           | 100                 | 10.0 does not fit decimal(2, 1)
          int32 v (TIME(MILLIS,true))      | 86400000            | no time of day
          int64 v (TIMESTAMP(MILLIS,true)) | 9223372036854775807 | beyond the range
          """)
  void aValueThatCannotBeHeldIsADefectOfItsRowAlone(String field, String stored, String cause)
      throws IOException {
    Loaded loaded = oneValueAndANull(field, stored);

    assertThat(loaded.defects()).containsOnlyKeys(1L);
    assertThat(loaded.defects().get(1L)).startsWith("column v: ").contains(cause);
  }

  private Loaded oneValueAndANull(String field, String stored) throws IOException {
    return Loaded.from(
        samples.parquet(
            "optional " + field + ";",
            2,
            (group, row) -> {
              if (row == 0 && stored.startsWith("x")) {
                group.add(
                    "v",
                    Binary.fromConstantByteArray(HexFormat.of().parseHex(stored.substring(1))));
              } else if (row == 0 && field.startsWith("int32")) {
                group.add("v", Integer.parseInt(stored));
              } else if (row == 0) {
                group.add("v", Long.parseLong(stored));
              }
            }));
  }

  @Test
  void int96IsAnInstantAndAnAllNullRowIsARow() throws IOException {
    Path file =
        samples.parquet(
            "optional int96 at = 2; optional int32 nothing (UNKNOWN) = 1;",
            2,
            (group, row) -> {
              if (row == 0) {
                group.add("at", new NanoTime(2_440_587, 1999));
              }
            });

    assertThat(Loaded.from(file).rows())
        .containsExactly(
            "{'at':'1969-12-31T00:00:00.000001Z','nothing':null}", "{'at':null,'nothing':null}");
  }

  @ParameterizedTest
  @ValueSource(strings = {"org.apache.spark.version", "org.apache.spark.sql.parquet.row.metadata"})
  void sparksLegacyCalendarIsNotTakenForTheModernOne(String key) throws IOException {
    Path file =
        samples.parquet(
            "required int32 day (DATE); required int96 at;",
            options -> options.withExtraMetaData(Map.of(key, "2.4.8")),
            2,
            (group, row) ->
                group
                    .append("day", -719164)
                    .add("at", new NanoTime(row == 0 ? 2_440_588 : 1_721_424, 0)));

    Loaded loaded = Loaded.from(file);

    assertThat(loaded.rows().get(0)).isEqualTo("{'day':'0001-01-01','at':'1970-01-01T00:00Z'}");
    assertThat(loaded.defects()).containsOnlyKeys(2L);
  }

  @Test
  void listsOfEveryAgeAndMapsKeepTheirShape() throws IOException {
    String fields =
        """
        optional group modern (LIST) { repeated group list { optional int32 element; } }
        optional group two (LIST) { repeated int32 array; }
        optional group tuples (LIST) { repeated group tuples_tuple { required int32 a; } }
        repeated group bare { optional int32 a; repeated int32 b; }
        optional group map (MAP) { repeated group key_value { required int32 key; optional group value { optional binary s (STRING); } } }
        """;
    Loaded loaded = Loaded.from(samples.parquet(fields, 4, ParquetTest::fillNested));

    assertThat(loaded.schema())
        .isEqualTo(
            "modern: list<int>, two: list<int>, tuples: list<struct<a: int>>,"
                + " bare: list<struct<a: int, b: list<int>>>, map: map<int, struct<s: string>>");
    assertThat(loaded.rows().subList(0, 3))
        .containsExactly(
            "{'modern':[1,null],'two':[2,3],'tuples':[{'a':4}],'bare':[{'a':null,'b':[5,6]},{'a':7,'b':[]}],"
                + "'map':{'8':null,'9':{'s':null}}}",
            "{'modern':[],'two':[],'tuples':[],'bare':[],'map':{}}",
            "{'modern':null,'two':null,'tuples':null,'bare':[],'map':null}");
    assertThat(loaded.defects()).isEqualTo(Map.of(4L, "column map: a map has the same key twice"));
  }

  private static void fillNested(Group group, int row) {
    if (row == 0) {
      Group modern = group.addGroup("modern");
      modern.addGroup("list").add("element", 1);
      modern.addGroup("list");
      group.addGroup("two").append("array", 2).add("array", 3);
      group.addGroup("tuples").addGroup(0).add("a", 4);
      group.addGroup("bare").append("b", 5).add("b", 6);
      group.addGroup("bare").add("a", 7);
      Group map = group.addGroup("map");
      map.addGroup(0).add("key", 8);
      map.addGroup(0).append("key", 9).addGroup("value");
    } else if (row == 1) {
      List.of("modern", "two", "tuples", "map").forEach(group::addGroup);
    } else if (row == 3) {
      Group map = group.addGroup("map");
      map.addGroup(0).add("key", 1);
      map.addGroup(0).add("key", 1);
    }
  }

  @ParameterizedTest
  @CsvSource({
    "UNCOMPRESSED, PARQUET_1_0",
    "SNAPPY, PARQUET_2_0",
    "GZIP, PARQUET_1_0",
    "ZSTD, PARQUET_2_0",
    "LZ4_RAW, PARQUET_1_0"
  })
  void rowsSurviveCodecsPagesAndRowGroups(CompressionCodecName codec, WriterVersion version)
      throws IOException {
    Path file =
        samples.parquet(
            "required int64 id; optional binary s (STRING); repeated double d;",
            options ->
                options
                    .withCompressionCodec(codec)
                    .withWriterVersion(version)
                    .withPageSize(1000)
                    .withDictionaryPageSize(2000)
                    .withRowGroupRowCountLimit(5000),
            9000,
            (group, row) -> {
              group.add("id", (long) row);
              if (row % 3 > 0) {
                group.append("s", "s" + row / 10).append("d", 0.5).add("d", (double) row);
              }
            });

    assertThat(Loaded.from(file).rows())
        .isEqualTo(
            IntStream.range(0, 9000)
                .mapToObj(
                    row ->
                        row % 3 > 0
                            ? "{'id':" + row + ",'s':'s" + row / 10 + "','d':[0.5," + row + ".0]}"
                            : "{'id':" + row + ",'s':null,'d':[]}")
                .toList());
  }

  @Test
  void aFileWithoutRowsStillNamesItsColumns() throws IOException {
    Loaded loaded =
        Loaded.from(
            samples.parquet("required boolean b; optional float f;", 0, (group, row) -> {}));

    assertThat(loaded.schema()).isEqualTo("b: boolean, f: float");
    assertThat(loaded.batchSizes()).containsExactly(0);
  }

  @Test
  void largeValuesFromADictionaryMakeSmallBatches() throws IOException {
    String large = "x".repeat(500_000);
    Path file =
        samples.parquet("required binary s (STRING);", 12, (group, row) -> group.add("s", large));

    assertThat(Loaded.from(file).batchSizes()).containsExactly(5, 5, 2);
  }

  @Test
  void aChangedByteFailsThePageChecksum() throws IOException {
    Path file =
        samples.parquet("required int64 n;", 100, (group, row) -> group.add("n", (long) row));
    byte[] bytes = Files.readAllBytes(file);
    bytes[400] ^= 1;
    Files.write(file, bytes);

    assertThatThrownBy(() -> Loaded.from(file))
        .isInstanceOf(BadFileException.class)
        .hasMessageContaining("in column n, a page does not match its checksum");
  }

  @Test
  void eachLimitFailsTheFileByName() throws IOException {
    String columns =
        IntStream.rangeClosed(0, Limits.COLUMNS)
            .mapToObj(i -> "optional int32 c" + i + ";")
            .collect(Collectors.joining());
    Binary huge = Binary.fromConstantByteArray(new byte[Limits.FIELD_BYTES + 1]);
    Map<Path, String> causes =
        Map.of(
            samples.parquet(columns, 0, (group, row) -> {}), "4096 columns",
            nested(Limits.NESTING + 1), "100 levels",
            samples.parquet("required binary b;", 1, (group, row) -> group.add("b", huge)),
                "record 1, column b: a field is larger than 16 MB");

    causes.forEach(
        (file, cause) ->
            assertThatThrownBy(() -> Loaded.from(file))
                .isInstanceOf(BadFileException.class)
                .hasMessageContaining(cause));
    assertThat(Loaded.from(nested(Limits.NESTING)).rows()).containsExactly("{'g':null}");
  }

  private Path nested(int levels) throws IOException {
    return samples.parquet(
        "optional group g {".repeat(levels) + "optional int32 n;" + "}".repeat(levels),
        1,
        (group, row) -> {});
  }
}
