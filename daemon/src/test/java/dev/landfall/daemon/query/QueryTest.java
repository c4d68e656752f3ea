package dev.landfall.daemon.query;

import static org.assertj.core.api.Assertions.assertThat;

import dev.landfall.daemon.Lake;
import dev.landfall.daemon.LakeTest;
import java.time.Instant;
import java.time.ZoneOffset;
import java.util.Arrays;
import java.util.Comparator;
import java.util.List;
import java.util.stream.Stream;
import org.apache.iceberg.Snapshot;
import org.junit.jupiter.api.Test;

class QueryTest extends LakeTest {
  private static final String IDS = "select id, v from db.t order by id";

  private String csv(String sql, String... options) {
    return lake.expect(0, command(sql, options, "--format", "csv"))
        .out()
        .strip()
        .replace('\n', ' ');
  }

  private String refusal(String sql, String... options) {
    Lake.Result result = lake.expect(2, command(sql, options));
    assertThat(result.out()).isEmpty();
    return result.err();
  }

  private static String[] command(String sql, String[] options, String... more) {
    return Stream.of(new String[] {"query", sql}, options, more)
        .flatMap(Arrays::stream)
        .toArray(String[]::new);
  }

  @Test
  void readsThePastBySnapshotTimeTagAndFile() {
    lake.configure("key: id");
    lake.load("1.csv", "id,v\n1,a\n2,a\n");
    Snapshot first = lake.table().currentSnapshot();
    lake.expect(0, "tag", "db.t", "2001-01-01");
    lake.load("2.csv", "id,v\n1,b\n");
    Instant time = Instant.ofEpochMilli(first.timestampMillis());

    assertThat(csv(IDS)).isEqualTo("id,v 1,b 2,a");
    for (Object moment :
        List.of(first.snapshotId(), "2001-01-01", time, time.atOffset(ZoneOffset.ofHours(2)))) {
      assertThat(csv(IDS, "--as-of", moment.toString())).isEqualTo("id,v 1,a 2,a");
    }
    assertThat(csv(IDS, "--before-file", "2.csv")).isEqualTo("id,v 1,a 2,a");
    assertThat(csv(IDS, "--before-file", "1.csv")).isEqualTo("id,v");
    lake.load("2.csv", "id,v\n1,c\n");
    assertThat(csv(IDS, "--before-file", "2.csv")).isEqualTo("id,v 1,b 2,a");
    assertThat(refusal(IDS, "--as-of", "2000-01-01")).contains("its history starts at");
    assertThat(refusal(IDS, "--as-of", "12345")).contains("no snapshot id or tag of db.t");
    assertThat(refusal(IDS, "--before-file", "3.csv")).contains("No file 3.csv");
    lake.table().expireSnapshots().expireOlderThan(Long.MAX_VALUE).commit();
    assertThat(refusal(IDS, "--before-file", "2.csv")).contains("has expired");
  }

  @Test
  void filtersThePastInTheTypesOfThePast() {
    lake.configure("partition-by: id");
    lake.load("1.csv", "id,v\n7,a\n10,b\n");
    String first = Long.toString(lake.snapshot());
    lake.load("2.csv", "id,v\n007,c\n");

    assertThat(csv("select v from db.t where id > 8", "--as-of", first)).isEqualTo("v b");
    assertThat(csv("select v from db.t where id > 8", "--before-file", "2.csv")).isEqualTo("v b");
    assertThat(csv("select v from db.t where id > '5'")).isEqualTo("v a");
    lake.table().manageSnapshots().rollbackTo(Long.parseLong(first)).commit();
    assertThat(csv("select v from db.t where id > 8", "--as-of", first)).isEqualTo("v b");
  }

  @Test
  void joinsTablesAndReadsTheOthersAtTheSameMoment() {
    lake.writeConfig(
        """
        tables:
          a.b.names: {source: {path: landing, include: 'n*'}, key: id}
          db.t: {source: {path: landing, include: 't*'}}
        """);
    lake.load("n1.csv", "id,name\n1,ann\n");
    lake.load("t1.csv", "id,v\n1,a\n");
    String then = Long.toString(lake.snapshot());
    lake.load("n2.csv", "id,name\n1,anne\n");
    String join = "select name, v from DB.T join a.b.names using (id)";

    assertThat(csv(join)).isEqualTo("name,v anne,a");
    assertThat(csv(join, "--as-of", then)).isEqualTo("name,v ann,a");
    assertThat(csv("select status from db.t join db.t__files on path = _source_file"))
        .isEqualTo("status loaded");
    assertThat(csv("show tables")).isEqualTo("name a.b.names a.b.names__files db.t db.t__files");
    assertThat(csv("describe db.t")).contains("id,BIGINT", "_loaded_at");
  }

  @Test
  void printsEveryValueWhole() {
    lake.load(
        "a.jsonl",
        """
        {"id":1,"s":"a,\\"b","at":"2024-01-02T03:04:00+01:00","o":{"d":"1500-01-01","l":[1,null]}}
        {"id":2,"s":""}
        """);
    String sql = "select id, s, \"at\", o, id, 1e-7::decimal(9,8) as id_2 from db.t order by 1";

    assertThat(lake.expect(0, "query", sql, "--json").json().get(0).toString())
        .startsWith(
            "{\"id\":1,\"s\":\"a,\\\"b\",\"at\":\"2024-01-02T02:04:00Z\",\"o\":{\"d\":\"1500-01-01\",\"l\":[1,null]},\"id_3\":1,\"id_2\":");
    assertThat(csv(sql)).contains("1,\"a,\"\"b\",2024").endsWith("2,\"\",,,2,0.00000010");
    assertThat(lake.expect(0, "query", "select id, s from db.t where id = 1").out())
        .isEqualTo("id  s\n 1  a,\"b\n");
    assertThat(csv("select '2024-01-01 00:00:00.123456789'::timestamp_ns as t"))
        .endsWith(".123456789");
  }

  @Test
  void streamsLargeResultsWholeAndInOrder() {
    List<String> lines =
        lake.expect(
                0,
                "query",
                "select range % 150000 as n from range(400000) group by 1 order by 1 desc",
                "--format",
                "csv")
            .out()
            .lines()
            .skip(1)
            .toList();
    assertThat(lines.stream().map(Long::valueOf).toList())
        .hasSize(150_000)
        .isSortedAccordingTo(Comparator.reverseOrder());
    assertThat(csv("select range % 150000 from range(400000) group by 1").split(" "))
        .hasSize(150_003);
  }

  @Test
  void aLateErrorIsNotTakenForTheEnd() {
    String sql = "select if(range = 250000, error('too late'), range) as n from range(260000)";
    Lake.Result result = lake.expect(2, "query", sql, "--json");
    assertThat(result.err()).contains("too late");
    assertThat(result.out()).doesNotContain("]");
  }

  @Test
  void saysWhatIsWrongAndChangesNothing() {
    assertThat(refusal("select * from db.t")).contains("has not been loaded yet");
    assertThat(lake.root.resolve("warehouse")).doesNotExist();
    lake.load("1.csv", "id,amount\n1,2\n");

    assertThat(refusal("delete from db.t")).contains("a single SELECT");
    assertThat(refusal("selec 1")).contains("syntax error");
    assertThat(refusal("select amont from db.t")).contains("amont", "amount");
    assertThat(refusal("select * from t")).contains("Name it with its namespace: db.t");
    assertThat(refusal("select * from db.tt")).contains("no table db.tt");
    assertThat(refusal("select * from read_csv('landing/1.csv')")).contains("no access to files");
    assertThat(refusal("select 1", "--json", "--format", "csv")).contains("only one");
    assertThat(lake.rows("id")).containsExactly("1");
    assertThat(lake.root.resolve(".landfall/tmp")).isEmptyDirectory();
  }
}
