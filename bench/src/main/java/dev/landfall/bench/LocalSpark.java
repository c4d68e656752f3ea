package dev.landfall.bench;

import java.nio.file.Path;
import org.apache.spark.sql.SparkSession;

/**
 * Spark on two cores and the loopback address, with a warehouse's SQLite catalog as its default.
 */
final class LocalSpark {
  private LocalSpark() {}

  static SparkSession.Builder on(Path warehouse) {
    // A JDBC catalog's name is stored with each table, so this one has to be Landfall's.
    String catalog = "spark.sql.catalog.default";
    return SparkSession.builder()
        .master("local[2]")
        .config("spark.driver.host", "127.0.0.1")
        .config("spark.driver.bindAddress", "127.0.0.1")
        .config("spark.ui.enabled", false)
        .config("spark.sql.shuffle.partitions", 4)
        .config("spark.sql.session.timeZone", "UTC")
        .config("spark.sql.warehouse.dir", warehouse.resolveSibling("spark-warehouse").toString())
        .config(
            "spark.sql.extensions",
            "org.apache.iceberg.spark.extensions.IcebergSparkSessionExtensions")
        .config("spark.sql.defaultCatalog", "default")
        .config(catalog, "org.apache.iceberg.spark.SparkCatalog")
        .config(catalog + ".type", "jdbc")
        .config(catalog + ".uri", "jdbc:sqlite:" + warehouse.resolve("catalog.db"))
        .config(catalog + ".warehouse", warehouse.toString())
        .config(catalog + ".jdbc.schema-version", "V1")
        .config(catalog + ".jdbc.busy_timeout", 30_000)
        .config(catalog + ".cache-enabled", false);
  }
}
