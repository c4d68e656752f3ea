package dev.landfall.daemon.read;

import static org.assertj.core.api.Assertions.assertThat;

import java.nio.file.Path;
import java.util.List;
import java.util.function.IntFunction;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

class GreatMajorityTest {
  @TempDir Path folder;

  @ParameterizedTest
  @CsvSource(
      delimiter = ';',
      textBlock =
          """
      7; unknown; long
      7; <5; long
      7; 2024-03-25; long
      7; 3/4/2024; long
      2.5; 12x; double
      $2.50; free; double
      2024-03-25; see note 3; date
      25/03/2024; 03/25/2024; date
      2024-03-25 10:00; 0; timestamp
      true; maybe; boolean
      """)
  void oneValueInAHundredIsAStray(String usual, String stray, String type) {
    Lake lake = new Lake(folder, "");
    Lake.Loaded loaded = lake.csv(file(200, n -> n % 100 == 50 ? stray : usual));
    assertThat(lake.types()).isEqualTo("id long, v " + type);
    assertThat(loaded.rejectedLines()).containsExactly(52L, 152L);

    lake = new Lake(folder, "");
    assertThat(lake.csv(file(199, n -> n % 100 == 50 ? stray : usual)).rejects).isEmpty();
    assertThat(lake.types()).isEqualTo("id long, v string");
  }

  @ParameterizedTest
  @ValueSource(strings = {"2009", "2001?", "2024-03", "spring 1998"})
  void aVaguerDateIsNoStray(String vague) {
    Lake lake = new Lake(folder, "");
    assertThat(lake.csv(file(500, n -> n == 400 ? vague : "2024-03-25")).rows).hasSize(500);
    assertThat(lake.types()).isEqualTo("id long, v string");
  }

  @Test
  void theShareIsThatOfTheWholeFile() {
    Lake lake = new Lake(folder, "");
    assertThat(lake.csv(file(30_000, n -> n > 10 && n <= 210 ? "soon" : "7")).rejects).hasSize(200);
    lake = new Lake(folder, "");
    assertThat(lake.csv(file(30_000, n -> n == 9 || n > 29_000 ? "soon" : "7")).rejects).isEmpty();
  }

  @ParameterizedTest
  @ValueSource(ints = {0, 4, 9})
  void theShareIsThatOfTheWholeBatch(int odd) {
    Lake lake = new Lake(folder, "");
    List<Lake.Loaded> loaded =
        lake.batch(
            IntStream.range(0, 10)
                .mapToObj(i -> i == odd ? file(1, n -> "soon") : file(12, n -> "7"))
                .toArray(String[]::new));
    assertThat(lake.types()).isEqualTo("id long, v long");
    assertThat(loaded.get(odd).rejectedLines()).containsExactly(2L);
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "None",
        "nan",
        "NaN",
        "#N/A",
        "#NV",
        "#Н/Д",
        "(null)",
        "<NA>",
        "nil",
        "NaT",
        "n.d.",
        "k.A.",
        "undefined",
        "(blank)",
        "--",
        "—",
        ".",
        "?",
        "0000-00-00 00:00:00",
        "00/00/0000"
      })
  void nullsLeaveAColumnItsTypeAtAnyShare(String spelling) {
    Lake lake = new Lake(folder, "");
    String nulls = ("2," + spelling + "," + spelling + "\n").repeat(3);
    assertThat(lake.csv("id,n,d\n1,4,2024-03-25\n" + nulls).rows)
        .containsExactly("1|4|2024-03-25", "2|null|null", "2|null|null", "2|null|null");
    assertThat(lake.csv("id,n,d\n" + nulls).rows).containsOnly("2|null|null");
    assertThat(lake.types()).isEqualTo("id long, n long, d date");
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = ';',
      textBlock =
          """
      1.5; #DIV/0!; double
      7; #¡VALOR!; long
      7; #NAME?; long
      7; #NULL!; long
      7; #####; long
      7; Err:502; long
      2024-03-25; #REF!; date
      2024-03-25; 2023-02-29; date
      2024-03-25; 2024-13-45; date
      2024-03-25; 2024-00-00; date
      25/03/2024; 31/04/2024; date
      25.03.2024; 30.02.2024; date
      25 Mar 2024; 31 Apr 2024; date
      2024-03-25; 10000-01-01; date
      2024-03-25; 0044-03-15 BC; date
      2024-03-25; infinity; date
      2024-03-25 10:00; -infinity; timestamp
      2024-03-25 10:00; 2024-03-25 25:00; timestamp
      2016-12-31T23:59:59Z; 2016-12-31T23:59:60Z; timestamptz
      """)
  void whatCannotBeStoredRejectsItsRowAtAnyShare(String usual, String odd, String type) {
    Lake lake = new Lake(folder, "");
    Lake.Loaded loaded = lake.csv(file(3, n -> n == 0 ? usual : odd));
    assertThat(lake.types()).isEqualTo("id long, v " + type);
    assertThat(loaded.rejectedLines()).containsExactly(3L, 4L);
  }

  @ParameterizedTest
  @CsvSource({
    "2024-03-25, 1234-56-78",
    "10.11.12, 10.15.70",
    "03.04.2024, 03.25.2024",
    "#FFF, #ABC",
    "None, Nat"
  })
  void whatOnlyResemblesThoseIsText(String first, String second) {
    Lake lake = new Lake(folder, "");
    assertThat(lake.csv(file(2, n -> n == 0 ? first : second)).rows)
        .containsExactly("0|" + first, "1|" + second);
  }

  @ParameterizedTest
  @ValueSource(strings = {"91X", "A17", "12345-6789", "SW1A 1AA", "Б12"})
  void codesMakeWholeNumbersTextInOneRunOrInTwo(String code) {
    Lake lake = new Lake(folder, "");
    assertThat(lake.csv(file(500, n -> n == 400 ? code : "7")).rows).hasSize(500);
    assertThat(lake.types()).isEqualTo("id long, v string");

    lake = new Lake(folder, "");
    lake.csv(file(2, n -> "7"));
    assertThat(lake.csv(file(2, n -> n == 0 ? "8" : "see note 3")).rejectedLines())
        .containsExactly(3L);
    assertThat(lake.csv(file(2, n -> n == 0 ? "8" : code)).rows)
        .containsExactly("0|8", "1|" + code);
  }

  @Test
  void codesWidenFromJsonAndThroughATransform() {
    Lake lake = new Lake(folder, "");
    lake.json("{'v':7}");
    assertThat(lake.json("{'v':'91X'}").rows).containsExactly("91X");
    lake = new Lake(folder, "transform: 'select * from rows'");
    lake.csv(file(1, n -> "7"));
    assertThat(lake.csv(file(1, n -> "91X")).rows).containsExactly("0|91X");
  }

  @Test
  void aFilesOwnMarkerIsNullInTextToo() {
    Lake lake = new Lake(folder, "");
    assertThat(lake.csv("n,note\n1,\\N\nNA,NA\n3,a\n").rows)
        .containsExactly("1|\\N", "null|NA", "3|a");
    assertThat(lake.csv("n,note\n1,\\N\n\\N,a\n2,\"\\N\"\n").rows)
        .containsExactly("1|null", "null|a", "2|\\N");
    assertThat(lake.csv("n,note\n1,\\N\n").rows).containsExactly("1|null");
  }

  @Test
  void emptyQuotesAreNullOnlyWhereNothingStandsBare() {
    Lake lake = new Lake(folder, "");
    assertThat(lake.csv("id,v,later\n\"1\",\"a\",\"\"\n\"2\",\"\",\"\"\n").rows)
        .containsExactly("1|a|null", "2|null|null");
    assertThat(lake.csv("id,v,later\n\"3\",\"\",\n").rows).containsExactly("3||null");
    assertThat(lake.csv("id,v,later\n4,\"\",7\n").rows).containsExactly("4||7");
    assertThat(lake.types()).isEqualTo("id long, v string, later long");
  }

  @ParameterizedTest
  @ValueSource(strings = {"NULL", "#N/A", "n/a", "nan"})
  void aColumnOfNullsWaitsForItsType(String spelling) {
    Lake lake = new Lake(folder, "");
    assertThat(lake.csv(file(1, n -> spelling)).rows).containsExactly("0|null");
    lake.csv(file(1, n -> "7"));
    assertThat(lake.types()).isEqualTo("id long, v long");
  }

  @ParameterizedTest
  @ValueSource(strings = {"NA", "None", "-", "n.d.", "#DIV/0!"})
  void aWordForNothingLeavesTheTypeOpen(String word) {
    Lake lake = new Lake(folder, "");
    assertThat(lake.csv(file(1, n -> word)).rows).containsExactly("0|" + word);
    lake.opened = 0;
    assertThat(lake.csv(file(1, n -> word)).rows).containsExactly("0|" + word);
    assertThat(lake.opened).isOne();
    lake.csv(file(1, n -> "7"));
    assertThat(lake.types()).isEqualTo("id long, v long");
  }

  @Test
  void aBareNanAloneLeavesTheTypeOpenAndInfinityIsANumber() {
    Lake lake = new Lake(folder, "");
    assertThat(lake.json("{'x':NaN,'y':-Infinity}").rows).containsExactly("null|-Infinity");
    lake.json("{'x':1.5}");
    assertThat(lake.types()).isEqualTo("x double, y double");
  }

  @Test
  void aBareNanIsNullWhereNoFractionFits() {
    Lake lake = new Lake(folder, "columns: {n: long}");
    assertThat(
            lake.json("{'n':NaN,'day':NaN,'ok':NaN}", "{'n':1,'day':'2024-03-25','ok':true}").rows)
        .containsExactly("null|null|null", "1|2024-03-25|true");
  }

  @Test
  void aQuotedNullIsTextUnlessEverythingIsQuoted() {
    Lake lake = new Lake(folder, "format: {nulls: [void, '']}");
    assertThat(lake.csv("id,v\n1,void\n2,\"void\"\n3,\"\"\n").rows)
        .containsExactly("1|null", "2|void", "3|null");
    assertThat(lake.csv("\"id\",\"v\"\n\"1\",\"void\"\n\"2\",\n").rows)
        .containsExactly("1|null", "2|null");
  }

  private static String file(int rows, IntFunction<String> value) {
    return IntStream.range(0, rows)
        .mapToObj(n -> n + "," + value.apply(n) + "\n")
        .collect(Collectors.joining("", "id,v\n", ""));
  }
}
