package dev.landfall.daemon.cdc;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.params.provider.Arguments.arguments;

import java.util.Arrays;
import java.util.Base64;
import java.util.HexFormat;
import java.util.List;
import java.util.UUID;
import java.util.stream.Stream;
import org.apache.commons.io.FileUtils;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.Arguments;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.MethodSource;
import org.junit.jupiter.params.provider.ValueSource;

class PlaceholderTest extends FeedFixture {
  static Stream<Arguments> forms() {
    byte[] bytes = "__debezium_unavailable_value".getBytes(UTF_8);
    String base64 = "'" + Base64.getEncoder().encodeToString(bytes) + "'";
    String map = "{" + UNAVAILABLE + ":" + UNAVAILABLE + "}";
    return Stream.of(
        arguments("'text'", UNAVAILABLE),
        arguments("'AQI='", base64),
        arguments("'0a0b'", "'" + HexFormat.of().formatHex(bytes) + "'"),
        arguments("['a','b']", "[" + UNAVAILABLE + "]"),
        arguments("['AQI=']", "[" + base64 + "]"),
        arguments("[3,1]", Arrays.toString(bytes)),
        arguments("['" + new UUID(0, 7) + "']", "['" + UUID.nameUUIDFromBytes(bytes) + "']"),
        arguments("{'size':'large'}", map),
        arguments("'{}'", "'" + map.replace("'", "\\'") + "'"));
  }

  @ParameterizedTest
  @MethodSource("forms")
  void everyFormKeepsTheStoredValueInEnvelopesAndWithout(String stored, String placeholder) {
    load(event("c", 100, "'id':1,'big':" + stored + ",'n':1"));
    List<String> before = lake.rows("big");
    load(event("u", 200, "'id':1,'big':" + placeholder + ",'n':2"));
    lake.configure("key: id, cdc: {deleted-column: __deleted}");
    load("{'id':1,'big':" + placeholder + ",'n':3,'__deleted':'false'}");

    assertThat(lake.rows("big")).isEqualTo(before);
    assertThat(lake.rows("n")).containsExactly("3");
  }

  @ParameterizedTest
  @CsvSource({"0123,false", "0312,false", "3210,false", "2301,false", "0231,true", "3210,true"})
  void theRealValueMayArriveLate(String order, boolean history) {
    lake.configure(DEBEZIUM + ", history: " + history);
    loadInOrder(
        order,
        event("c", 100, "'id':1,'body':'first','n':1"),
        event("u", 200, "'id':1,'body':'second','n':2"),
        event("u", 300, "'id':1,'body':" + UNAVAILABLE + ",'n':3"),
        event("u", 400, "'id':1,'body':" + UNAVAILABLE + ",'n':4"));

    assertThat(lake.rows("n", "body"))
        .isEqualTo(
            history ? List.of("1,first", "2,second", "3,second", "4,second") : List.of("4,second"));
  }

  @Test
  void whatLateValuesNeedOutlastsMaintenanceAndTheIndex() throws Exception {
    lake.configure(DEBEZIUM + ", maintenance: {keep-snapshots: 0s}");
    load(event("u", 200, "'id':1,'body':'second','n':2"));
    for (int n = 3; n < 6; n++) {
      load(event("u", 100L * n, "'id':1,'body':" + UNAVAILABLE + ",'n':" + n));
    }
    lake.expect(0, "maintain");
    FileUtils.deleteDirectory(folder.resolve(".landfall/index").toFile());

    load(event("c", 100, "'id':1,'body':'first','n':1"));
    assertThat(lake.rows("n", "body")).containsExactly("5,second");
    load(event("u", 250, "'id':1,'body':'third','n':2"));
    assertThat(lake.rows("n", "body")).containsExactly("5,third");
  }

  @ParameterizedTest
  @CsvSource({"0123,false", "3210,false", "2031,false", "0321,false", "0123,true", "3021,true"})
  void valuesFollowTheirRowFromKeyToKey(String order, boolean history) {
    lake.configure(DEBEZIUM + ", history: " + history);
    loadInOrder(
        order,
        event("c", 100, "'id':1,'body':'first'"),
        event("u", 200, "'id':1,'body':'second'"),
        move(300, 1, 2),
        move(400, 2, 3));

    assertThat(history ? lake.rows("id", "body", "_is_current") : lake.rows("id", "body"))
        .isEqualTo(
            history
                ? List.of("1,first,false", "1,second,false", "2,second,false", "3,second,true")
                : List.of("3,second"));
  }

  @ParameterizedTest
  @ValueSource(strings = {"", ", format-version: 3", ", write: copy-on-write"})
  void keysMayBeTakenOverWithinABatch(String storage) {
    lake.configure(DEBEZIUM + storage);
    load(event("c", 100, "'id':1,'body':'a'"), event("c", 110, "'id':2,'body':'b'"));
    load(move(200, 2, 9), move(300, 1, 2), move(400, 9, 1));
    load(move(300, 1, 2));

    assertThat(lake.rows("id", "body")).containsExactly("1,b", "2,a");
  }

  @ParameterizedTest
  @CsvSource({
    "0123,false",
    "0132,false",
    "3012,false",
    "0231,false",
    "01223,false",
    "0123,true",
    "2013,true"
  })
  void theTwoHalvesOfAMoveMayLandApart(String order, boolean history) {
    lake.configure(DEBEZIUM + ", history: " + history);
    loadInOrder(
        order,
        event("c", 100, "'id':1,'body':'first'"),
        event("u", 200, "'id':1,'body':'second'"),
        event("d", 300, "'id':1"),
        event("c", 300, "'id':2,'body':" + UNAVAILABLE));

    assertThat(lake.rows("id", "body")).endsWith("2,second").hasSize(history ? 3 : 1);
  }

  @Test
  void aMoveFailsIfTheOldRowsLastValuesWereNeverStored() {
    load(event("c", 100, "'id':1,'body':'a'"));
    load(event("u", 200, "'id':1,'body':'b'"), event("d", 300, "'id':1"));

    assertThat(refusal(event("c", 300, "'id':2,'body':" + UNAVAILABLE)))
        .contains("body", "REPLICA IDENTITY FULL");
    lake.expect(0, "reload", "db.t", "--all");
    assertThat(lake.rows("id", "body")).containsExactly("2,b");
  }

  @Test
  void anUpdateThatChangesTheKeyMovesTheRow() {
    load(event("c", 100, "'id':1,'body':'a'"));
    load(
        event("u", 200, "'id':2,'body':" + UNAVAILABLE)
            .replace("'after'", "'before':{'id':1,'body':'a'},'after'"));

    assertThat(lake.rows("id", "body")).containsExactly("2,a");
  }

  @Test
  void aFlattenedKeyChangeCannotBeFollowed() {
    lake.configure("key: id, cdc: {deleted-column: __deleted}");
    load("{'id':1,'body':'a','__deleted':'false'}");

    assertThat(
            refusal(
                "{'id':1,'__deleted':'true'}",
                "null",
                "{'id':2,'body':" + UNAVAILABLE + ",'__deleted':'false'}"))
        .contains("line 3", "body", "REPLICA IDENTITY FULL");
  }

  @Test
  void aTransformMayPassThePlaceholderOnButNotComputeWithIt() {
    lake.configure(DEBEZIUM + ", transform: 'select id, body as text, n * 2 as n from rows'");
    load(event("c", 100, "'id':1,'body':'a','n':1"));
    load(event("u", 200, "'id':1,'body':" + UNAVAILABLE + ",'n':2"));
    assertThat(lake.rows("text", "n")).containsExactly("a,4");

    lake.configure(
        DEBEZIUM + ", transform: 'select id, body as text, length(body) as n from rows'");
    assertThat(refusal(event("u", 300, "'id':1,'body':" + UNAVAILABLE + ",'n':3")))
        .contains("placeholder for body");
  }

  @Test
  void theConnectorMayHaveAPlaceholderOfItsOwn() {
    lake.configure("key: id, cdc: {debezium: {unchanged: __toast}}");
    load(event("c", 100, "'id':1,'body':'a'"), event("u", 200, "'id':1,'body':'__toast'"));

    assertThat(lake.rows("body")).containsExactly("a");
  }

  private static String move(long lsn, int from, int to) {
    return event("d", lsn, "'id':" + from)
        + "\nnull\n"
        + event("c", lsn, "'id':" + to + ",'body':" + UNAVAILABLE);
  }

  @Test
  void sqlServerNumbersTheHalvesOfAMoveApart() {
    String source =
        "'connector':'sqlserver','commit_lsn':'0:%1$d:1','change_lsn':'0:%1$d:0','event_serial_no':%2$d";
    load(event("c", source.formatted(1, 1), "'id':1,'body':'long'"));
    load(
        event("d", source.formatted(2, 1), "'id':1,'body':" + UNAVAILABLE),
        event("c", source.formatted(2, 2), "'id':2,'body':" + UNAVAILABLE));

    assertThat(lake.rows("id", "body")).containsExactly("2,long");
  }
}
