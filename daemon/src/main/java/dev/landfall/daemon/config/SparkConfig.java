package dev.landfall.daemon.config;

import dev.landfall.catalog.error.Secrets;
import java.util.LinkedHashMap;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * The {@code engine.spark} setting.
 *
 * @param settings Spark's own, with the master among them if it is set; secrets too
 * @param taskBytes about how many bytes of rows one task takes
 */
public record SparkConfig(Map<String, String> settings, long taskBytes) {
  private static final long TASK_BYTES = 128L << 20;

  /** Null for the local engine. */
  static @Nullable SparkConfig read(Setting engine) {
    if (!engine.unless("local").isSet()) {
      return null;
    }
    if (engine.isText() || !engine.allow("spark").get("spark").isSet()) {
      throw engine.expected("local, or a map such as {spark: {master: \"spark://host:7077\"}}");
    }
    Setting spark = engine.get("spark").allow("master", "conf", "task-size");
    Map<String, String> settings = new LinkedHashMap<>(spark.get("conf").map(Setting::anyText));
    spark
        .get("conf")
        .entries()
        .forEach(
            (name, value) ->
                value.refuseIf(
                    !name.startsWith("spark."),
                    "is no setting of Spark's, which all start with spark."));
    if (spark.get("master").isSet()) {
      settings.put("spark.master", spark.get("master").text());
    }
    Secrets.rememberIn(settings);
    return new SparkConfig(
        Map.copyOf(settings), spark.get("task-size").or(TASK_BYTES, Quantities::size));
  }

  @Override
  public String toString() {
    return "SparkConfig";
  }
}
