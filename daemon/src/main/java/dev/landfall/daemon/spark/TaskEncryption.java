package dev.landfall.daemon.spark;

import dev.landfall.catalog.error.UsageException;
import dev.landfall.daemon.config.SparkConfig;
import java.util.HashMap;
import java.util.Map;
import java.util.Properties;
import java.util.function.Predicate;

/** Sees to it that tasks which carry credentials do not cross the network in the clear. */
final class TaskEncryption {
  private static final String AUTHENTICATE = "spark.authenticate";
  private static final String ENCRYPT = "spark.network.crypto.enabled";
  private static final String SECRET = "spark.authenticate.secret";

  private TaskEncryption() {}

  /**
   * Spark's settings, with encryption turned on where it is needed and can be.
   *
   * @param submitted the system properties, in which {@code spark-submit} puts its own settings
   * @throws UsageException if it is needed, cannot be turned on, and has not been declined
   */
  static Map<String, String> settings(
      SparkConfig config, Properties submitted, Map<String, String> environment) {
    Map<String, String> all = new HashMap<>();
    submitted.stringPropertyNames().forEach(name -> all.put(name, submitted.getProperty(name)));
    all.putAll(config.settings());
    Predicate<String> on = name -> all.getOrDefault(name, "").strip().equalsIgnoreCase("true");
    Predicate<String> off = name -> all.containsKey(name) && !on.test(name);
    String master = all.getOrDefault("spark.master", "local");
    if (!config.carriesCredentials()
        || master.matches("local(-cluster)?(\\[.*])?")
        || off.test(ENCRYPT)
        || on.test("spark.ssl.rpc.enabled")
        || (on.test(AUTHENTICATE) && on.test("spark.authenticate.enableSaslEncryption"))) {
      return config.settings();
    }
    // YARN and Kubernetes make a secret for each application.
    boolean hasSecret =
        master.equals("yarn")
            || master.startsWith("k8s://")
            || all.keySet().stream().anyMatch(name -> name.startsWith(SECRET))
            || environment.containsKey("_SPARK_AUTH_SECRET");
    if (!hasSecret || off.test(AUTHENTICATE)) {
      throw new UsageException(
          "Credentials would travel to Spark's executors in the clear. Turn on %s on the cluster, and give its %s in engine.spark.conf; or let executors sign in by their own environment. On a network that you trust, set %s: false there."
              .formatted(AUTHENTICATE, SECRET, ENCRYPT));
    }
    Map<String, String> settings = new HashMap<>(config.settings());
    settings.put(AUTHENTICATE, "true");
    settings.put(ENCRYPT, "true");
    return settings;
  }
}
