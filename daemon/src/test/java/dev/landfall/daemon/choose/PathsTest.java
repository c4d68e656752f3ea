package dev.landfall.daemon.choose;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Random;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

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
    for (int seed = 0; seed < 20; seed++) {
      List<String> names = new ArrayList<>(sorted);
      Collections.shuffle(names, new Random(seed));
      names.sort(FileOrder::compareNames);
      assertThat(names).isEqualTo(sorted);
    }
  }
}
