package dev.landfall.daemon.files;

import static org.assertj.core.api.Assertions.assertThat;

import dev.landfall.daemon.Lake;
import dev.landfall.daemon.config.ConfigFile;
import dev.landfall.daemon.source.local.LocalSource;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class ListingTest {
  private Lake lake;

  @BeforeEach
  void open(@TempDir Path folder) {
    lake = new Lake(folder);
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      value = {
        "exclude: 'old/**'|old|false",
        "exclude: 'old/**'|older|true",
        "exclude: 'old/'|old|false",
        "exclude: '**/{old,tmp}/**/*'|a/tmp|false",
        "exclude: lost+found|a/lost+found|false",
        "exclude: 'old/*'|old|true",
        "exclude: 'old/**/*.csv'|old|true",
        "exclude: '*.json'|export.json|true",
        "include: 'new/*.csv'|old|false",
        "include: 'new/*.csv'|new|true",
        "include: 'new/*.csv'|new/deeper|false",
        "include: '*.csv'|any/depth|true",
        "include: 'r[1]/a.csv'|r[1]|true",
        "pattern: 'eu/{day}/*.csv'|us|false",
        "pattern: 'eu/{day}/*.csv'|eu/1|true"
      })
  void aFolderIsEnteredOnlyIfItMayHoldData(String setting, String folder, boolean entered) {
    assertThat(rules(setting).mayHoldData(folder)).isEqualTo(entered);
  }

  @Test
  void hiddenFoldersAreNamedAndAPartitionIsNotOne() {
    for (String path :
        List.of(
            "_day=1/a.csv",
            "_day=1/b.csv._COPYING_",
            "t/_delta_log/0.json",
            "_temporary/0/_temporary/c.csv",
            ".x=1/d.csv")) {
      lake.land(path, "id\n1\n");
    }
    Listing listing = Listing.of(new LocalSource(lake.landing, false), rules(""), () -> 0);
    assertThat(listing.files()).containsOnlyKeys("_day=1/a.csv");
    assertThat(listing.hidden()).containsOnly("t/_delta_log", "_temporary", ".x=1");
  }

  private PathRules rules(String setting) {
    lake.configure(setting, "");
    return new PathRules(
        ConfigFile.load(lake.root.resolve("landfall.yaml"), Map.of()).tables().get(0).source());
  }
}
