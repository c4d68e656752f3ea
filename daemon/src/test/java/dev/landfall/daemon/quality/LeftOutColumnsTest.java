package dev.landfall.daemon.quality;

import static org.assertj.core.api.Assertions.assertThat;

import dev.landfall.daemon.Lake;
import dev.landfall.daemon.LakeTest;
import java.util.List;
import org.apache.iceberg.data.IcebergGenerics;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** Every value of the column {@code card} here holds {@code 4111}, which must be kept nowhere. */
class LeftOutColumnsTest extends LakeTest {
  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      quoteCharacter = '`',
      value = {
        "select *, 1 as one from rows|id card n|true",
        "select * replace (trim(card) as card) from rows|id card n|true",
        "select * rename (card as c) from rows|id card n|true",
        "select * exclude (Card) from rows|id n|false",
        "select r.* exclude (r.card) from rows r|id n|false",
        "select * replace (md5(card) as card) from rows|id n|false",
        "select id as card, n::int as m from rows|id n|false",
        "select id, card.brand from rows|id|false",
        "select card.* from rows||false",
        "select * from (select * exclude (card) from rows)|id n|false",
        "with w as (select card as n, id from rows) select * exclude (n) from w|id|false",
        "select id, u.n from rows, unnest([1]) u(n)|id|false",
        "select columns('id') from rows||false"
      })
  void aColumnPassesOnlyIfTheTableShowsItsValue(String sql, String passing, boolean all) {
    try (Transform transform = new Transform(sql)) {
      ColumnLineage lineage = transform.lineage();
      assertThat(
              String.join(
                  " ", List.of("id", "card", "n").stream().filter(lineage::passes).toList()))
          .isEqualTo(passing == null ? "" : passing);
      assertThat(lineage.passesAll()).isEqualTo(all);
    }
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "transform: 'select * exclude (card) from rows'",
        "transform: 'select * replace (length(card) as card) from rows'",
        "transform: 'select id, n, card::bigint % 10 as digit from rows'",
        "transform: 'select id, n from rows', columns: {card: long}",
        "transform: 'select id, n from rows', mode: mirror, key: id",
        "transform: 'select id, n from rows', watermark: {column: id, late: reject}"
      })
  void rejectsShowOnlyTheOtherColumns(String settings) {
    lake.configure(settings + ", checks: {positive: n > 0}");
    lake.load("a.csv", "id,card,n\n5,41110,1\n6,41111,-1\n7,41112\n8,x,41113,1\n9,4111'x,1\n", 3);
    lake.land("b.csv", "id,card,n\n1,41114,1\n5,41115,1\n");
    lake.call("run", "--once");
    assertThat(rejects()).anyMatch(row -> row.contains("{\"id\":\"6\",\"n\":\"-1\"}"));
    assertNowhere();
  }

  @ParameterizedTest
  @ValueSource(strings = {"* exclude (card)", "name, upper(city) as town"})
  void aRowThatIsTakenForTheHeaderIsNotQuoted(String columns) {
    lake.configure("transform: 'select " + columns + " from rows'");
    lake.load("a.csv", "name,card,city\nAnn,c4111,Oslo\n");
    lake.land("b.csv", "Bob,c4111,Rome\nCy,d4111,Bern\n");
    assertThat(lake.expect(3, "run", "--once").err()).doesNotContain("4111");
    assertThat(lake.reason("b.csv")).contains("format.names").doesNotContain("4111");
  }

  @Test
  void brokenJsonIsNotQuoted() {
    lake.configure("transform: 'select * exclude (card) from rows'");
    lake.land("a.jsonl", "{\"id\":1,\"card\":\"4111\"}\n{\"id\":2,\"card\":x4111}\n");
    lake.land("b.jsonl", "{\"id\":3,\"card\":x4111}\n");
    lake.land("c.json", "[{\"id\":4},\n{\"id\":5,\"card\":x4111}]");
    assertThat(lake.expect(3, "run", "--once").err()).contains("c.json").doesNotContain("4111");
    assertThat(lake.rejects()).contains("a.jsonl:2");
    assertNowhere();
  }

  @Test
  void anEventIsNotKeptWithItsEnvelope() {
    lake.configure(
        "cdc: debezium, key: id, max-rejects: 5, transform: 'select * exclude (card) from rows', checks: {positive: n > 0}");
    lake.load(
        "a.jsonl",
        """
        {"op":"c","before":null,"after":{"id":1,"n":1}}
        {"op":"u","before":{"id":1,"card":"4111"},"after":{"id":1,"n":-1}}
        """,
        3);
    assertNowhere();
  }

  @Test
  void whereNothingIsLeftOutTheRejectIsAsTheFileHasIt() {
    lake.configure("transform: 'select id, n::int as n from rows'");
    lake.load("a.csv", "id,n\n1,1\n2,many\n3\n", 3);
    assertThat(rejects())
        .satisfiesExactly(
            row -> assertThat(row).startsWith("2,many,").contains("'many'"),
            row -> assertThat(row).startsWith("3,"));
  }

  private List<String> rejects() {
    return Lake.rows(IcebergGenerics.read(lake.table("db.t__rejects")), "raw", "reason");
  }

  private void assertNowhere() {
    assertThat(rejects()).isNotEmpty().noneMatch(row -> row.contains("4111"));
    assertThat(Lake.rows(IcebergGenerics.read(lake.table("db.t__files")), "reason"))
        .noneMatch(row -> row.contains("4111"));
  }
}
