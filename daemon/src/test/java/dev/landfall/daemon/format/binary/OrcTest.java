package dev.landfall.daemon.format.binary;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.landfall.daemon.format.BadFileException;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.sql.Timestamp;
import java.util.Base64;
import java.util.List;
import java.util.TimeZone;
import java.util.stream.IntStream;
import org.apache.orc.CompressionKind;
import org.apache.orc.storage.common.type.HiveDecimal;
import org.apache.orc.storage.ql.exec.vector.BytesColumnVector;
import org.apache.orc.storage.ql.exec.vector.ColumnVector;
import org.apache.orc.storage.ql.exec.vector.DateColumnVector;
import org.apache.orc.storage.ql.exec.vector.DecimalColumnVector;
import org.apache.orc.storage.ql.exec.vector.DoubleColumnVector;
import org.apache.orc.storage.ql.exec.vector.ListColumnVector;
import org.apache.orc.storage.ql.exec.vector.LongColumnVector;
import org.apache.orc.storage.ql.exec.vector.MapColumnVector;
import org.apache.orc.storage.ql.exec.vector.StructColumnVector;
import org.apache.orc.storage.ql.exec.vector.TimestampColumnVector;
import org.apache.orc.storage.ql.exec.vector.UnionColumnVector;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.EnumSource;

class OrcTest {
  private final Samples samples;

  OrcTest(@TempDir Path folder) {
    samples = new Samples(folder);
  }

  @ParameterizedTest
  @EnumSource(CompressionKind.class)
  void flatRowsSurviveEachCodec(CompressionKind codec) throws IOException {
    Path file =
        samples.orc(
            "struct<b:boolean,n:smallint,f:float,s:varchar(9),d:decimal(20,2)>",
            options -> options.compress(codec),
            5000,
            (columns, row) -> {
              set(columns[0], row, 1);
              set(columns[1], row, row);
              ((DoubleColumnVector) columns[2]).vector[row] = 0.5;
              ((BytesColumnVector) columns[3]).setVal(row, "é".repeat(row % 2).getBytes(UTF_8));
              ((DecimalColumnVector) columns[4]).set(row, HiveDecimal.create(row + ".5"));
              columns[1].noNulls = false;
              columns[1].isNull[row] = row % 7 == 0;
            });

    Loaded loaded = Loaded.from(file);

    assertThat(loaded.schema())
        .isEqualTo("b: boolean, n: int, f: float, s: string, d: decimal(20, 2)");
    assertThat(loaded.rows())
        .isEqualTo(
            IntStream.range(0, 5000)
                .mapToObj(
                    i ->
                        "{'b':true,'n':"
                            + (i % 7 == 0 ? null : i)
                            + ",'f':0.5,'s':'"
                            + "é".repeat(i % 2)
                            + "','d':"
                            + i
                            + ".50}")
                .toList());
  }

  @Test
  void nestedValuesKeepTheirShape() throws IOException {
    Path file =
        samples.orc(
            "struct<l:array<struct<a:bigint>>,m:map<int,int>,u:uniontype<int,bigint>>",
            options -> options,
            2,
            (columns, row) -> {
              ListColumnVector list = (ListColumnVector) columns[0];
              list.lengths[row] = 2L * row;
              set(((StructColumnVector) list.child).fields[0], row, 10 + row);
              MapColumnVector map = (MapColumnVector) columns[1];
              map.offsets[row] = row;
              map.lengths[row] = 1;
              set(map.keys, row, row);
              set(map.values, row, 5);
              UnionColumnVector union = (UnionColumnVector) columns[2];
              union.tags[row] = row;
              set(union.fields[row], row, 7);
            });

    assertThat(Loaded.from(file).rows())
        .containsExactly(
            "{'l':[],'m':{'0':5},'u':{'member0':7,'member1':null}}",
            "{'l':[{'a':10},{'a':11}],'m':{'1':5},'u':{'member0':null,'member1':7}}");
  }

  @Test
  void neitherTheWritersZoneNorTheReadersShiftsATime() throws IOException {
    TimeZone original = TimeZone.getDefault();
    List<String> times = List.of("2024-03-10 02:30:00.123456789", "1965-04-08 06:50:14.461898");
    try {
      TimeZone.setDefault(TimeZone.getTimeZone("Asia/Tokyo"));
      Path file =
          samples.orc(
              "struct<wall:timestamp,at:timestamp with local time zone>",
              options -> options,
              2,
              (columns, row) -> {
                for (ColumnVector column : columns) {
                  ((TimestampColumnVector) column).set(row, Timestamp.valueOf(times.get(row)));
                }
              });
      TimeZone.setDefault(TimeZone.getTimeZone("America/New_York"));

      assertThat(Loaded.from(file).rows())
          .containsExactly(
              "{'wall':'2024-03-10T02:30:00.123456','at':'2024-03-09T17:30:00.123456Z'}",
              "{'wall':'1965-04-08T06:50:14.461898','at':'1965-04-07T21:50:14.461898Z'}");
    } finally {
      TimeZone.setDefault(original);
    }
  }

  @ParameterizedTest
  @CsvSource({"true, -719162", "false, -719164"})
  void anEarlyDateIsTheSameDayInEitherCalendar(boolean proleptic, int day) throws IOException {
    Path file =
        samples.orc(
            "date",
            options -> options.setProlepticGregorian(proleptic),
            1,
            (columns, row) -> {
              ((DateColumnVector) columns[0]).setUsingProlepticCalendar(proleptic);
              set(columns[0], row, day);
            });

    assertThat(Loaded.from(file).rows()).containsExactly("{'value':'0001-01-01'}");
  }

  @Test
  void arrowsEarlyTimesAndDatesAreReadAsItMeansThem(@TempDir Path folder) throws IOException {
    // One row, written with pyarrow.orc: negative nanoseconds, and no calendar named.
    String bytes =
        """
        T1JDCgYSBAgBUAAKMgoEAAAAABIqCAFKJBiDl97p2Aggg5fe6dgIKJHj+f///////wEwkeP5////////AVAAChQK
        AgAAEg4IAToICKn5FBCp+RRQAHYAuxc+sX4A//////++UFJuAAU8qQoGCAYQABgICgYIBhABGDQKBggGEAIYFgoG
        CAEQARgGCgYIBRABGAoKBggBEAIYBRIECAAQABIECAIQABIECAIQABoDR01UCkIKBAgBUAAKKggBSiQYg5fe6dgI
        IIOX3unYCCiR4/n///////8BMJHj+f///////wFQAAoOCAE6CAip+RQQqfkUUAAIAxCuARoKCAMQUhgVIEcoASIS
        CAwSAgECGgF0GgFkIAAoADAAIggICSAAKAAwACIICA8gACgAMAAwAToECAFQADoqCAFKJBiDl97p2Aggg5fe6dgI
        KJHj+f///////wEwkeP5////////AVAAOg4IAToICKn5FBCp+RRQAECQTkgBYgUyLjMuMQiJARAAGICABCICAAwo
        RDAGgvQDA09SQxg=
        """;
    Path file = Files.write(folder.resolve("arrow.orc"), Base64.getMimeDecoder().decode(bytes));

    assertThat(Loaded.from(file).rows())
        .containsExactly("{'t':'1965-04-08T06:50:14.461898','d':'1500-03-01'}");
  }

  @Test
  void aRunOfIntegersThatOverrunsItsStreamFailsTheFile() throws IOException {
    Path file =
        samples.orc(
            "struct<n:bigint>",
            options -> options.compress(CompressionKind.NONE).rowIndexStride(0),
            3,
            (columns, row) -> set(columns[0], row, 30_000 - row % 2 * 9_000));
    byte[] bytes = Files.readAllBytes(file);
    // After the magic come the run's encoding and its length.
    bytes[4] = (byte) 0xff;
    Files.write(file, bytes);

    assertThatThrownBy(() -> Loaded.from(file))
        .isInstanceOf(BadFileException.class)
        .hasMessageContaining("ends early");
  }

  private static void set(ColumnVector column, int row, long value) {
    ((LongColumnVector) column).vector[row] = value;
  }
}
