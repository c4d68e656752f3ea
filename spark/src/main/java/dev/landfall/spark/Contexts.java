package dev.landfall.spark;

import java.util.Map;
import java.util.regex.Pattern;
import org.apache.spark.SparkConf;
import org.apache.spark.api.java.JavaSparkContext;

/** Starts Spark, and gives its executors this module and Landfall. */
final class Contexts {
  /** Any other scheme may belong to a cluster manager that is plugged in. */
  private static final Pattern MASTER =
      Pattern.compile(
          "local(?:-cluster)?(?:\\[.+])?|yarn|spark://[^,]+:\\d+(?:,[^,]+:\\d+)*|(?!spark:)[\\w+.-]+://.+");

  private Contexts() {}

  /** Spark would say so only as it starts, which is when the first file has landed. */
  static void checkMaster(Map<String, String> settings) {
    String master = settings.getOrDefault("spark.master", System.getProperty("spark.master"));
    if (master == null) {
      throw new IllegalArgumentException("no master is set, as it must be without spark-submit");
    }
    if (!MASTER.matcher(master).matches()) {
      throw new IllegalArgumentException(
          "the master "
              + master
              + " is not like local[4], spark://host:7077, yarn or k8s://host:443");
    }
  }

  /** Throws {@link IllegalArgumentException} if the settings are at fault. */
  static JavaSparkContext start(Map<String, String> settings) {
    boolean submitted = Boolean.getBoolean("SPARK_SUBMIT");
    if (!submitted && System.getProperty("log4j2.configurationFile") == null) {
      System.setProperty(
          "log4j2.configurationFile",
          String.valueOf(Contexts.class.getResource("log4j2.properties")));
      System.setProperty(
          "landfall.spark.log", "1".equals(System.getenv("LANDFALL_DEBUG")) ? "info" : "off");
    }
    SparkConf conf = new SparkConf();
    settings.forEach(conf::set);
    conf.setIfMissing("spark.app.name", "landfall");
    conf.setIfMissing("spark.scheduler.mode", "FAIR");
    if (!submitted) {
      // It would listen on every address, without a login.
      conf.setIfMissing("spark.ui.enabled", "false");
      if (conf.get("spark.master").startsWith("local")) {
        conf.setIfMissing("spark.driver.host", "127.0.0.1");
      }
    }
    JavaSparkContext context = open(conf);
    try {
      if (!context.isLocal()) {
        if (!submitted) {
          context.addJar(Isolation.ownJar().toString());
        }
        Isolation.ship(context);
      }
    } catch (Exception e) { // Checked ones too.
      if (!context.sc().isStopped()) {
        context.stop();
        throw new IllegalStateException("Landfall cannot be handed to the executors: " + e, e);
      }
    }
    // Spark does not throw when it gives up on a master: it stops in the background.
    if (context.sc().isStopped()) {
      throw new IllegalStateException(
          "the master "
              + conf.get("spark.master")
              + " does not answer, or refuses the application");
    }
    return context;
  }

  private static JavaSparkContext open(SparkConf conf) {
    try {
      return new JavaSparkContext(conf);
    } catch (Exception e) { // Scala throws checked exceptions unannounced.
      String reason = String.valueOf(e.getMessage());
      throw reason.contains("Could not parse Master URL")
          ? new IllegalArgumentException(reason, e)
          : new IllegalStateException(reason, e);
    }
  }
}
