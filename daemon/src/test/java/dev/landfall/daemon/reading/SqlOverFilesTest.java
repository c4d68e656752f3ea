package dev.landfall.daemon.reading;

import static org.assertj.core.api.Assertions.assertThat;

import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;

/** Transforms and checks over files that differ from one another. */
class SqlOverFilesTest extends ReadingCase {
  @Test
  void aTransformFindsAColumnUnderAnotherSpellingAndSeesNullsForAMissingOne() {
    lake.configure(
        "transform: 'select * exclude (secret) replace (order_id + 1 as order_id, upper(town) as town) from rows'");
    lake.load("a.csv", "order_id,town,secret\n1,oslo,x\n");
    lake.load("b.csv", "OrderID\n5\n");

    assertThat(types()).isEqualTo("order_id:long town:string");
    assertThat(rows()).containsExactly("2,OSLO", "6,null");
  }

  @Test
  void aCheckMayNameADeclaredColumnThatNoFileHasBrought() {
    lake.configure("columns: {discount: double}, checks: {fair: discount < 1}");
    lake.load("a.csv", "id\n1\n");
    lake.load("b.csv", "id,discount\n2,0.5\n3,7\n", 3);

    assertThat(rows()).containsExactly("1,null", "2,0.5");
  }

  @Test
  @Tag("slow")
  void aFileOnWhichTheTransformOnlyRaisesErrorsIsNotReadToItsEnd() {
    lake.configure("transform: 'select v::int as v from rows', max-rejects: 0");
    lake.load("a.csv", "v\n" + "x\n".repeat(100_000), 3);

    assertThat(lake.reason("a.csv"))
        .containsPattern("at least \\d{4} of its 100000 rows")
        .contains("line 2 ", "'x'");
  }
}
