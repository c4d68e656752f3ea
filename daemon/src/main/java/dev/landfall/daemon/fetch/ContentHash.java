package dev.landfall.daemon.fetch;

import dev.landfall.catalog.manifest.ContentDigest;
import java.security.MessageDigest;
import java.util.HexFormat;
import java.util.List;
import java.util.zip.CRC32C;
import org.apache.commons.codec.digest.DigestUtils;

/** Takes the digest of bytes as they pass. */
final class ContentHash {
  private final MessageDigest sha256 = DigestUtils.getSha256Digest();
  private final CRC32C head = new CRC32C();
  private long size;

  void update(byte[] bytes, int start, int length) {
    sha256.update(bytes, start, length);
    if (size < ContentDigest.HEAD_BYTES) {
      head.update(bytes, start, (int) Math.min(length, ContentDigest.HEAD_BYTES - size));
    }
    size += length;
  }

  long size() {
    return size;
  }

  /** Of the bytes so far; more may follow. */
  ContentDigest digest() {
    try {
      return new ContentDigest(
          HexFormat.of().formatHex(((MessageDigest) sha256.clone()).digest()),
          size,
          size < ContentDigest.HEAD_BYTES ? ContentDigest.NO_HEAD : head.getValue());
    } catch (CloneNotSupportedException e) {
      throw new IllegalStateException(e);
    }
  }

  /** The digest of an archive with these entries, in whatever order and under whatever names. */
  static ContentDigest ofEntries(List<ContentDigest> entries) {
    List<String> hashes = entries.stream().map(ContentDigest::sha256).sorted().toList();
    return entries.size() == 1
        ? entries.get(0)
        : new ContentDigest(
            DigestUtils.sha256Hex(String.join("", hashes)),
            entries.stream().mapToLong(ContentDigest::size).sum(),
            ContentDigest.NO_HEAD,
            hashes.size() > ContentDigest.MOST_ENTRIES ? List.of() : hashes);
  }
}
