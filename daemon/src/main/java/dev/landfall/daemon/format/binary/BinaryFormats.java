package dev.landfall.daemon.format.binary;

import dev.landfall.daemon.config.FormatConfig;
import dev.landfall.daemon.format.Content;
import dev.landfall.daemon.format.RawReader;

/** Opens Parquet, Avro and ORC files. */
public final class BinaryFormats {
  private BinaryFormats() {}

  /**
   * A reader whose columns are all {@link RawColumn.Typed}, and whose lines are record numbers. An
   * {@link IOException} of the content is passed on as an {@link UncheckedIOException}.
   */
  public static RawReader open(FormatConfig.Kind kind, Content content) {
    return switch (kind) {
      case PARQUET -> new BinaryReader("Parquet", content, ParquetDecoder::new);
      case AVRO -> new BinaryReader("Avro", content, AvroDecoder::new);
      case ORC -> new BinaryReader("ORC", content, OrcDecoder::new);
      default -> throw new IllegalArgumentException(kind + " has no types of its own");
    };
  }
}
