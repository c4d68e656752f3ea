package dev.landfall.catalog.storage;

import dev.landfall.catalog.error.Secrets;
import dev.landfall.catalog.error.UsageException;
import java.util.HashMap;
import java.util.Map;

/** Iceberg's AWS properties, which sources, warehouses and catalogs share. Loads no AWS class. */
public final class AwsSettings {
  private static final String ENDPOINT = "s3.endpoint";

  private AwsSettings() {}

  /** Adds time-outs, few retries, and what the given properties imply. */
  public static Map<String, String> withDefaults(Map<String, String> given) {
    Map<String, String> properties = new HashMap<>(given);
    properties.putIfAbsent("http-client.apache.connection-timeout-ms", "5000");
    properties.putIfAbsent("http-client.apache.socket-timeout-ms", "30000");
    properties.putIfAbsent("http-client.apache.connection-acquisition-timeout-ms", "60000");
    properties.putIfAbsent("http-client.apache.max-connections", "256");
    properties.putIfAbsent("s3.retry.num-retries", "3");
    properties.putIfAbsent("init-creation-stacktrace", "false");
    if (given.containsKey(ENDPOINT) && System.getenv("AWS_REGION") == null) {
      // Other stores rarely care, and the SDK would ask the EC2 metadata service and then give up.
      properties.putIfAbsent("client.region", "us-east-1");
    }
    if (given.containsKey("client.assume-role.arn")) {
      properties.putIfAbsent("client.factory", "org.apache.iceberg.aws.AssumeRoleAwsClientFactory");
    }
    return properties;
  }

  /** Refuses the mistakes that the SDK would report late and obscurely. */
  public static void check(Map<String, String> properties, String where) {
    if (properties.containsKey("s3.access-key-id")
        != properties.containsKey("s3.secret-access-key")) {
      throw new UsageException(
          "In " + where + ", set both s3.access-key-id and s3.secret-access-key, or neither.");
    }
    String endpoint = properties.get(ENDPOINT);
    if (endpoint != null && !endpoint.matches("https?://[^\\s/@]+(/\\S*)?")) {
      throw new UsageException(
          "In %s, s3.endpoint must look like https://host:port, not %s."
              .formatted(where, Secrets.redact(endpoint)));
    }
  }

  /** Whether the AWS SDK had a part in the failure. */
  public static boolean threw(Throwable failure) {
    return Failures.chain(failure).stream()
        .anyMatch(cause -> cause.getClass().getName().startsWith("software.amazon."));
  }
}
