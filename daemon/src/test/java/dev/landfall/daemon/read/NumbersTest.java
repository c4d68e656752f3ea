package dev.landfall.daemon.read;

import static org.assertj.core.api.Assertions.assertThat;

import java.nio.file.Path;
import java.util.List;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class NumbersTest {
  @TempDir Path folder;

  @ParameterizedTest
  @CsvSource(
      delimiter = ';',
      quoteCharacter = '`',
      textBlock =
          """
      $1,234.50|$6.25|-$3.00|$-4|($5.00)|$ (6.00)|$ -|7; double; 1234.5|6.25|-3.0|-4.0|-5.0|-6.0|0.0|7.0
      $1,234|$2,500; long; 1234|2500
      1.234,50 €|-6,25\u00a0€|12,- €; double; 1234.5|-6.25|12.0
      R$ 1.234,50|R$ 7,00; double; 1234.5|7.0
      CHF 1’234.50|CHF 12.-; double; 1234.5|12.0
      USD 100|USD 5; long; 100|5
      100 USD|12.50USD; double; 100.0|12.5
      1 234,50 zł|3 zł; double; 1234.5|3.0
      kr. 12,50|kr. 3; double; 12.5|3.0
      ₹1,23,456.50|₹12,34,567; double; 123456.5|1234567.0
      １２００円|300円; long; 1200|300
      12%|7.5 %|-100%|(3%)|0; double; 0.12|0.075|-1.0|-0.03|0.0
      (19.99)|19.99-|5; double; -19.99|-19.99|5.0
      (12)|5|7-; long; -12|5|-7
      ١٢٣|४५|๖; long; 123|45|6
      ١٬٢٣٤٫٥|\u061c-٧; double; 1234.5|-7.0
      1 234|12 345 678|9; long; 1234|12345678|9
      1'234|1\u202f234\u202f567; long; 1234|1234567
      1.234.567|12.345|9; long; 1234567|12345|9
      $5|€6; string; $5|€6
      12%|15; string; 12%|15
      $5M|$6M; string; $5M|$6M
      5 M€|6 M€; string; 5 M€|6 M€
      (1)|(2); string; (1)|(2)
      TOP 10|5; string; TOP 10|5
      USD100|USD200; string; USD100|USD200
      12 kg|3 kg; string; 12 kg|3 kg
      ٠٠٧|١٢; string; ٠٠٧|١٢
      912 345 678|922 333 444; string; 912 345 678|922 333 444
      1.100.200|2.300.400; string; 1.100.200|2.300.400
      """)
  void numbersAreReadAsPeopleShowThem(String values, String type, String stored) {
    Lake lake = new Lake(folder, "format: {delimiter: ',', header: true}");
    Lake.Loaded loaded = lake.csv("v\n\"" + values.replace("|", "\"\n\"") + "\"\n");
    assertThat(lake.types()).isEqualTo("v " + type);
    assertThat(String.join("|", loaded.rows)).isEqualTo(stored);
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = ';',
      textBlock =
          """
      $1,234.50; 1234.50
      1.234,50 €; 1234.50
      (12); -12.00
      19.99-; -19.99
      12%; 0.12
      USD 100; 100.00
      """)
  void aDeclaredColumnTakesAnyAmount(String text, String stored) {
    Lake lake = new Lake(folder, "columns: {v: 'decimal(12,2)'}");
    assertThat(lake.csv("id,v\n1,\"" + text + "\"\n").rows).containsExactly("1|" + stored);
    assertThat(lake.json("{'id':2,'v':'" + text + "'}").rows).containsExactly("2|" + stored);
  }

  @Test
  void anInferredColumnKeepsToOneCurrency() {
    Lake lake = new Lake(folder, "");
    lake.csv("id,v\n1,5\n");
    assertThat(lake.csv("id,v\n2,$6.50\n").rows).containsExactly("2|6.5");
    Lake.Loaded loaded = lake.csv("id,v\n3,€7.00\n4,$8\n");
    assertThat(loaded.rows).containsExactly("4|8.0");
    assertThat(loaded.rejects).singleElement().asString().contains("currency");
  }

  @Test
  void aPercentageDoesNotJoinWholeNumbers() {
    Lake lake = new Lake(folder, "");
    lake.csv("id,v\n1,12\n");
    assertThat(lake.csv("id,v\n2,15%\n3,100%\n").rejectedLines()).containsExactly(2L, 3L);
    assertThat(lake.types()).isEqualTo("id long, v long");
  }

  @Test
  void addressesAndVersionsStayTextBesideDecimalCommas() {
    Lake lake = new Lake(folder, "");
    Lake.Loaded loaded =
        lake.csv("ip;app version;fee\n192.168.100.200;1.10;1,5\n10.100.200.100;1.9;2.500\n");
    assertThat(loaded.rows)
        .containsExactly("192.168.100.200|1.10|1.5", "10.100.200.100|1.9|2500.0");
  }

  @Test
  void aVersionIsNoDate() {
    assertThat(new Lake(folder, "").csv("id,os_version\n1,10.11.12\n").rows)
        .containsExactly("1|10.11.12");
  }

  @Test
  void keysInJsonStringsStayApartToo() {
    Lake lake = new Lake(folder, "key: k");
    lake.json("{'k':12000}");
    assertThat(lake.json("{'k':'12E3'}", "{'k':'7'}").rows).containsExactly("7");
    assertThat(lake.json("{'k':'1.1'}", "{'k':'1.10'}").rows).containsExactly("1.1", "1.10");
  }

  @Test
  void oneVersionOfThreePartsShowsWhatTheOthersAre() {
    Lake lake = new Lake(folder, "");
    lake.csv("id,v\n" + "1,1.10\n".repeat(300) + "2,1.10.1\n");
    assertThat(lake.types()).isEqualTo("id long, v string");
  }

  @Test
  void theMarkOfEarlierFilesIsRemembered() {
    Lake lake = new Lake(folder, "");
    lake.csv("id;fee;lat\n1;1.234,5;52.5\n");
    assertThat(lake.csv("id;fee;lat\n2;2.500;52.520\n").rows).containsExactly("2|2500.0|52.52");
    assertThat(lake.csv("id;fee;lat\n3;2,500;1,000\n").rows).containsExactly("3|2.5|1000.0");
  }

  @Test
  void aNewColumnFollowsTheMarkOfTheOthers() {
    Lake lake = new Lake(folder, "");
    lake.csv("id;fee\n1;1,5\n");
    assertThat(lake.csv("id;fee;tax\n2;3;2.500\n").rows).containsExactly("2|3.0|2500");
  }

  @Test
  void anEarlierFileOfTheBatchShowsTheMarkToo() {
    Lake lake = new Lake(folder, "columns: {fee: double}");
    lake.csv("id;fee\n1;1\n");
    assertThat(lake.batch("id;fee\n2;1,5\n", "id;fee\n3;2.500\n").get(1).rows)
        .containsExactly("3|2500.0");
  }

  @Test
  void theMarkIsRememberedForATransformsInput() {
    Lake lake = new Lake(folder, "transform: 'select id, fee * 2 as twice from rows'");
    lake.csv("id;fee\n1;1,5\n");
    assertThat(lake.csv("id;fee\n2;2.500\n").rows).containsExactly("2|5000.0");
  }

  @Test
  void aMarkInDoubtIsNotGuessed() {
    Lake lake = new Lake(folder, "");
    lake.csv("id,fee\n1,1.5\n");
    assertThat(lake.csv("id;fee\n2;2.500\n").failure).contains("decimal-mark", "line 2");
    Lake.Loaded loaded = lake.csv("id;tax\n2;2.500\n");
    assertThat(loaded.rows).containsExactly("2|null|2.500");
    assertThat(loaded.done.notices()).singleElement().asString().contains("decimal-mark");
  }

  @Test
  void dottedDatesPutAPointBetweenTabsInDoubt() {
    assertThat(new Lake(folder, "").csv("day\tfee\n2024-03-25\t1.234\n").rows)
        .containsExactly("2024-03-25|1.234");
    assertThat(
            new Lake(folder, "columns: {fee: double}").csv("day\tfee\n25.03.2024\t1.234\n").failure)
        .contains("decimal-mark");
  }

  @Test
  void aListBetweenCommasDoesNotMultiplyAnotherColumn() {
    Lake lake = new Lake(folder, "columns: {fee: double}");
    assertThat(lake.csv("tags,fee\n\"1,2\",1.234\n").failure).contains("decimal-mark");
  }

  @Test
  void aFileWithTheOtherMarkIsReadByItsOwnAndEndsTheGuessing() {
    Lake lake = new Lake(folder, "");
    lake.csv("a;b\n1,5;2,5\n");
    assertThat(lake.csv("a;b\n1.5;2.500\n").rows).containsExactly("1.5|2.5");
    assertThat(lake.csv("a;b\n1;2.500\n").failure).contains("decimal-mark");
  }

  @Test
  void aFileThatFollowsTheConventionsIsReadOnce() {
    Lake lake = new Lake(folder, "");
    lake.csv("id;fee;note\n1;1,50 €;a\n2;NULL;b\n");
    lake.opened = 0;
    lake.csv("id;fee;note\n3;4;c\n");
    int once = lake.opened;
    assertThat(lake.csv("id;fee;note\n3;2.500 €;NULL\n4;NULL;d\n").rows)
        .containsExactly("3|2500.0|null", "4|null|d");
    assertThat(lake.opened).isEqualTo(2 * once);
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = ';',
      textBlock =
          """
      1.1|1.10; string; 1.1|1.10
      12E3|12000; string; 12E3|12000
      0|-0; string; 0|-0
      $5|5; string; $5|5
      ١٢|12; string; ١٢|12
      12.0|13.00|14; long; 12|13|14
      2024-03-25T10:00:00.000000001; string; 2024-03-25T10:00:00.000000001
      """)
  void keysThatDifferAsTextStayApart(String keys, String type, String stored) {
    for (String transform : List.of("", ", transform: 'select k from rows'")) {
      Lake lake = new Lake(folder, "key: k, format: {header: true}" + transform);
      Lake.Loaded loaded = lake.csv("k\n" + keys.replace('|', '\n') + "\n");
      assertThat(lake.types()).isEqualTo("k " + type);
      assertThat(String.join("|", loaded.rows)).isEqualTo(stored);
    }
  }

  @Test
  void laterKeysDoNotBecomeOneWithWholeKeys() {
    Lake lake = new Lake(folder, "key: k");
    lake.csv("k,v\n12000,a\n");
    Lake.Loaded loaded = lake.csv("k,v\n12E3,b\n7.0,c\n");
    assertThat(loaded.rows).containsExactly("7|c");
    assertThat(loaded.rejects).singleElement().asString().contains("key", "columns");
    assertThat(lake.csv("k,v\n1.1,d\n1.10,e\n").rows).containsExactly("1.1|d", "1.10|e");
  }

  @Test
  void theKeysOfADeclaredMapAreNoFields() {
    Lake lake =
        new Lake(
            folder,
            "columns: {m: 'map<string,long>', s: 'struct<m: map<string,long>>', t: string}");
    String[] records =
        IntStream.range(0, 9000)
            .mapToObj(n -> "{'m':{'a#':#},'s':{'m':{'b#':1}},'t':{'c#':1}}".replace("#", "" + n))
            .toArray(String[]::new);
    assertThat(lake.json(records).rows)
        .hasSize(9000)
        .endsWith("{a8999=8999}|Record({b8999=1})|{\"c8999\":1}");
  }
}
