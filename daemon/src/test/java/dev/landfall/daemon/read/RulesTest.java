package dev.landfall.daemon.read;

import static org.assertj.core.api.Assertions.assertThat;

import java.nio.file.Path;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class RulesTest {
  @TempDir Path folder;

  @Test
  void rowsMeetTheTransformAndThenTheChecks() {
    Lake lake =
        new Lake(
            folder,
            "transform: \"select id, qty * 2 as twice from rows where kind <> 'test'\", checks: {positive: twice > 0}, columns: {qty: long}");
    Lake.Loaded loaded =
        lake.csv("id,qty,kind\n1,2,real\n2,2,test\n3,-1,real\n4,many,real\n5,5,real\n");
    assertThat(lake.types()).isEqualTo("id long, twice long");
    assertThat(loaded.rows).containsExactly("1|4", "5|10");
    assertThat(loaded.lines).containsExactly(2L, 6L);
    assertThat(loaded.done.filtered()).isEqualTo(1);
    assertThat(loaded.rejectedLines()).containsExactly(4L, 5L);
    assertThat(loaded.rejects.get(0).reason()).contains("positive");
  }

  @Test
  void theInputKeepsItsTypesWhenAFileSaysLittle() {
    Lake lake =
        new Lake(
            folder,
            "transform: 'select zip, qty, d, qty * 2 as twice, upper(zip) as code from rows'");
    List<Lake.Loaded> first =
        lake.batch("zip,qty,d\na1,2,1/22/2020\n", "zip,qty,d\nb,3,2/1/2020\n");
    assertThat(first.get(1).rows).containsExactly("b|3|2020-02-01|6|B");
    assertThat(lake.csv("zip,qty,d\n12.50,,3/4/2020\n").rows)
        .containsExactly("12.50|null|2020-03-04|null|12.50");
    assertThat(lake.csv("zip,qty,d\nx,1,\nx,many,\n").rejectedLines()).containsExactly(3L);
    assertThat(lake.json("{'zip':'y'}").rows).containsExactly("y|null|null|null|Y");
  }

  @Test
  void operationsSurviveATransformOrComeFromIt() {
    Lake lake =
        new Lake(
            folder,
            "key: id, cdc: {op-column: op}, transform: 'select ref + 1 as id, n from rows', checks: {some: n is not null}");
    assertThat(lake.csv("op,ref,n\nI,1,5\nD,2,junk\nX,3,1\n").rows)
        .containsExactly("2|5", "DELETE 3|null");
    assertThat(lake.csv("op,ref,n\nD,7,\n").rows).containsExactly("DELETE 8|null");
    Lake mapped =
        new Lake(
            folder,
            "key: id, cdc: {op-column: op}, transform: \"select id, if(op = 'gone', 'D', 'U') as op from rows\"");
    assertThat(mapped.csv("op,id\nnew,1\ngone,2\n").rows).containsExactly("1", "DELETE 2");
  }

  @Test
  void aFullExportKeepsTheKeyOfARowOnWhichTheTransformFails() {
    Lake lake =
        new Lake(
            folder, "mode: mirror, key: id, transform: 'select id, cast(v as int) as v from rows'");
    assertThat(lake.csv("id,v\n1,5\n2,x\n").rows).containsExactly("1|5", "KEEP 2|null");
  }

  @Test
  void aCheckCopesWithAColumnOfNulls() {
    Lake lake = new Lake(folder, "checks: {positive: amount >= 0}");
    assertThat(lake.csv("id,amount\n1,\n").rows).containsExactly("1|null");
    assertThat(lake.csv("id,amount\n1,-1\n2,2\n").rows).containsExactly("2|2");
  }

  @Test
  void sqlThatFitsNoColumnFailsTheFile() {
    assertThat(new Lake(folder, "transform: select nope from rows").csv("id\n1\n").failure)
        .contains("transform", "nope");
  }
}
