package dev.landfall.bench;

import java.io.IOException;
import java.nio.file.Path;
import java.util.List;
import java.util.stream.Stream;
import org.apache.spark.sql.SparkSession;

/**
 * Spark's side of the benchmark, run as a process: {@code append WAREHOUSE FOLDER} or {@code merge
 * WAREHOUSE FILE...}. It prints a line after each commit.
 */
final class SparkJob {
  static final String HEAP = "-Xmx4g";

  private static final String COLUMNS =
      """
      order_id bigint, customer_id bigint, order_date date, status string, country string,
      quantity bigint, amount double, sku string, note string, updated_at timestamp
      """;

  private static final String CREATE =
      """
      create table shop.orders (%s) using iceberg partitioned by (months(order_date))
      tblproperties ('format-version' = '2', 'write.merge.mode' = 'merge-on-read')
      """
          .formatted(COLUMNS);

  // With no tombstones, a stale update would bring a deleted order back. Here it can be told by its
  // time, which is before the order's own date.
  private static final String MERGE =
      """
      merge into shop.orders t using landed s on t.order_id = s.order_id
      when matched and s.updated_at >= t.updated_at and s.op = 'D' then delete
      when matched and s.updated_at >= t.updated_at then update set *
      when not matched and s.op <> 'D' and s.updated_at >= s.order_date then insert *
      """;

  private SparkJob() {}

  public static void main(String[] args) throws IOException {
    try (SparkSession spark = LocalSpark.on(Path.of(args[1])).getOrCreate()) {
      boolean append = args[0].equals("append");
      if (append) {
        spark.sql(CREATE);
      }
      for (String input : List.of(args).subList(2, args.length)) {
        spark
            .read()
            .schema("op string, " + COLUMNS)
            .option("header", true)
            .option("escape", "\"")
            .csv(input)
            .createOrReplaceTempView("landed");
        spark.sql(append ? "insert into shop.orders select * except (op) from landed" : MERGE);
        System.out.println("committed " + input);
      }
    }
  }

  static Child start(String job, Path warehouse, Path... inputs) throws IOException {
    ProcessBuilder command =
        new ProcessBuilder(
            Path.of(System.getProperty("java.home"), "bin", "java").toString(),
            HEAP,
            "@" + Checkout.file("bench/spark.options"),
            "-cp",
            System.getProperty("java.class.path"),
            SparkJob.class.getName(),
            job,
            warehouse.toString());
    Stream.of(inputs).map(Path::toString).forEach(command.command()::add);
    command.environment().put("SPARK_LOCAL_IP", "127.0.0.1");
    return new Child(command, warehouse.resolveSibling("spark.log"));
  }
}
