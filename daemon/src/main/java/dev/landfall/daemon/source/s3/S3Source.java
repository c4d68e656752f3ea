package dev.landfall.daemon.source.s3;

import dev.landfall.catalog.error.UsageException;
import dev.landfall.catalog.storage.AwsSettings;
import dev.landfall.daemon.source.Address;
import dev.landfall.daemon.source.Source;
import dev.landfall.daemon.source.SourceFile;
import dev.landfall.daemon.source.SourceOptions;
import dev.landfall.daemon.source.version.VersionChannel;
import dev.landfall.daemon.source.version.VersionStream;
import java.io.InputStream;
import java.nio.channels.SeekableByteChannel;
import java.util.List;
import java.util.function.Consumer;
import java.util.function.Predicate;

/** The objects below a prefix. Every read is pinned to the listed ETag. */
public final class S3Source implements Source {
  private static final List<String> OPTIONS =
      List.of(
          "s3.endpoint",
          "s3.access-key-id",
          "s3.secret-access-key",
          "s3.session-token",
          "s3.path-style-access",
          "s3.cross-region-access-enabled",
          "s3.dualstack-enabled",
          "s3.acceleration-enabled",
          "s3.retry.*",
          "client.region",
          "client.factory",
          "client.assume-role.*",
          "client.credentials-provider*",
          "http-client.*",
          "files-in-flight");

  private final Address address;
  private final Bucket bucket;
  private final int filesInFlight;

  private S3Source(Address address, SourceOptions options) {
    this.address = address;
    this.bucket = new Bucket(address, AwsSettings.withDefaults(options.all()));
    this.filesInFlight = options.filesInFlight(16);
  }

  public static Source open(Address address, SourceOptions options) {
    if (address.host().isEmpty() || address.user() != null || address.port() >= 0) {
      throw new UsageException(
          "The source %s must look like s3://bucket/prefix. Keys and the endpoint go in its options, as s3.access-key-id, s3.secret-access-key and s3.endpoint."
              .formatted(address));
    }
    options.allow(OPTIONS);
    options.choice("s3.path-style-access", "false", "true");
    AwsSettings.check(options.all(), "the options of the source " + address);
    return new S3Source(address, options);
  }

  @Override
  public void list(Predicate<String> enter, Consumer<SourceFile> files) {
    new ObjectListing(address, bucket, enter, files).run();
  }

  @Override
  public InputStream open(SourceFile file) {
    return new VersionStream(file, Download.whole(bucket, file));
  }

  @Override
  public SeekableByteChannel openRanges(SourceFile file) {
    return new VersionChannel(file, Download.inRanges(bucket, file));
  }

  @Override
  public void delete(SourceFile file) {
    new ObjectRemoval(bucket, file).delete();
  }

  @Override
  public void move(SourceFile file, String folder) {
    new ObjectRemoval(bucket, file).moveBelow(address.archive(folder), ObjectRemoval.PART_BYTES);
  }

  @Override
  public int filesInFlight() {
    return filesInFlight;
  }

  @Override
  public String describe() {
    return address.toString();
  }

  @Override
  public void close() {
    bucket.close();
  }
}
