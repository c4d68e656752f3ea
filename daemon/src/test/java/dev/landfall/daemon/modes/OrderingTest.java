package dev.landfall.daemon.modes;

import static org.assertj.core.api.Assertions.assertThat;

import dev.landfall.daemon.LakeTest;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Edges of ordering that are worth stating apart from the model. */
class OrderingTest extends LakeTest {
  @ParameterizedTest
  @ValueSource(strings = {"012", "021", "102", "120", "201", "210"})
  void aTruncateTakesItsPlaceInTheOrderWheneverItArrives(String arrival) {
    lake.configure("key: id, cdc: debezium, sequence-by: source.lsn");
    List<String> files =
        List.of(event("c", 1, 10), event("c", 2, 15) + event("t", 0, 20), event("c", 3, 30));

    arrival.chars().forEach(file -> lake.load(file + ".jsonl", files.get(file - '0')));

    assertThat(lake.rows("id")).containsExactly("3");
  }

  @Test
  void aDeleteWithoutOrderingEndsAVersionWhereItBeganAndAnEqualChangeReopensIt() {
    lake.configure("key: id, sequence-by: at, cdc: {op-column: op}, history: true");
    lake.load("1.csv", "op,id,at\nI,1,5\nD,1,\n");
    assertThat(lake.rows("_valid_from", "_valid_to", "_is_current")).containsExactly("5,5,false");

    lake.load("2.csv", "op,id,at\nI,1,5\n");
    assertThat(lake.rows("_valid_from", "_valid_to", "_is_current")).containsExactly("5,null,true");
  }

  @ParameterizedTest
  @ValueSource(strings = {"hard", "soft"})
  void aDeletedKeyMayReturnWhenTheFirstOfEqualsWins(String deletes) {
    lake.configure("key: id, ties: first, cdc: {op-column: op}, deletes: " + deletes);

    lake.load("1.csv", "op,id,v\nI,1,a\nD,1,\nI,1,b\nI,1,c\n");

    assertThat(lake.rows("id", "v")).containsExactly("1,b");
  }

  private static String event(String operation, int id, int lsn) {
    String after = operation.equals("t") ? "null" : "{\"id\":" + id + "}";
    return "{\"before\":null,\"after\":"
        + after
        + ",\"source\":{\"lsn\":"
        + lsn
        + "},\"op\":\""
        + operation
        + "\"}\n";
  }
}
