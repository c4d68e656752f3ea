package dev.landfall.daemon.format.binary;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.landfall.daemon.format.BadFileException;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;
import java.util.Arrays;
import java.util.HexFormat;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

class AvroTest {
  private final Samples samples;

  AvroTest(@TempDir Path folder) {
    samples = new Samples(folder);
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      quoteCharacter = '`',
      textBlock =
          """
          'null'                                                  | null         | string      | null
          'float'                                                 | 0.1          | float       | 0.1
          ['string','null']                                       | {'string':'é'} | string    | 'é'
          ['null','int','long']                                   | {'int':1}    | long        | 1
          ['float','double']                                      | {'float':0.5} | double     | 0.5
          ['null','long','string']                                | {'string':'a'} | struct<member0: long, member1: string> | {'member0':null,'member1':'a'}
          {'type':'enum','name':'e','symbols':['A','B']}          | 'B'          | string      | 'B'
          {'type':'fixed','name':'f','size':2}                    | 'ab'         | fixed[2]    | 'YWI='
          {'type':'int','logicalType':'date'}                     | -1           | date        | '1969-12-31'
          {'type':'int','logicalType':'time-millis'}              | 1            | time        | '00:00:00.001'
          {'type':'long','logicalType':'timestamp-nanos'}         | -1           | timestamptz | '1969-12-31T23:59:59.999999Z'
          {'type':'long','logicalType':'local-timestamp-millis'}  | 1            | timestamp   | '1970-01-01T00:00:00.001'
          {'type':'long','logicalType':'timestamp-micros','adjust-to-utc':false} | 0 | timestamp | '1970-01-01T00:00'
          {'type':'long','logicalType':'furlongs'}                | 7            | long        | 7
          {'type':'bytes','logicalType':'decimal','precision':4,'scale':2} | 'ÿ' | decimal(4, 2) | -0.01
          {'type':'bytes','logicalType':'big-decimal'}            | '\\u0002A\\u0002' | string | '6.5'
          {'type':'string','logicalType':'uuid'} | 'FF010203-0405-0607-0809-0a0b0c0d0e0f' | uuid | 'ff010203-0405-0607-0809-0a0b0c0d0e0f'
          {'type':'map','values':{'type':'array','items':['null','boolean']}} | {'k':[null,{'boolean':true}]} | map<string, list<boolean>> | {'k':[null,true]}
          {'type':'array','items':{'type':'record','name':'r','fields':[{'name':'a','type':'int'}]}} | [{'a':1}] | list<struct<a: int>> | [{'a':1}]
          """)
  void dataThatIsNoRecordIsOneColumnOfItsType(String schema, String datum, String type, String json)
      throws IOException {
    Loaded loaded = Loaded.from(samples.avro(schema, "null", List.of(datum, datum)));

    assertThat(loaded.schema()).isEqualTo("value: " + type);
    assertThat(loaded.rows()).containsExactly("{'value':" + json + "}", "{'value':" + json + "}");
    assertThat(loaded.defects()).isEmpty();
  }

  @ParameterizedTest
  @ValueSource(strings = {"null", "deflate", "snappy", "zstandard", "bzip2", "xz"})
  void recordsSurviveCodecsAndBlocks(String codec) throws IOException {
    List<String> records =
        IntStream.range(0, 5000).mapToObj(i -> "{'id':" + i + ",'s':'s" + i + "'}").toList();
    String schema =
        "{'type':'record','name':'r','fields':[{'name':'id','type':'long'},{'name':'s','type':'string'}]}";

    assertThat(Loaded.from(samples.avro(schema, codec, records)).rows()).isEqualTo(records);
  }

  @Test
  void aRecordOrNullAtTheTopStillGivesItsFields() throws IOException {
    String schema = "['null',{'type':'record','name':'r','fields':[{'name':'a','type':'int'}]}]";

    assertThat(Loaded.from(samples.avro(schema, "null", List.of("null", "{'r':{'a':1}}"))).rows())
        .containsExactly("{'a':null}", "{'a':1}");
  }

  @Test
  void aBadValueDeepInARecordSparesTheNextRecord() throws IOException {
    String schema = "{'type':'array','items':{'type':'string','logicalType':'uuid'}}";

    Loaded loaded = Loaded.from(samples.avro(schema, "null", List.of("['1-1-1-1-1']", "[]")));

    assertThat(loaded.defects()).isEqualTo(Map.of(1L, "column value: '1-1-1-1-1' is no UUID"));
    assertThat(loaded.rows().get(1)).isEqualTo("{'value':[]}");
  }

  @Test
  void aRecordThatContainsItselfIsRefused() throws IOException {
    Path file =
        samples.avro(
            "{'type':'record','name':'r','fields':[{'name':'next','type':['null','r']}]}",
            "null",
            List.of());

    assertThatThrownBy(() -> Loaded.from(file))
        .isInstanceOf(BadFileException.class)
        .hasMessageContaining("contains itself");
  }

  @ParameterizedTest
  @ValueSource(strings = {"'string'", "{'type':'array','items':'null'}"})
  void anAbsurdLengthFailsTheFileBeforeItFillsTheHeap(String schema) throws IOException {
    Path file = samples.avro(schema, "null", List.of());
    byte[] header = Files.readAllBytes(file);
    // A block of one record in six bytes, which spell a length of over 2^40.
    Files.write(file, HexFormat.of().parseHex("020cfeffffffff7f"), StandardOpenOption.APPEND);
    Files.write(
        file,
        Arrays.copyOfRange(header, header.length - 16, header.length),
        StandardOpenOption.APPEND);

    assertThatThrownBy(() -> Loaded.from(file))
        .isInstanceOf(BadFileException.class)
        .hasMessageContaining("larger than 16 MB");
  }
}
