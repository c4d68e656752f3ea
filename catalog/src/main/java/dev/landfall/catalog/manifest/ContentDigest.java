package dev.landfall.catalog.manifest;

/**
 * What a file holds, however it is packed.
 *
 * @param sha256 of the unpacked bytes; for an archive of several entries, of their sorted hashes
 * @param head the CRC-32C of the first {@link #HEAD_BYTES}, which rules out most files as a longer
 *     version without reading them; {@link #NO_HEAD} if it is shorter, or that is not known
 */
public record ContentDigest(String sha256, long size, long head) {
  public static final int HEAD_BYTES = 4096;
  public static final long NO_HEAD = -1;
}
