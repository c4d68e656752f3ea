package dev.landfall.catalog.parquet;

import com.github.luben.zstd.Zstd;
import com.github.luben.zstd.ZstdCompressCtx;
import java.util.Arrays;
import java.util.concurrent.ArrayBlockingQueue;
import java.util.concurrent.BlockingQueue;
import org.jspecify.annotations.Nullable;

/**
 * The buffers and the zstd context that ending a page needs. They are borrowed for the moment, so
 * that they cost the same for hundreds of open files as for one, and nothing for each new file.
 */
final class PageScratch implements AutoCloseable {
  private static final BlockingQueue<PageScratch> IDLE =
      new ArrayBlockingQueue<>(4 * Runtime.getRuntime().availableProcessors());

  /** Buffers that one huge value has stretched past this are not kept. */
  private static final int KEPT_BYTES = 4 << 20;

  private final PageBuffer page = new PageBuffer();
  private int[] ints = {};
  private @Nullable ZstdCompressCtx zstd;

  private PageScratch() {}

  static PageScratch borrow() {
    PageScratch idle = IDLE.poll();
    return idle == null ? new PageScratch() : idle;
  }

  PageBuffer emptyPage() {
    page.truncate(0);
    return page;
  }

  int[] ints(int count) {
    if (ints.length < count) {
      ints = new int[count];
    }
    return ints;
  }

  byte[] zstd(byte[] content, int start, int length, int level) {
    if (zstd == null) {
      zstd = new ZstdCompressCtx();
    }
    int room = Math.toIntExact(Zstd.compressBound(length));
    emptyPage().extend(room);
    int size =
        zstd.setLevel(level).compressByteArray(page.array(), 0, room, content, start, length);
    return Arrays.copyOf(page.array(), size);
  }

  /** Gives this back. */
  @Override
  public void close() {
    boolean kept =
        page.array().length <= KEPT_BYTES && 4L * ints.length <= KEPT_BYTES && IDLE.offer(this);
    if (!kept && zstd != null) {
      zstd.close();
    }
  }
}
