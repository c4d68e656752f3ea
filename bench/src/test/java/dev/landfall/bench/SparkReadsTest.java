package dev.landfall.bench;

import static dev.landfall.bench.SparkSetting.inBothFormats;
import static dev.landfall.bench.SparkSetting.tablesOf;
import static org.apache.spark.sql.functions.col;
import static org.apache.spark.sql.functions.expr;
import static org.apache.spark.sql.functions.sum;
import static org.apache.spark.sql.functions.when;
import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.apache.spark.sql.Column;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Row;
import org.apache.spark.sql.SparkSession;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.ExtendWith;

/** Spark finds in Landfall's tables, in formats 2 and 3, exactly the values that landed. */
@Tag("slow")
@ExtendWith(SparkSetting.Shared.class)
final class SparkReadsTest {
  private static final String VECTORISED = "spark.sql.iceberg.vectorization.enabled";

  private final SparkSetting setting;
  private final SparkSession spark;

  SparkReadsTest(SparkSetting setting) {
    this.setting = setting;
    spark = setting.spark();
  }

  @Test
  void readsEveryPrimitiveTypeThroughDeletesAndFilters() throws IOException {
    RandomFeed feed = new RandomFeed(RandomFeed.PRIMITIVES);
    loadWithChanges("flat", feed, 12_000);
    Dataset<Row> expected = feed.expected(spark).cache();

    for (String name : tablesOf("flat")) {
      assertThat(setting.rows("select distinct file_format from " + name + ".delete_files"))
          .containsExactly(name.endsWith("3") ? "PUFFIN" : "PARQUET");
      for (boolean vectorised : List.of(false, true)) {
        spark.conf().set(VECTORISED, vectorised);
        Dataset<Row> table = spark.sql("select " + feed.columns() + " from " + name);
        assertThat(table.queryExecution().executedPlan().toString().contains("ColumnarToRow"))
            .isEqualTo(vectorised);
        assertSameRows(name, table, expected);
      }
    }
    assertFiltersAgree(tablesOf("flat"), expected, filtersOn(expected));
  }

  @Test
  void readsNestedColumns() throws IOException {
    RandomFeed feed = new RandomFeed(RandomFeed.NESTED);
    loadWithChanges("nested", feed, 1000);
    Dataset<Row> expected = feed.expected(spark).cache();

    for (String name : tablesOf("nested")) {
      assertSameRows(name, spark.sql("select " + feed.columns() + " from " + name), expected);
    }
    assertFiltersAgree(
        tablesOf("nested"),
        expected,
        List.of(expr("address.city = 'c4'"), expr("address is null"), expr("size(numbers) = 2")));
  }

  @Test
  void readsWidenedColumnsNowAndAsTheyWere() throws IOException {
    setting.configure(inBothFormats("widened", "partition-by: part"));
    landParquet(
        "1",
        "1 as id, 'a' as part, 7 as n, 0.5f as f, 1.25 as d, 3l as whole, date '2026-01-02' as t");
    setting.load(1);
    landParquet(
        "2",
        "2 as id, 'b' as part, 5000000000 as n, 0.1d as f, 123456789012345678901.75 as d, 0.5d as whole,"
            + " timestamp_ntz '2026-01-03 04:05:06' as t");
    setting.load(1);

    for (String table : tablesOf("widened")) {
      String select = "select id, n, f, d, whole, t from " + table;
      String old = "1,7,0.5,1.25,3.0,2026-01-02T00:00";
      assertThat(setting.rows(select))
          .containsExactlyInAnyOrder(
              old, "2,5000000000,0.1,123456789012345678901.75,0.5,2026-01-03T04:05:06");
      assertThat(setting.rows(select + " where n = 7 and f = 0.5d and d < 2 and whole = 3"))
          .containsExactly(old);
      assertThat(setting.rows(select + " version as of " + snapshots(table).get(0)))
          .containsExactly("1,7,0.5,1.25,3,2026-01-02");
    }
  }

  @Test
  void travelsInTimeAndFollowsRowsByTheirIds() throws IOException {
    setting.configure(
        inBothFormats("travel", "key: id\ncdc: {op-column: op}\npartition-by: region"));
    setting.land(
        "travel/1.csv", "op,id,region,state\nI,1,eu,new\nI,2,eu,new\nI,3,us,new\nI,4,us,new\n");
    setting.load(1);
    Instant between = Instant.now();
    String lineage = "select id, _row_id from db.travel_v3 where id in (1, 2, 3) order by id";
    List<String> rowIds = setting.rows(lineage);
    setting.land(
        "travel/2.csv", "op,id,region,state\nU,1,eu,paid\nU,3,eu,moved\nD,4,,\nI,5,us,new\n");
    setting.load(1);

    List<String> before = List.of("1,eu,new", "2,eu,new", "3,us,new", "4,us,new");
    List<String> after = List.of("1,eu,paid", "2,eu,new", "3,eu,moved", "5,us,new");
    for (String table : tablesOf("travel")) {
      List<String> ids = snapshots(table);
      spark.sql("alter table " + table + " create tag first_load as of version " + ids.get(0));
      String select = "select id, region, state from " + table + " %s order by id";
      assertThat(setting.rows(select.formatted("version as of " + ids.get(0)))).isEqualTo(before);
      assertThat(setting.rows(select.formatted("version as of 'first_load'"))).isEqualTo(before);
      assertThat(setting.rows(select.formatted("timestamp as of '" + between + "'")))
          .isEqualTo(before);
      assertThat(setting.rows(select.formatted("version as of " + ids.get(1)))).isEqualTo(after);
      assertThat(setting.rows(select.formatted(""))).isEqualTo(after);
    }
    assertThat(setting.rows(lineage)).isEqualTo(rowIds).noneMatch(row -> row.endsWith("null"));
    assertThat(setting.rows("select _row_id from db.travel_v3"))
        .doesNotHaveDuplicates()
        .doesNotContain("null");
    List<String> sequence =
        setting.rows("select sequence_number from db.travel_v3.entries order by 1 desc");
    assertThat(
            setting.rows(
                "select id from db.travel_v3 where _last_updated_sequence_number = "
                    + sequence.get(0)))
        .containsExactlyInAnyOrder("1", "3", "5");
  }

  /** Two rounds of changes, so that the second has deletes of the first to merge. */
  private void loadWithChanges(String name, RandomFeed feed, int rows) throws IOException {
    setting.configure(inBothFormats(name, feed.settings() + "batch: {max-files: 1}"));
    setting.land(name + "/1.jsonl", feed.upserts(IntStream.range(0, rows)));
    setting.land(
        name + "/2.jsonl", feed.upserts(every(31, rows + 500)) + feed.deletes(every(47, rows)));
    setting.land(name + "/3.jsonl", feed.deletes(every(53, rows)) + feed.upserts(every(59, rows)));
    setting.load(3);
  }

  private static IntStream every(int step, int end) {
    return IntStream.iterate(step, id -> id < end, id -> id + step);
  }

  private void landParquet(String folder, String values) {
    spark
        .sql("select " + values)
        .write()
        .parquet(setting.lake().folder().resolve("widened/" + folder).toString());
  }

  private List<String> snapshots(String table) {
    return setting.rows("select snapshot_id from " + table + ".snapshots order by committed_at");
  }

  private static void assertSameRows(String name, Dataset<Row> table, Dataset<Row> expected) {
    assertThat(table.schema().catalogString()).isEqualTo(expected.schema().catalogString());
    List<String> found = asJson(table);
    List<String> wanted = asJson(expected);
    assertThat(found.size()).as("rows of %s", name).isEqualTo(wanted.size());
    for (int i = 0; i < wanted.size(); i++) {
      assertThat(found.get(i)).as("%s, seed %d", name, RandomFeed.SEED).isEqualTo(wanted.get(i));
    }
  }

  private static List<String> asJson(Dataset<Row> rows) {
    String micros =
        "map('timestampFormat', 'y-M-d H:m:s.SSSSSS', 'timestampNTZFormat', 'y-M-d H:m:s.SSSSSS')";
    return rows.selectExpr("to_json(struct(*), " + micros + ")").collectAsList().stream()
        .map(row -> row.getString(0))
        .sorted()
        .toList();
  }

  /** For each column, a stored value and all below it; for some, the nulls. */
  private static List<Column> filtersOn(Dataset<Row> expected) {
    Row sample = expected.drop("unset").na().drop().where("id > 3000").head();
    List<Column> filters = new ArrayList<>();
    for (String name : sample.schema().fieldNames()) {
      Object value = sample.getAs(name);
      filters.add(col(name).equalTo(value));
      // Spark orders UUIDs as text, and Iceberg does not.
      if (!name.equals("guid")) {
        filters.add(col(name).lt(value));
      }
    }
    Stream.of(
            "region is null",
            "small is null",
            "unset is null",
            "wide = double('NaN')",
            "word > '\uFF5E'",
            "essay like '99%'",
            "vast > 0",
            "instant > '2000-01-01'")
        .forEach(filter -> filters.add(expr(filter)));
    return filters;
  }

  private void assertFiltersAgree(
      List<String> tables, Dataset<Row> expected, List<Column> filters) {
    Column fingerprint = expr("hash(id)");
    Row wanted =
        expected
            .select(
                filters.stream()
                    .map(filter -> sum(when(filter, fingerprint)))
                    .toArray(Column[]::new))
            .head();
    for (String table : tables) {
      Dataset<Row> rows = spark.table(table);
      for (int i = 0; i < filters.size(); i++) {
        long found =
            rows.where(filters.get(i)).select(fingerprint).collectAsList().stream()
                .mapToLong(row -> row.getInt(0))
                .sum();
        assertThat(found)
            .as("%s where %s, seed %d", table, filters.get(i), RandomFeed.SEED)
            .isEqualTo(wanted.isNullAt(i) ? 0 : wanted.getLong(i));
      }
    }
  }
}
