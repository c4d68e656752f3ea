package dev.landfall.daemon.source.s3;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.landfall.catalog.error.OutageException;
import dev.landfall.daemon.source.Address;
import dev.landfall.daemon.source.SourceFile;
import java.time.Instant;
import java.time.temporal.ChronoUnit;
import java.util.Arrays;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Consumer;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;
import software.amazon.awssdk.core.exception.SdkException;
import software.amazon.awssdk.services.s3.model.EncodingType;
import software.amazon.awssdk.services.s3.model.ListObjectsV2Response;
import software.amazon.awssdk.services.s3.model.S3Object;

/**
 * One listing of a prefix. It is flat, since asking folder by folder would cost a request for each,
 * and leaps over the rest of a folder that is not to be entered.
 */
final class ObjectListing {
  private static final String LAST_CHARACTER = Character.toString(Character.MAX_CODE_POINT);

  private final Address address;
  private final Bucket bucket;
  private final Predicate<String> enter;
  private final Consumer<SourceFile> files;
  private final Map<String, Boolean> entered = new HashMap<>();
  private boolean mayLeap;

  ObjectListing(
      Address address, Bucket bucket, Predicate<String> enter, Consumer<SourceFile> files) {
    this.address = address;
    this.bucket = bucket;
    this.enter = enter;
    this.files = files;
    // Directory buckets list in no order.
    this.mayLeap = !bucket.name().endsWith("--x-s3");
  }

  void run() {
    ListObjectsV2Response page = page(null, null);
    while (true) {
      String refused = report(page.contents());
      if (!page.isTruncated()) {
        return;
      }
      ListObjectsV2Response beyond = refused == null ? null : leap(page.contents(), refused);
      page = beyond != null ? beyond : page(page.nextContinuationToken(), null);
    }
  }

  /** Returns the folder, not entered, in which the page ends; null if there is none. */
  private @Nullable String report(List<S3Object> objects) {
    String prefix = bucket.prefix();
    String refused = null;
    for (S3Object object : objects) {
      if (!object.key().startsWith(prefix)) {
        continue;
      }
      String path = object.key().substring(prefix.length());
      refused = refusedFolder(path);
      // Consoles mark a folder with an empty object whose key ends in a slash.
      if (refused == null && !object.key().endsWith("/")) {
        long modified = ChronoUnit.MICROS.between(Instant.EPOCH, object.lastModified());
        files.accept(new SourceFile(path, object.size(), modified, Pin.token(object.eTag()), null));
      }
    }
    return refused;
  }

  private @Nullable String refusedFolder(String path) {
    for (int slash = path.indexOf('/'); slash >= 0; slash = path.indexOf('/', slash + 1)) {
      String folder = path.substring(0, slash);
      if (!entered.computeIfAbsent(folder, enter::test)) {
        return folder;
      }
    }
    return null;
  }

  /** The page after the folder; null unless the store shows that it lists in order. */
  private @Nullable ListObjectsV2Response leap(List<S3Object> seen, String folder) {
    String end = bucket.prefix() + folder + "/" + LAST_CHARACTER;
    mayLeap &= ascend("", seen) && precedes(seen.get(seen.size() - 1).key(), end);
    if (!mayLeap) {
      return null;
    }
    try {
      ListObjectsV2Response page = page(null, end);
      mayLeap = ascend(end, page.contents());
      return mayLeap ? page : null;
    } catch (OutageException unsupported) {
      // A real outage is met again by the plain request.
      mayLeap = false;
      return null;
    }
  }

  private static boolean ascend(String start, List<S3Object> objects) {
    String previous = start;
    for (S3Object object : objects) {
      if (!precedes(previous, object.key())) {
        return false;
      }
      previous = object.key();
    }
    return true;
  }

  private static boolean precedes(String one, String other) {
    return Arrays.compareUnsigned(one.getBytes(UTF_8), other.getBytes(UTF_8)) < 0;
  }

  private ListObjectsV2Response page(@Nullable String continuation, @Nullable String after) {
    ListObjectsV2Response page;
    try {
      page =
          bucket
              .client()
              .listObjectsV2(
                  request ->
                      request
                          .bucket(bucket.name())
                          .prefix(bucket.prefix())
                          // Keys may hold characters that XML cannot.
                          .encodingType(EncodingType.URL)
                          .startAfter(after)
                          .continuationToken(continuation));
    } catch (SdkException e) {
      throw bucket.outage("list", e);
    }
    if (page.isTruncated() == null
        || (page.isTruncated() && page.nextContinuationToken() == null)) {
      throw new OutageException(
          "Cannot list the source %s: the answer is not a whole listing. Check s3.endpoint and s3.path-style-access."
              .formatted(address));
    }
    return page;
  }
}
