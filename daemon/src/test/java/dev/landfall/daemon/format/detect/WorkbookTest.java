package dev.landfall.daemon.format.detect;

import static org.assertj.core.api.Assertions.assertThat;

import dev.landfall.catalog.Seeds;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.time.LocalDateTime;
import java.time.format.DateTimeFormatter;
import java.time.temporal.ChronoUnit;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Random;
import java.util.Set;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.dhatim.fastexcel.Worksheet;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.ExtendWith;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

@ExtendWith(Seeds.class)
class WorkbookTest extends ReadingTest {
  private static final String HEADER = "<row><c t='inlineStr'><is><t>v</t></is></c></row>";

  /** Styles 1 to 4 are a date, a date and time, a time and a duration. */
  private static byte[] workbook(String properties, String strings, String sheet)
      throws IOException {
    return zip(
        "[Content_Types].xml",
        "<Types/>",
        "xl/workbook.xml",
        "<workbook>" + properties + "<sheets><sheet name='s' id='1'/></sheets></workbook>",
        "xl/_rels/workbook.xml.rels",
        """
        <Relationships><Relationship Id='1' Type='x/worksheet' Target='/xl/s.xml'/>
        <Relationship Id='2' Type='x/styles' Target='styles.xml'/>
        <Relationship Id='3' Type='x/sharedStrings' Target='strings.xml'/></Relationships>
        """,
        "xl/styles.xml",
        """
        <styleSheet><numFmts><numFmt numFmtId='164' formatCode='[$-409]d\\ mmm yyyy" hrs";@'/>
        <numFmt numFmtId='165' formatCode='[h]:mm'/></numFmts><cellXfs><xf/><xf numFmtId='164'/>
        <xf numFmtId='22'/><xf numFmtId='21'/><xf numFmtId='165'/></cellXfs></styleSheet>
        """,
        "xl/strings.xml",
        strings,
        "xl/s.xml",
        "<worksheet><sheetData>" + HEADER + sheet + "</sheetData></worksheet>");
  }

  private Reading.Result cell(String properties, String cell) throws IOException {
    return read.of("a.xlsx", workbook(properties, "<sst/>", "<row>" + cell + "</row>"));
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      quoteCharacter = '`',
      textBlock =
          """
      <c s='1'><v>45376</v></c> | 2024-03-25
      <c s='1'><v>59</v></c> | 1900-02-28
      <c s='1'><v>61</v></c> | 1900-03-01
      <c s='2'><v>45376.999999999</v></c> | 2024-03-26T00:00:00
      <c s='2'><v>45376.500001423611</v></c> | 2024-03-25T12:00:00.123
      <c s='3'><v>0.75</v></c> | 18:00:00
      <c s='4'><v>1.5</v></c> | 1.5
      <c t='d' s='2'><v>2024-03-25T11:59:59.99999999999</v></c> | 2024-03-25T12:00:00
      <c><v>7.0000000000000007E-2</v></c> | 0.07
      <c><v>0.30000000000000004</v></c> | 0.3
      <c><f>100.1-100</f><v>9.9999999999994316E-2</v></c> | 0.1
      <c><v>0.33333333333333331</v></c> | 0.33333333333333331
      <c s='1'><v>45376.5</v></c> | 2024-03-25T12:00:00
      <c><v>9007199254740993</v></c> | 9007199254740993
      <c><f>1+1</f><v>2</v></c> | 2
      <c t='b'><v>0</v></c> | false
      <c t='e'><f>1/0</f><v>#DIV/0!</v></c> | #DIV/0!
      <c t='inlineStr'><is><r><t> a_x0041_</t></r><r><t>&amp;</t></r><rPh><t>x</t></rPh></is></c> | aA&
      """)
  void aCellGivesWhatItsAuthorSaw(String cell, String text) throws IOException {
    assertThat(cell("", cell).rows()).containsExactly(text);
  }

  @Test
  void theSystemOf1904IsHonoured() throws IOException {
    assertThat(cell("<workbookPr date1904='1'/>", "<c s='1'><v>43914</v></c>").rows())
        .containsExactly("2024-03-25");
  }

  @Test
  void aCellWithoutAValueToGiveRejectsItsRow() throws IOException {
    assertThat(cell("", "<c><f>1+1</f><v/></c>").rejects().get(0).defect())
        .contains("no stored result");
    assertThat(cell("", "<c s='1'><v>60</v></c>").rejects().get(0).defect()).contains("date");
  }

  @Test
  void anotherWritersTableIsFoundAmongItsTitleAndTotals() throws IOException {
    Random random = Seeds.random(3);
    List<String> expected = new ArrayList<>();
    ByteArrayOutputStream bytes = new ByteArrayOutputStream();
    try (var workbook = new org.dhatim.fastexcel.Workbook(bytes, "test", "1.0")) {
      Worksheet sheet = workbook.newWorksheet("Fees");
      workbook.newWorksheet("Notes").value(0, 0, "note");
      sheet.value(0, 1, "Fees by day");
      sheet.value(2, 1, "id");
      sheet.value(2, 2, "at");
      for (int row = 3; row < 5000; row++) {
        LocalDateTime at =
            LocalDateTime.of(1950, 1, 1, 0, 0).plus(random.nextLong(1L << 42), ChronoUnit.MILLIS);
        sheet.value(row, 1, row);
        sheet.value(row, 2, at);
        sheet.style(row, 2).format("yyyy-mm-dd hh:mm:ss.000").set();
        expected.add(row + "|" + DateTimeFormatter.ISO_LOCAL_DATE_TIME.format(at));
      }
      sheet.value(5000, 1, "Total");
    }
    var result = read.of("a.XLSX", bytes.toByteArray());
    assertThat(result.names()).containsExactly("id", "at");
    assertThat(result.rows()).as("trial 3").isEqualTo(expected);
    assertThat(result.passedOverLines()).containsExactly(5001L);
    assertThat(result.facts().unread()).containsExactly("Notes");
    assertThat(result.notices()).contains("\"Notes\"", "header on line 3");
    read.sheet = "notes";
    assertThat(read.of("a.xlsx", bytes.toByteArray()).names()).containsExactly("note");
    read.sheet = "Other";
    assertFails(() -> read.of("a.xlsx", bytes.toByteArray()), "\"Fees\", \"Notes\"");
  }

  /**
   * Of sheets named s0, s1 and so on, each as rows between slashes, with its merged ranges after a
   * bar.
   */
  private Reading.Result sheets(String... sheets) throws IOException {
    ByteArrayOutputStream bytes = new ByteArrayOutputStream();
    try (var workbook = new org.dhatim.fastexcel.Workbook(bytes, "test", "1.0")) {
      for (int i = 0; i < sheets.length; i++) {
        Worksheet sheet = workbook.newWorksheet("s" + i);
        String[] parts = sheets[i].split("\\|", -1);
        String[] rows = parts[0].split("/", -1);
        for (int row = 0; row < rows.length; row++) {
          String[] cells = rows[row].split(",", -1);
          for (int column = 0; column < cells.length; column++) {
            sheet.value(row, column, cells[column].isEmpty() ? null : cells[column]);
          }
        }
        for (String range : Arrays.copyOfRange(parts, 1, parts.length)) {
          sheet
              .range(
                  range.charAt(1) - '1',
                  range.charAt(0) - 'A',
                  range.charAt(4) - '1',
                  range.charAt(3) - 'A')
              .merge();
        }
      }
    }
    return read.of("a.xlsx", bytes.toByteArray());
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "Exported from the stock system",
        "Stock/March",
        "Report,Stock/Made,2024-03-25/By,Kim",
        "Stock//Author:,Kim/Unit:,North"
      })
  void aSheetWithATableBeatsACover(String cover) throws IOException {
    var result = sheets(cover, "", "id,item/1,nut");
    assertThat(result.rows()).containsExactly("1|nut");
    assertThat(result.facts().unread()).containsExactly("s0");
  }

  @Test
  void severalTablesAreNamedUnlessOnlyOneHasTheTablesColumns() throws IOException {
    assertFails(
        () -> sheets("About", "id,item/1,nut", "town,land/Oslo,NO"),
        "\"s1\", \"s2\"",
        "format.sheet");
    read.known = Set.of("town", "land");
    assertThat(sheets("id,item/1,nut", "town,land/Oslo,NO").rows()).containsExactly("Oslo|NO");
    assertFails(() -> sheets("town,land/Lund,SE", "town,land/Oslo,NO"), "format.sheet");
  }

  @Test
  void aMergedCellGivesItsValueToEachOfItsRows() throws IOException {
    assertThat(sheets("region,item,bin/north,a,x/,b,y/,c,/south,d,z/,e,|A2:A4|C3:C4").rows())
        .containsExactly("north|a|x", "north|b|y", "north|c|y", "south|d|z", "∅|e|∅");
  }

  @Test
  void mergedGroupsJoinTheNamesBelowThemAndAMergedTitleDoesNot() throws IOException {
    assertThat(
            sheets("Item,From,,To,,/,town,zip,city,code,note/a,b,c,d,e,f|A1:A2|B1:C1|D1:E1")
                .names())
        .containsExactly("Item", "From town", "From zip", "To city", "To code", "note");
    assertThat(sheets("By,Kim Lee/id,item,n/1,a,2|B1:C1").names())
        .containsExactly("id", "item", "n");
    assertThat(sheets("Keys,,Values/id,item,n,fee/1,a,2,3|A1:B1|C1:D1").names())
        .containsExactly("id", "item", "n", "fee");
    assertThat(sheets("Stock/id,item,n/1,a,2|A1:C1").names()).containsExactly("id", "item", "n");
  }

  @Test
  void zerosInPlaceOfResultsRejectTheirRowsAndComputedZerosDoNot() throws IOException {
    String zero = "<row><c><f>1-1</f><v>0</v></c></row>";
    String library = "<calcPr fullCalcOnLoad='1'/>";
    assertThat(read.of("a.xlsx", workbook(library, "<sst/>", zero)).rejectedLines())
        .containsExactly(2L);
    assertThat(read.of("a.xlsx", workbook("", "<sst/>", zero)).rows()).containsExactly("0");
    assertThat(
            read.of(
                    "a.xlsx",
                    workbook(library, "<sst/>", zero + "<row><c><f>2</f><v>2</v></c></row>"))
                .rows())
        .containsExactly("0", "2");
  }

  @Test
  void stringsThatOutgrowMemoryAreReadFromDisk() throws IOException {
    List<String> strings = IntStream.range(0, 400).mapToObj(n -> n + "x".repeat(30_000)).toList();
    String table =
        strings.stream().map(text -> "<si><t>" + text + "</t></si>").collect(Collectors.joining());
    String rows =
        IntStream.range(0, 400)
            .mapToObj(n -> "<row><c t='s'><v>" + n + "</v></c></row>")
            .collect(Collectors.joining());
    assertThat(
            read.of("a.xlsx", workbook("", "<sst>" + table + "</sst>", rows))
                .rows()
                .equals(strings))
        .isTrue();
    assertThat(read.scratch()).isEmptyDirectory();
  }

  @Test
  void entitiesAndBrokenPartsFailTheFile() {
    assertFails(
        () ->
            read.of(
                "a.xlsx",
                workbook("", "<!DOCTYPE sst [<!ENTITY a 'b'>]><sst><si><t>&a;</t></si></sst>", "")),
        "entities");
    assertFails(() -> cell("", "<c><v>1</c>"), "damaged");
    assertFails(() -> cell("", "<c t='s'><v>5</v></c>"), "missing");
    assertFails(() -> cell("", "<c r='XFD2'><v>5</v></c>"), "4,096");
  }
}
