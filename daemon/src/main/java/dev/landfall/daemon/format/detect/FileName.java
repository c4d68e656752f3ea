package dev.landfall.daemon.format.detect;

import dev.landfall.daemon.config.FormatConfig;
import dev.landfall.daemon.format.NotDataException;
import java.util.Locale;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * What a file's name says of its format.
 *
 * @param extension in lower case, without those of compression and the numbers of a rotated log;
 *     empty if there is none
 * @param packed whether the name promises compression
 */
record FileName(String extension, boolean packed) {
  private static final Set<String> PACKED = Set.of("gz", "gzip", "zst", "zstd", "bz2", "xz", "zip");
  private static final Set<String> NEVER_DATA =
      Set.of(
          ("md rst pdf doc docx ppt pptx odt ods odp rtf htm html xml yaml yml toml ini cfg conf png"
                  + " jpg jpeg gif svg webp bmp tif tiff ico mp3 mp4 mov wav exe dll so jar class py"
                  + " sh bat js css sql ipynb md5 sha1 sha256 sha512 sig asc gpg pgp bak old orig swp"
                  + " lock db sqlite tar tgz 7z rar avsc")
              .split(" "));

  static FileName of(String path) {
    String name = path.substring(path.lastIndexOf('/') + 1).toLowerCase(Locale.ROOT);
    boolean packed = false;
    for (int dot = name.lastIndexOf('.'); dot > 0; dot = name.lastIndexOf('.')) {
      String suffix = name.substring(dot + 1);
      name = name.substring(0, dot);
      if (PACKED.contains(suffix)) {
        packed = true;
      } else if (!suffix.isEmpty()
          && (NEVER_DATA.contains(suffix) || !Character.isDigit(suffix.charAt(0)))) {
        return new FileName(suffix, packed);
      }
    }
    return new FileName("", packed);
  }

  FileName unpacked() {
    return new FileName(extension, false);
  }

  boolean isNeverData() {
    return NEVER_DATA.contains(extension);
  }

  FormatConfig.@Nullable Kind kind() {
    return switch (extension) {
      case "csv", "tsv", "tab", "psv", "txt", "dat" -> FormatConfig.Kind.CSV;
      case "json", "jsonl", "ndjson" -> FormatConfig.Kind.JSON;
      case "parquet", "parq", "pq" -> FormatConfig.Kind.PARQUET;
      case "avro" -> FormatConfig.Kind.AVRO;
      case "orc" -> FormatConfig.Kind.ORC;
      case "xlsx", "xlsm" -> FormatConfig.Kind.XLSX;
      default -> null;
    };
  }

  /** Whether other content is a fault, rather than some other kind of file. */
  boolean promisesData() {
    return packed || (kind() != null && !extension.equals("txt") && !extension.equals("dat"));
  }

  boolean saysLines() {
    return extension.equals("jsonl") || extension.equals("ndjson");
  }

  String delimiter() {
    return switch (extension) {
      case "tsv", "tab" -> "\t";
      case "psv" -> "|";
      default -> ",";
    };
  }

  NotDataException unknown() {
    return new NotDataException(
        "no known format" + (extension.isEmpty() ? "" : " (." + extension + ")"));
  }
}
