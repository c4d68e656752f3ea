package dev.landfall.daemon.quality;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.landfall.catalog.error.UsageException;
import dev.landfall.catalog.rows.Column;
import dev.landfall.catalog.rows.RowBatch;
import dev.landfall.daemon.format.BadFileException;
import java.util.Arrays;
import java.util.List;
import java.util.Set;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.apache.iceberg.types.Types;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

class TransformTest {
  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      quoteCharacter = '`',
      textBlock =
          """
          select qty::int * 2 as twice from rows where id <> 1             | 0:[10] 2:[14]
          /* a */ SELECT* exclude (id) FROM Rows; -- done                  | 0:[5] 1:[5] 2:[7]
          from rows select qty where id > 0                                | 1:[5] 2:[7]
          select qty from rows order by id desc                            | 0:[5] 1:[5] 2:[7]
          select qty.concat('x') as q from rows                            | 0:[5x] 1:[5x] 2:[7x]
          select r.qty, r from rows r where id = 2                         | 2:[7, Record(2, 7)]
          select #2 from rows where id = 2                                 | 2:[7]
          select unnest(range(id)) as n from rows                          | 1:[0] 2:[0] 2:[1]
          select sum(n) from rows, unnest([id, 10]) t(n)                   | 0:[10] 1:[11] 2:[12]
          select count(*), max(qty) from rows                              | 0:[1, 5] 1:[1, 5] 2:[1, 7]
          select count(*) from rows where id = 1                           | 0:[0] 1:[1] 2:[0]
          select id, sum(id) over () as total from rows                    | 0:[0, 0] 1:[1, 1] 2:[2, 2]
          select (select max(id) from rows) as top from rows               | 0:[0] 1:[1] 2:[2]
          with big as (from rows where qty > '5') select id from big       | 2:[2]
          select qty from rows where id = 0 union all select 'x' from rows where id = 2 | 0:[5] 2:[x]
          select w from rows left join (values ('7', 'seven')) v(qty, w) using (qty) | 0:[null] 1:[null] 2:[seven]
          select id, w from rows full join (values (1, 'one')) v(id, w) using (id) where id <> 1 | 0:[0, null] 2:[2, null]
          """)
  void eachRowMeetsTheQueryAloneAndKeepsItsOrigin(String sql, String expected) {
    Transform.Result result = apply(sql, Orders.of("5", "5", "7"));

    assertThat(result.errors()).isEmpty();
    assertThat(show(result)).isEqualTo(expected);
  }

  @ParameterizedTest
  @ValueSource(strings = {"select qty::int as n from rows", "select max(qty::int) as n from rows"})
  void onlyTheRowsThatRaiseAnErrorAreRejected(String sql) {
    Set<Integer> bad = Set.of(0, 2047, 2048, 2999);
    String[] quantities =
        IntStream.range(0, 3000)
            .mapToObj(i -> bad.contains(i) ? "x" + i : "" + i)
            .toArray(String[]::new);

    Transform.Result result = apply(sql, Orders.of(quantities));

    assertThat(result.errors().keySet()).isEqualTo(bad);
    assertThat(result.errors().get(2047))
        .startsWith("transform: Conversion")
        .contains("x2047")
        .doesNotContain("\n");
    assertThat(result.origins())
        .containsExactly(IntStream.range(0, 3000).filter(i -> !bad.contains(i)).toArray());
    for (int row = 0; row < result.rows().size(); row++) {
      assertThat(result.rows().column(0).get(row)).isEqualTo(result.origins()[row]);
    }
  }

  @Test
  void anErrorFarIntoALongResultLosesNoOtherRow() {
    String[] quantities = new String[3000];
    Arrays.fill(quantities, "1");
    quantities[2990] = "x";

    Transform.Result result =
        apply("select qty::int, unnest(range(100)) from rows", Orders.of(quantities));

    assertThat(result.errors()).containsOnlyKeys(2990);
    assertThat(result.rows().size()).isEqualTo(299_900);
  }

  @Test
  void anEmptyBatchStillGivesTheFields() {
    Transform.Result result = apply("select *, id / 2 as half from rows", Orders.of());

    assertThat(result.fields().stream().map(field -> field.name() + " " + field.type()))
        .containsExactly("id long", "qty string", "half double");
    assertThat(result.rows().size()).isZero();
  }

  @Test
  void aColumnMayBeNamedRowid() {
    List<Types.NestedField> fields =
        List.of(Types.NestedField.optional(1, "rowid", Types.LongType.get()));
    try (Transform transform = new Transform("select rowid from rows")) {
      RowBatch rows = RowBatch.of(List.of(Column.repeating(Types.LongType.get(), 9, 2)));
      assertThat(show(transform.apply(fields, rows))).isEqualTo("0:[9] 1:[9]");
    }
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "select qty from rows",
        "select upper(qty) as loud from rows",
        "select * replace (trim(qty) as qty) from (select qty from rows)",
        "select * exclude (id) rename (qty as amount) from rows",
        "with a as (select qty as b from rows) select b as c from a"
      })
  void whatARecordDidNotMentionStaysAbsent(String sql) {
    Column quantities = Column.of(Types.StringType.get(), 2);
    quantities.addAbsent();
    quantities.addNull();
    RowBatch rows = RowBatch.of(List.of(Orders.of("", "").column(0), quantities));

    Column output = apply(sql, rows).rows().column(0);

    assertThat(List.of(output.isAbsent(0), output.isAbsent(1), output.isNull(1)))
        .containsExactly(true, false, true);
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      quoteCharacter = '`',
      textBlock =
          """
          selec id from rows                                   | syntax error
          select id from rows; select 2                        | one statement
          delete from rows                                     | single SELECT
          ``                                                   | one statement
          select id from orders                                | must read from
          select id from main.rows                             | must read from
          select ? from rows                                   | parameters
          select * from rows, read_csv('a.csv')                | no access to files
          select distinct qty from rows                        | DISTINCT
          select * from rows limit 10                          | LIMIT
          select qty, count(*) from rows group by all          | GROUP BY
          select * from rows using sample 1                    | sample
          select lag(id) over (order by id) from rows          | window
          from rows qualify row_number() over () = 1           | QUALIFY
          """)
  void sqlThatCannotSuitAnyFileIsRefusedAtOnce(String sql, String cause) {
    assertThatThrownBy(() -> new Transform(sql))
        .isInstanceOf(UsageException.class)
        .hasMessageStartingWith("transform")
        .hasMessageContaining(cause);
  }

  @ParameterizedTest
  @CsvSource({"select price from rows, price", "'select *, 1 as qty from rows', qty twice"})
  void sqlThatDoesNotFitAFileFailsIt(String sql, String cause) {
    assertThatThrownBy(() -> apply(sql, Orders.of()))
        .isInstanceOf(BadFileException.class)
        .hasMessageStartingWith("transform")
        .hasMessageContaining(cause);
  }

  @Test
  void aResultThatWouldFillTheHeapFailsTheFile() {
    assertThatThrownBy(
            () ->
                apply("select repeat(qty, 20000), unnest(range(100000)) from rows", Orders.of("a")))
        .isInstanceOf(BadFileException.class)
        .hasMessageContaining("transform turns 1 rows into more than");
  }

  @Test
  void threadsWithDifferentFieldsShareOneTransform() {
    try (Transform transform = new Transform("select * from rows where id = 1")) {
      IntStream.range(0, 40)
          .parallel()
          .forEach(
              i -> {
                RowBatch rows = Orders.of("a", "q" + i);
                int width = 1 + i % 2;
                Transform.Result result =
                    transform.apply(
                        Orders.FIELDS.subList(0, width),
                        RowBatch.of(rows.columns().subList(0, width)));
                assertThat(show(result)).isEqualTo(width == 1 ? "1:[1]" : "1:[1, q" + i + "]");
              });
    }
  }

  private static Transform.Result apply(String sql, RowBatch rows) {
    try (Transform transform = new Transform(sql)) {
      return transform.apply(Orders.FIELDS, rows);
    }
  }

  private static String show(Transform.Result result) {
    return IntStream.range(0, result.rows().size())
        .mapToObj(
            row ->
                result.origins()[row]
                    + ":"
                    + result.rows().columns().stream().map(c -> c.get(row)).toList())
        .collect(Collectors.joining(" "));
  }
}
