package dev.landfall.catalog.manifest;

import java.util.List;

/**
 * What a file holds, however it is packed.
 *
 * @param sha256 of the unpacked bytes; for an archive of several entries, of their sorted hashes
 * @param head the CRC-32C of the first {@link #HEAD_BYTES}, which rules out most files as a longer
 *     version without reading them; {@link #NO_HEAD} if it is shorter, or that is not known
 * @param entries the hashes of the entries of an archive that has several, up to {@link
 *     #MOST_ENTRIES}
 */
public record ContentDigest(String sha256, long size, long head, List<String> entries) {
  public static final int MOST_ENTRIES = 10_000;
  public static final int HEAD_BYTES = 4096;
  public static final long NO_HEAD = -1;

  /** Of one run of bytes. */
  public ContentDigest(String sha256, long size, long head) {
    this(sha256, size, head, List.of());
  }
}
