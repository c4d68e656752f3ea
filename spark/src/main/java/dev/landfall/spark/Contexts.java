package dev.landfall.spark;

import java.util.Map;
import org.apache.spark.SparkConf;
import org.apache.spark.api.java.JavaSparkContext;

/** Starts Spark, and gives its executors this module and Landfall. */
final class Contexts {
  private Contexts() {}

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
    if (!conf.contains("spark.master")) {
      throw new IllegalArgumentException("no master is set, as it must be without spark-submit");
    }
    conf.setIfMissing("spark.app.name", "landfall");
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
      return context;
    } catch (RuntimeException e) {
      context.stop();
      throw e;
    }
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
