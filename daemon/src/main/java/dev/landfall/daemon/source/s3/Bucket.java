package dev.landfall.daemon.source.s3;

import dev.landfall.catalog.error.OutageException;
import dev.landfall.catalog.error.Secrets;
import dev.landfall.catalog.error.UsageException;
import dev.landfall.catalog.storage.AwsFailures;
import dev.landfall.catalog.storage.Failures;
import dev.landfall.daemon.source.Address;
import dev.landfall.daemon.source.FileChangedException;
import dev.landfall.daemon.source.SourceFile;
import dev.landfall.daemon.source.UnreadableFileException;
import java.util.Map;
import org.apache.iceberg.aws.AwsClientFactories;
import org.jspecify.annotations.Nullable;
import software.amazon.awssdk.core.exception.SdkException;
import software.amazon.awssdk.services.s3.S3Client;
import software.amazon.awssdk.services.s3.model.S3Exception;

/** A prefix in a bucket: the client that reaches it, and what that client's failures mean. */
final class Bucket implements AutoCloseable {
  private final Address address;
  private final Map<String, String> properties;
  private @Nullable S3Client client;

  Bucket(Address address, Map<String, String> properties) {
    this.address = address;
    this.properties = properties;
  }

  /** Empty, or ending in a slash, so that {@code in} does not take in {@code inbox}. */
  static String prefixOf(Address address) {
    return address.path().isEmpty() ? "" : address.path().substring(1) + "/";
  }

  String name() {
    return address.host();
  }

  String prefix() {
    return prefixOf(address);
  }

  String key(SourceFile file) {
    return prefix() + file.path();
  }

  synchronized S3Client client() {
    if (client == null) {
      try {
        client = AwsClientFactories.from(properties).s3();
      } catch (IllegalArgumentException e) {
        throw new UsageException(
            "The options of the source %s are wrong: %s.".formatted(address, Failures.reason(e)),
            e);
      }
    }
    return client;
  }

  /** Whether the store answered that the listed version is not there. */
  static boolean isChanged(Exception failure) {
    return failure instanceof S3Exception answer
        && (answer.statusCode() == 412
            || answer.statusCode() == 416
            || (answer.statusCode() == 404 && !AwsFailures.code(answer).equals("NoSuchBucket")));
  }

  /** Tells the troubles of one object from those of the source. */
  RuntimeException readFailure(SourceFile file, Exception failure) {
    if (isChanged(failure)) {
      return new FileChangedException(file.path());
    }
    if (failure instanceof S3Exception answer) {
      String code = AwsFailures.code(answer);
      if (code.equals("InvalidObjectState")) {
        return new UnreadableFileException(
            "it is in an archive tier; restore it, then reload it", failure);
      }
      if (code.equals("AccessDenied") || code.equals("InvalidRequest") || isKeyProblem(code)) {
        // Revoked credentials are answered alike, and must not fail file after file.
        requireListable();
        return new UnreadableFileException(
            "the store refuses it (%s); allow s3:GetObject on it and kms:Decrypt on its key, then reload it"
                .formatted(code),
            failure);
      }
    }
    return outage("read " + file.path() + " in", failure);
  }

  private static boolean isKeyProblem(String code) {
    return code.matches("KMS\\.(Disabled|NotFound|KMSInvalidState|AccessDenied)Exception");
  }

  void requireListable() {
    try {
      client().listObjectsV2(request -> request.bucket(name()).prefix(prefix()).maxKeys(1));
    } catch (SdkException e) {
      throw outage("list", e);
    }
  }

  OutageException outage(String action, Exception failure) {
    return new OutageException(
        Secrets.redact(
            "Cannot %s the source %s: %s".formatted(action, address, AwsFailures.explain(failure))),
        failure);
  }

  @Override
  public synchronized void close() {
    if (client != null) {
      client.close();
      client = null;
    }
  }
}
