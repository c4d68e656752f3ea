package dev.landfall.daemon.poll;

import static org.assertj.core.api.Assertions.assertThat;

import dev.landfall.daemon.LakeTest;
import org.junit.jupiter.api.Test;

/** A part of a folder must never pass for the whole, nor an old folder for a new one. */
class FolderDeliveryTest extends LakeTest {
  private static final String MIRROR = "mode: mirror, key: id";

  private void export(String folder, String value) {
    lake.land(folder + "/a.csv", "id,v\n1," + value + "\n");
    lake.load(folder + "/b.csv", "id,v\n2," + value + "\n");
  }

  @Test
  void anUndoneFolderComesBackWholeWhenOneFileIsCorrected() {
    lake.configure("delivery: folder", MIRROR);
    export("1", "old");
    export("2", "new");
    lake.expect(0, "undo", "db.t");
    lake.load("2/notes.md", "# Sorry");
    assertThat(lake.rows("id", "v")).containsExactly("1,old", "2,old");
    lake.load("2/b.csv", "id,v\n2,fixed\n");
    assertThat(lake.rows("id", "v")).containsExactly("1,new", "2,fixed");
  }

  @Test
  void aSkippedFileDoesNotApplyItsFolderAgain() {
    lake.configure("delivery: folder, on-change: replace", MIRROR);
    export("1", "old");
    export("2", "new");
    lake.load("1/notes.md", "# About this export");
    lake.configure("delivery: folder, on-change: replace", MIRROR + ", max-rejects: 0");
    lake.run();
    assertThat(lake.rows("id", "v")).containsExactly("1,new", "2,new");
    assertThat(lake.statuses()).contains("1/notes.md:skipped", "1/a.csv:loaded");
  }

  @Test
  void aNewFileInAnOldExportIsHeld() {
    lake.configure("delivery: folder", MIRROR);
    export("1", "old");
    export("2", "new");
    lake.load("1/c.csv", "id,v\n3,old\n", 3);
    assertThat(lake.reason("1/c.csv")).contains("its folder changed after later files");
    assertThat(lake.rows("id", "v")).containsExactly("1,new", "2,new");
    lake.expect(0, "approve", "db.t");
    assertThat(lake.rows("id", "v")).containsExactly("1,old", "2,old", "3,old");
  }

  @Test
  void anIgnoredChangeRemovesNoRows() {
    lake.configure("delivery: folder, on-change: ignore", MIRROR);
    export("1", "old");
    lake.load("1/a.csv", "id,v\n1,changed\n");
    lake.load("1/c.csv", "id,v\n3,late\n");
    assertThat(lake.rows("id", "v")).containsExactly("1,old", "2,old");
    assertThat(lake.reason("1/c.csv")).contains("not whole without 1/a.csv");
  }

  @Test
  void aFileThatIsPutBackStaysPartOfItsFolder() {
    lake.configure("delivery: folder", MIRROR);
    export("1", "old");
    lake.load("1/a.csv", "id,v\n1,\"open\n", 3);
    lake.land("1/a.csv", "id,v\n1,old\n");
    lake.load("1/b.csv", "id,v\n2,new\n");
    assertThat(lake.rows("id", "v")).containsExactly("1,old", "2,new");
  }

  @Test
  void reloadingOneArchivedFileBringsItsFolder() {
    lake.configure("settle: 0s, delivery: folder, after-load: {move-to: archive}", MIRROR);
    export("1", "old");
    lake.expect(0, "reload", "db.t", "1/a.csv");
    assertThat(lake.rows("id", "v")).containsExactly("1,old", "2,old");
  }

  @Test
  void exportsThatOneFolderHeldInTurnAreReloadedApart() {
    lake.configure("settle: 0s, delivery: folder, after-load: {move-to: archive}", MIRROR);
    export("out", "old");
    lake.land("out/c.csv", "id,v\n2,new\n");
    lake.load("out/d.csv", "id,v\n3,new\n");
    lake.expect(0, "reload", "db.t", "out/c.csv");
    assertThat(lake.rows("id", "v")).containsExactly("2,new", "3,new");
    lake.expect(0, "reload", "db.t", "--all");
    assertThat(lake.rows("id", "v")).containsExactly("2,new", "3,new");
  }
}
