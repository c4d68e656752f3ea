package dev.landfall.catalog.history;

import com.dynatrace.hash4j.hashing.HashValue128;
import com.dynatrace.hash4j.hashing.Hasher128;
import com.dynatrace.hash4j.hashing.Hashing;
import dev.landfall.catalog.rows.Bytes;
import dev.landfall.catalog.rows.Column;
import dev.landfall.catalog.rows.RowBatch;
import dev.landfall.catalog.rows.Tuples;
import dev.landfall.catalog.rows.ValueCodec;
import java.util.concurrent.ThreadLocalRandom;

/** Gives rows the 128-bit hashes that a sorter groups them by. For one thread. */
public final class RowHasher {
  /** Seeded anew in each process, so that no file can be made to collide. */
  private static final Hasher128 HASHER = Hashing.xxh3_128(ThreadLocalRandom.current().nextLong());

  private final Bytes bytes = new Bytes(256);
  private HashValue128 hash = new HashValue128(0, 0);

  /** Hashes every value, exactly as it is stored. */
  public void hashAll(RowBatch rows, int row) {
    bytes.clear();
    for (Column column : rows.columns()) {
      ValueCodec.write(column, row, bytes);
    }
    hash = HASHER.hashBytesTo128Bits(bytes.array(), 0, bytes.size());
  }

  /** Hashes some primitive columns as a key. */
  public void hashKey(RowBatch rows, int[] columns, int row) {
    bytes.clear();
    Tuples.write(rows, columns, row, bytes);
    hash = HASHER.hashBytesTo128Bits(bytes.array(), 0, bytes.size());
  }

  public long high() {
    return hash.getMostSignificantBits();
  }

  public long low() {
    return hash.getLeastSignificantBits();
  }
}
