package dev.landfall.daemon.fetch;

import dev.landfall.catalog.manifest.ContentDigest;
import dev.landfall.daemon.config.TableConfig;
import dev.landfall.daemon.format.BadFileException;
import dev.landfall.daemon.format.NotDataException;
import dev.landfall.daemon.format.ReadHints;
import dev.landfall.daemon.format.UnpackedTap;
import dev.landfall.daemon.format.detect.Formats;
import java.io.IOException;
import java.io.InputStream;
import java.io.PushbackInputStream;
import java.io.UncheckedIOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Objects;
import java.util.Set;
import java.util.function.LongFunction;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/** Finds out, without parsing a file, whether it holds or begins with some known content. */
public final class ContentProbe {
  /**
   * What a file's content was found to be.
   *
   * @param beginnings the SHA-256 of its first so many bytes, for the lengths asked about
   * @param whole null if it was not read to its end
   */
  public record Result(Set<String> beginnings, @Nullable ContentDigest whole) {
    public boolean is(ContentDigest content) {
      return whole != null && whole.sha256().equals(content.sha256());
    }

    public boolean beginsWith(ContentDigest content) {
      return is(content) || beginnings.contains(content.sha256());
    }
  }

  private final ReadHints hints;
  private final boolean readsToEnd;

  public ContentProbe(TableConfig config, Path scratch) {
    hints = new ReadHints(config.format(), null, null, false, scratch);
    // A mailbox server counts a download that is broken off, and may allow only one.
    readsToEnd = config.source().path().matches("(?i)(sftp|ftps?)://.*");
  }

  /** For one earlier content. */
  public Result probe(LandedFile file, ContentDigest earlier) {
    return probe(
        file,
        head ->
            earlier.head() == ContentDigest.NO_HEAD || earlier.head() == head
                ? List.of(earlier.size())
                : List.of());
  }

  /**
   * Reads no further than it must.
   *
   * @param lengths given the content's {@link ContentDigest#head}, those worth a hash, ascending
   */
  public Result probe(LandedFile file, LongFunction<Iterable<Long>> lengths) {
    List<Result> parts = new ArrayList<>();
    UnpackedTap tap =
        (bytes, isEntry) -> {
          parts.add(read(bytes, lengths, isEntry || readsToEnd));
          throw NotDataException.empty();
        };
    try {
      if (!Formats.unpack(file, hints, tap)) {
        try (InputStream bytes = file.open()) {
          return read(bytes, lengths, readsToEnd);
        }
      }
    } catch (BadFileException | IOException | UncheckedIOException e) {
      // Damage is for the reading to report.
      parts.clear();
    }
    file.rethrowTrouble();
    List<ContentDigest> entries =
        parts.stream().map(Result::whole).filter(Objects::nonNull).toList();
    return parts.size() == 1
        ? parts.get(0)
        : new Result(Set.of(), parts.isEmpty() ? null : ContentHash.ofEntries(entries));
  }

  /** The content of a file that a reader has just read. */
  public ContentDigest digestOf(LandedFile file) {
    ContentDigest seen = file.contentSeen();
    ContentDigest whole =
        seen != null ? seen : probe(file, head -> List.of(Long.MAX_VALUE)).whole();
    return whole != null ? whole : file.rawDigest();
  }

  private static Result read(InputStream bytes, LongFunction<Iterable<Long>> lengths, boolean toEnd)
      throws IOException {
    byte[] start = bytes.readNBytes(ContentDigest.HEAD_BYTES + 1);
    ContentHash ofStart = new ContentHash();
    ofStart.update(start, 0, start.length);
    PushbackInputStream in = new PushbackInputStream(bytes, start.length + 1);
    in.unread(start);
    ContentHash hash = new ContentHash();
    Set<String> beginnings = new HashSet<>();
    byte[] buffer = new byte[start.length <= ContentDigest.HEAD_BYTES ? start.length + 1 : 1 << 16];
    for (long length : lengths.apply(ofStart.digest().head())) {
      if (!advance(in, hash, length, buffer)) {
        return new Result(beginnings, hash.digest());
      }
      if (length >= ContentDigest.HEAD_BYTES || isLineEnd(start, (int) length)) {
        beginnings.add(hash.digest().sha256());
      }
    }
    boolean more = advance(in, hash, toEnd ? Long.MAX_VALUE : hash.size() + 1, buffer);
    return new Result(beginnings, more ? null : hash.digest());
  }

  /** A short file that ends in "1" is not continued by one that has "10" there. */
  private static boolean isLineEnd(byte[] text, int at) {
    return IntStream.of(at - 1, at)
        .anyMatch(
            i -> i >= 0 && i < text.length && (text[i] == '\n' || text[i] == '\r' || text[i] == 0));
  }

  /** False if the stream ends before this length. */
  private static boolean advance(InputStream in, ContentHash hash, long length, byte[] buffer)
      throws IOException {
    while (hash.size() < length) {
      int read = in.read(buffer, 0, (int) Math.min(buffer.length, length - hash.size()));
      if (read < 0) {
        return false;
      }
      hash.update(buffer, 0, read);
    }
    return true;
  }
}
