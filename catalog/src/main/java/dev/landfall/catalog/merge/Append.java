package dev.landfall.catalog.merge;

import dev.landfall.catalog.scan.LiveRows;
import dev.landfall.catalog.scan.StoredFile;
import java.util.List;
import org.apache.iceberg.Table;
import org.roaringbitmap.RoaringBitmap;

/** Adds every row, and takes out the rows of files that were corrected or withdrawn. */
public record Append(FileRows withdrawn) implements UnkeyedWrite {
  @Override
  public RoaringBitmap leaving(Table table, StoredFile file, LiveRows live) {
    RoaringBitmap leaving = new RoaringBitmap();
    withdrawn.read(
        table,
        file,
        live,
        table.schema().select(SystemColumns.SOURCE_FILE, SystemColumns.LOADED_AT),
        (span, rows, positions) -> leaving.add(positions));
    return leaving;
  }

  @Override
  public List<StoredFile> candidates(Table table) {
    return withdrawn.candidates(table);
  }
}
