package dev.landfall.daemon.cdc;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import org.apache.avro.Schema;
import org.apache.avro.file.DataFileWriter;
import org.apache.avro.generic.GenericData;
import org.apache.avro.generic.GenericDatumReader;
import org.apache.avro.generic.GenericDatumWriter;
import org.apache.avro.io.DecoderFactory;
import org.apache.parquet.avro.AvroParquetWriter;
import org.apache.parquet.conf.PlainParquetConfiguration;
import org.apache.parquet.hadoop.ParquetWriter;
import org.apache.parquet.io.LocalOutputFile;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

class LogicalTypesTest extends FeedFixture {
  private static final String ROW =
      """
      {'type':'record','name':'Value','fields':[{'name':'id','type':'int'},
       {'name':'day','type':{'type':'int','connect.name':'io.debezium.time.Date'}},
       {'name':'at','type':{'type':'long','connect.name':'io.debezium.time.MicroTimestamp'}},
       {'name':'any','type':{'type':'record','name':'Any','connect.name':'io.debezium.data.VariableScaleDecimal',
         'fields':[{'name':'scale','type':'int'},{'name':'value','type':'bytes'}]}},
       {'name':'body','type':'string'},{'name':'__deleted','type':'string'}]}""";
  private static final String ENVELOPE =
      "{'type':'record','name':'Envelope','fields':[{'name':'before','type':['null',"
          + ROW
          + "]},{'name':'after','type':['null','Value']},{'name':'op','type':'string'}]}";

  @ParameterizedTest
  @CsvSource({"avro,true", "avro,false", "parquet,true", "parquet,false"})
  void connectNamesAndPlaceholdersAreReadInBinaryFiles(String format, boolean enveloped)
      throws IOException {
    lake.configure(enveloped ? DEBEZIUM : "key: id, cdc: {deleted-column: __deleted}");
    String row =
        "{'id':1,'day':%d,'at':1709294400000001,'any':{'scale':1,'value':'A'},'body':%s,'__deleted':'false'}";
    String record = enveloped ? "{'before':null,'after':{'Value':" + row + "},'op':'u'}" : row;
    lake.land(
        "1." + format, binary(format, enveloped ? ENVELOPE : ROW, record.formatted(1, "'long'")));
    lake.run();
    lake.land(
        "2." + format,
        binary(format, enveloped ? ENVELOPE : ROW, record.formatted(19783, UNAVAILABLE)));
    lake.run();

    assertThat(lake.rows("day", "at", "any", "body"))
        .containsExactly("2024-03-01,2024-03-01T12:00:00.000001,6.5,long");
  }

  @Test
  void infinitiesNeedNoSchema() {
    load(
        event("c", 100, "'id':1,'at':'2024-03-01T12:00:00Z'"),
        event("c", 200, "'id':2,'at':'infinity'"));
    load(event("c", 300, "'id':3,'at':'-infinity'"));

    assertThat(lake.rows("at"))
        .containsExactly("0001-01-01T00:00Z", "2024-03-01T12:00Z", "9999-12-31T23:59:59.999999Z");
  }

  @ParameterizedTest
  @ValueSource(strings = {"avro", "parquet"})
  void infinitiesMayHaveTheFilesOwnLogicalTypes(String format) throws IOException {
    String row =
        """
        {'type':'record','name':'Value','fields':[{'name':'id','type':'int'},
         {'name':'day','type':{'type':'int','logicalType':'date','connect.name':'org.apache.kafka.connect.data.Date'}},
         {'name':'at','type':{'type':'long','logicalType':'timestamp-millis'}}]}""";
    lake.land(
        "1." + format,
        binary(
            format,
            ENVELOPE.replace(ROW, row),
            "{'before':null,'after':{'Value':{'id':1,'day':-2147472692,'at':9223372036825200000}},'op':'c'}"));
    lake.run();

    assertThat(lake.rows("day", "at")).containsExactly("9999-12-31,9999-12-31T23:59:59.999999Z");
  }

  @Test
  void flattenedRecordsMayHaveTheirSchemaBesideThem() {
    lake.configure("key: id, cdc: {deleted-column: __deleted}");
    String record =
        "{'schema':{'type':'struct','fields':[{'field':'day','type':'int32','name':'io.debezium.time.Date'}]},'payload':%s}";
    load(
        record.formatted("{'id':1,'day':19783,'deleted':true,'__deleted':'false'}"),
        record.formatted("{'ts_ms':5}"),
        record.formatted("null"));

    assertThat(lake.rows("id", "day", "deleted")).containsExactly("1,2024-03-01,true");
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      quoteCharacter = '`',
      value = {
        "date|19783|2024-03-01",
        "date|-2147472692|9999-12-31",
        "date|'2024-03-01'|2024-03-01",
        "timestamp|1709294400001|2024-03-01T12:00:00.001",
        "timestamp|1709294400000001|2024-03-01T12:00:00.000001",
        "timestamp|1709294400000001000|2024-03-01T12:00:00.000001",
        "timestamp|253402214400000|9999-12-31T00:00",
        "timestamp|-9223372036832400000|0001-01-01T00:00",
        "timestamptz|1709294400000|2024-03-01T12:00Z",
        "timestamptz|'infinity'|9999-12-31T23:59:59.999999Z",
        "time|43200000000|12:00",
        "time|43200000|12:00",
        "decimal(10,2)|'BNI='|12.34",
        "decimal(10,2)|'1234'|1234.00",
        "decimal(10,2)|12.5|12.50",
        "decimal(10,2)|{'scale':1,'value':'Dw=='}|1.50",
        "list<date>|[19783]|[2024-03-01]"
      })
  void aDeclaredTypeStandsInForTheSchema(String type, String written, String stored) {
    lake.configure(DEBEZIUM + ", columns: {v: '" + type + "'}");
    load(event("c", 100, "'id':1,'v':" + written));

    assertThat(lake.rows("v")).containsExactly(stored);
  }

  @Test
  void aTimeNear1970MayNeedItsLogicalType() {
    lake.configure("key: id, cdc: {debezium: {logical-types: {v: MicroTimestamp}}}");
    load(event("c", 100, "'id':1,'v':86400000000"));

    assertThat(lake.rows("v")).containsExactly("1970-01-02T00:00");
  }

  @ParameterizedTest
  @CsvSource({"01", "10"})
  void aDurationMakesItsColumnText(String order) {
    String record =
        "{'schema':{'type':'struct','fields':[{'field':'after','type':'struct','fields':[{'field':'took','type':'int64','name':'io.debezium.time.MicroTime'}]}]},'payload':%s}";
    loadInOrder(
        order,
        record.formatted(event("c", 100, "'id':1,'took':7200000000")),
        record.formatted(event("c", 200, "'id':2,'took':108000000000"))
            + "\n"
            + record.formatted(event("c", 300, "'id':3,'took':-1500000")));

    assertThat(lake.rows("id", "took"))
        .containsExactly("1,02:00:00", "2,30:00:00", "3,-00:00:01.5");
  }

  @Test
  void checkNamesTheColumnsThatLookEncoded() {
    lake.configure(DEBEZIUM + ", columns: {made: date}");
    land(
        event(
            "c",
            100,
            "'id':19783,'n':5,'name':'Anna','price':'BNI=','born':19783,'made':19783,'seen':1709294400000000"));

    assertThat(lake.expect(0, "check").out())
        .contains("`columns`: price (decimal), born (date), seen (timestamp)");
  }

  @Test
  void mongoDocumentsBecomeRows() {
    lake.configure("key: _id, cdc: debezium");
    String document =
        "{'_id':{'$oid':'65e1c3c00000000000000001'},'id':7,'n':{'$numberLong':'5'},'at':{'$date':1709294400000},'sum':{'$numberDecimal':'1.25'},'in':[{'on':{'$date':'2024-03-01T12:00:00Z'}}]}";
    String source = "'source':{'connector':'mongodb','collection':'items','ts_ms':1,'ord':1}";
    load("{'op':'c','after':'" + document.replace("'", "\\'") + "'," + source + "}");
    assertThat(lake.rows("id", "n", "at", "sum", "in"))
        .containsExactly(
            "65e1c3c00000000000000001,5,2024-03-01T12:00Z,1.25,[Record(2024-03-01T12:00Z)]");

    assertThat(refusal("{'op':'d','before':null," + source + "}"))
        .contains("capture.mode", "changeStreamPreAndPostImages");
  }

  private byte[] binary(String format, String schemaJson, String json) throws IOException {
    Schema schema = new Schema.Parser().parse(schemaJson.replace('\'', '"'));
    Object record =
        new GenericDatumReader<>(schema)
            .read(null, DecoderFactory.get().jsonDecoder(schema, json.replace('\'', '"')));
    if (format.equals("avro")) {
      ByteArrayOutputStream bytes = new ByteArrayOutputStream();
      try (DataFileWriter<Object> writer = new DataFileWriter<>(new GenericDatumWriter<>(schema))) {
        writer.create(schema, bytes).append(record);
      }
      return bytes.toByteArray();
    }
    Path file = Files.createTempDirectory(folder, "written").resolve("file");
    try (ParquetWriter<Object> writer =
        AvroParquetWriter.builder(new LocalOutputFile(file))
            .withSchema(schema)
            .withDataModel(GenericData.get())
            .withConf(new PlainParquetConfiguration())
            .build()) {
      writer.write(record);
    }
    return Files.readAllBytes(file);
  }
}
