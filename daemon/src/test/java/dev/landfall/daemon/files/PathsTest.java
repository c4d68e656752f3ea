package dev.landfall.daemon.files;

import static org.assertj.core.api.Assertions.assertThat;

import dev.landfall.catalog.Seeds;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.ExtendWith;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

@ExtendWith(Seeds.class)
class PathsTest {
  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      value = {
        "*.csv|a/b/c.csv|true",
        "a/*.csv|a/b/c.csv|false",
        "a/**/*.csv|a/c.csv|true",
        "a/|a/b/c|true",
        "*.{csv,tsv}|x.tsv|true",
        "r[0-9].csv|r7.csv|true",
        "r[7].csv|r[7].csv|true",
        "r[!7].csv|r7.csv|false",
        "a+(b).?sv|a+(b).csv|true",
        "*.csv|x.csvs|false"
      })
  void globsMatchAsInAShell(String glob, String path, boolean matches) {
    assertThat(new Glob(glob).test(path)).isEqualTo(matches);
  }

  @Test
  void numbersInNamesCompareAsNumbers() {
    List<String> sorted =
        List.of(
            "a",
            "a-02",
            "a-2",
            "a-10",
            "a-10x",
            "a-99999999999999999999998",
            "a-99999999999999999999999",
            "a0",
            "b");
    for (int trial = 0; trial < 20; trial++) {
      List<String> names = new ArrayList<>(sorted);
      Collections.shuffle(names, Seeds.random(trial));
      names.sort(FileOrder::compareNames);
      assertThat(names).isEqualTo(sorted);
    }
  }
}
