package dev.landfall.daemon.derive;

import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import java.util.List;
import org.apache.iceberg.DataFile;
import org.apache.iceberg.Schema;
import org.apache.iceberg.Table;
import org.apache.iceberg.catalog.Namespace;
import org.apache.iceberg.catalog.SupportsNamespaces;
import org.apache.iceberg.catalog.TableIdentifier;
import org.apache.iceberg.data.GenericRecord;
import org.apache.iceberg.data.Record;
import org.apache.iceberg.types.Types;
import org.junit.jupiter.api.Test;

class RowTableTest extends DerivedTest {
  @Test
  void changesApplyInTheirOrderOfArrivalWhateverTheirNamesAndPartitions() {
    configure(
        "partition-by: v",
        "key: id, cdc: {op-column: op}",
        "db.e: {from: db.log, key: id, cdc: {op-column: op}}",
        "db.log: {from: db.t, partition-by: op}");
    lake.land("b.csv", "op,id,v\nI,1,z\nI,2,z\nU,2,m\nI,3,a\n");
    lake.land("a.csv", "op,id,v\nU,1,y\nU,1,b\nU,1,k\nD,3,\n");
    lake.expect(0, "run", "--once", "db.t");
    compact(7);
    run(0);

    assertThat(derived("id", "v", "_source_file", "_source_line"))
        .containsExactly("1,k,a.csv,4", "2,m,b.csv,4");
    assertThat(rows("db.e", "id", "v")).containsExactly("1,k", "2,m");
  }

  @Test
  void rowsThatLeaveUpstreamLeaveAnAppendTableWithAllThatTheyGave() {
    configure(
        "",
        "transform: \"select id, unnest(string_split(tags, ';')) as tag from rows where id < 9\"");
    lake.land("1.csv", "id,tags\n1,a;b\n9,x\n");
    assertThat(load("2.csv", "id,tags\n2,c\n")).isEqualTo("read=4 inserted=3 filtered=1");

    assertThat(load("1.csv", "id,tags\n1,d\n")).isEqualTo("read=1 inserted=1 removed=2");
    assertThat(derived("id", "tag")).containsExactly("1,d", "2,c");
  }

  @Test
  void aTableOfAnotherEngineCanBeFollowed() {
    Schema schema = new Schema(Types.NestedField.optional(1, "Item ID", Types.IntegerType.get()));
    ((SupportsNamespaces) lake.catalog()).createNamespace(Namespace.of("other"));
    Table other = lake.catalog().createTable(TableIdentifier.of("other", "items"), schema);
    lake.writeConfig("tables: {db.d: {from: other.items}}");
    Record one = GenericRecord.create(schema).copy("Item ID", 1);
    DataFile twin = write(other, List.of(one)).get(0);
    other
        .newAppend()
        .appendFile(twin)
        .appendFile(write(other, List.of(one, one.copy("Item ID", 2))).get(0))
        .commit();
    lake.run();
    assertThat(derived("item_id", "_source_file")).containsExactly("1,null", "1,null", "2,null");

    other.newDelete().deleteFile(twin).commit();
    lake.run();
    assertThat(derived("item_id")).containsExactly("1", "2");
  }

  @Test
  void anUnknownUpstreamIsAnErrorButOneWithoutFilesYetIsNot() {
    configure("", "");
    run(0);
    lake.writeConfig("tables: {db.d: {from: db.typo}}");
    assertThat(lake.expect(2, "run", "--once").err()).contains("db.typo");
  }

  @Test
  void rejectsNameTheFileAndLineThatTheRowCameFrom() {
    configure("", "checks: {positive: v > 0}");
    lake.land("1.csv", "v\n1\n-2\n");

    assertThat(run(3)).isEqualTo("read=2 inserted=1 rejected=1");
    JsonNode reject = lake.expect(0, "rejects", DERIVED, "--json").json().get(0);
    assertThat(List.of("path", "line", "raw"))
        .map(field -> reject.get(field).asText())
        .containsExactly("1.csv", "3", "{\"v\":-2}");
  }

  @Test
  void aFailedFileLetsOthersPassAndLoadsOnceTheSettingsAllow() {
    configure("", "checks: {positive: v > 0}, max-rejects: 0");
    lake.land("1.csv", "v\n1\n-2\n");
    lake.land("2.csv", "v\n3\n");
    run(3);
    assertThat(statuses()).containsExactly("1.csv:failed", "2.csv:loaded");
    assertThat(derived("v")).containsExactly("3");

    configure("", "");
    run(0);
    assertThat(derived("v")).containsExactly("-2", "1", "3");
  }

  @Test
  void whereOrderIsAllLaterFilesWaitBehindAFailedOne() {
    configure("", "key: id, checks: {positive: v > 0}");
    lake.land("1.csv", "id,v\n1,1\n");
    lake.land("2.csv", "id,v\n1,-2\n");
    lake.land("3.csv", "id,v\n1,3\n");
    run(3);
    assertThat(statuses()).containsExactly("1.csv:loaded", "2.csv:failed", "3.csv:waiting");
    assertThat(derived("v")).containsExactly("1");

    configure("", "key: id");
    run(0);
    assertThat(derived("v")).containsExactly("3");
  }

  @Test
  void theWatermarkGoesFileByFile() {
    configure("", "watermark: {column: n, late: skip}");
    lake.land("1.csv", "n\n5\n3\n");
    assertThat(load("2.csv", "n\n4\n6\n")).isEqualTo("read=4 inserted=3 late=1");
    assertThat(load("3.csv", "n\n6\n7\n")).isEqualTo("read=2 inserted=1 late=1");
  }

  @Test
  void eachFileIsAnExportForAMirrorAndReplacesItsPartitions() {
    configure(
        "",
        "mode: mirror, key: id, history: true",
        "db.e: {from: db.t, mode: replace-partitions, partition-by: v}");
    lake.land("1.csv", "id,v\n1,a\n2,a\n3,c\n");
    load("2.csv", "id,v\n1,b\n2,a\n");

    assertThat(derived("id", "v", "_is_current"))
        .containsExactly("1,a,false", "1,b,true", "2,a,true", "3,c,false");
    assertThat(rows("db.e", "id", "v")).containsExactly("1,b", "2,a", "3,c");
  }

  @Test
  void debeziumEnvelopesKeptUpstreamMakeAReplica() {
    configure("", "key: id, cdc: debezium, sequence-by: source.lsn");
    load(
        "1.jsonl",
        """
        {"op":"c","before":null,"after":{"id":1,"v":"a"},"source":{"lsn":1}}
        {"op":"u","before":null,"after":{"id":1,"v":"c"},"source":{"lsn":5}}
        {"op":"u","before":null,"after":{"id":1,"v":"b"},"source":{"lsn":4}}
        {"op":"c","before":null,"after":{"id":2,"v":"a"},"source":{"lsn":2}}
        {"op":"d","before":{"id":2},"after":null,"source":{"lsn":6}}
        """);

    assertThat(derived("id", "v")).containsExactly("1,c");
  }

  @Test
  void typesFollowThoseUpstream() {
    configure("", "key: id");
    load("1.csv", "id,n,code,later\n1,1,5,\n");
    load("2.csv", "id,n,code,later,extra\n2,1.5,007,3,x\n");

    assertThat(derived("id", "n", "code", "later", "extra"))
        .containsExactly("1,1.0,5,null,null", "2,1.5,007,3,x");
    assertThat(lake.table(DERIVED).schema().findType("later")).isEqualTo(Types.LongType.get());
  }

  @Test
  void anUndoUpstreamTakesBackItsDeletesToo() {
    configure("", "key: id, sequence-by: s, cdc: {op-column: op}");
    load("1.csv", "op,id,s\nI,1,1\n");
    load("2.csv", "op,id,s\nD,1,9\nI,2,1\n");
    lake.expect(0, "undo", "db.t");
    load("3.csv", "op,id,s\nU,1,2\n");

    assertThat(derived("id", "s")).containsExactly("1,2");
  }

  @Test
  void rowsThatCameFromElsewhereAreNotReplacedUnasked() {
    lake.load("1.csv", "v\n1\n");
    lake.writeConfig("tables: {db.t: {from: db.u}, db.u: {source: landing}}");

    assertThat(lake.expect(2, "run", "--once").err()).contains("did not come from db.u");
    lake.expect(0, "reload", "db.t", "--all");
    lake.run();
    assertThat(lake.rows("v")).containsExactly("1");
  }
}
