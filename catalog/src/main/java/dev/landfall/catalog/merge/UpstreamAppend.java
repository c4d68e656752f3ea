package dev.landfall.catalog.merge;

import dev.landfall.catalog.scan.LiveRows;
import dev.landfall.catalog.scan.StoredFile;
import java.util.List;
import org.apache.iceberg.Table;
import org.roaringbitmap.RoaringBitmap;

/**
 * Adds every row, and takes out the stored rows that stem from rows which have left another table.
 */
public record UpstreamAppend(Lineages gone) implements UnkeyedWrite {
  @Override
  public List<StoredFile> candidates(Table table) {
    return StoredFile.matching(table, gone.filter(table.schema()));
  }

  @Override
  public RoaringBitmap leaving(Table table, StoredFile file, LiveRows live) {
    return gone.positionsIn(table, file, live);
  }
}
