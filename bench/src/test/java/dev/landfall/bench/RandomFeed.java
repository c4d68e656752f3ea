package dev.landfall.bench;

import com.fasterxml.jackson.databind.ObjectMapper;
import com.fasterxml.jackson.databind.node.ObjectNode;
import java.math.BigDecimal;
import java.math.BigInteger;
import java.time.Instant;
import java.time.LocalDate;
import java.util.Arrays;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.TreeMap;
import java.util.UUID;
import java.util.function.BiFunction;
import java.util.function.Function;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Encoders;
import org.apache.spark.sql.Row;
import org.apache.spark.sql.SparkSession;

/** A feed of JSON Lines keyed on {@code id}, and the rows that it should leave. */
final class RandomFeed {
  static final long SEED = 20_260_101;

  /** Most values rise with the id, so that wrong statistics would make a filter skip rows. */
  static final List<Field> PRIMITIVES =
      List.of(
          new Field("flag", "boolean", "boolean", (id, random) -> random.nextBoolean()),
          new Field("small", "int", "int", (id, random) -> id / 100 - 50),
          new Field("big", "long", "bigint", (id, random) -> random.nextLong()),
          new Field("single", "float", "float", (id, random) -> (id - 5000) / 8f),
          new Field(
              "wide",
              "double",
              "double",
              (id, random) -> id % 997 == 0 ? "NaN" : id - 5000 + random.nextDouble()),
          decimal("cents", 9, 2),
          decimal("micros", 18, 6),
          decimal("vast", 38, 10),
          new Field(
              "on_day",
              "date",
              "date",
              (id, random) -> LocalDate.ofEpochDay(id / 10 - 500).toString()),
          new Field(
              "wall",
              "timestamp",
              "timestamp_ntz",
              (id, random) -> moment(id, random).replace("Z", "")),
          new Field("instant", "timestamptz", "timestamp", RandomFeed::moment),
          new Field(
              "word",
              "string",
              "string",
              (id, random) -> List.of("", "a", "é", "\uFF5E", "😀").get(id / 700 % 5)),
          // Repeats at first and not later, so that a dictionary overflows within a row group.
          new Field(
              "essay",
              "string",
              "string",
              (id, random) -> id < 1500 ? "same" : id + "-längere-😀-Zeile-" + random.nextLong()),
          new Field(
              "guid",
              "uuid",
              "string",
              (id, random) -> new UUID(random.nextLong(), random.nextLong()).toString()),
          new Field("tag", "fixed[4]", "binary", (id, random) -> "é" + (10 + id / 200)),
          new Field("blob", "binary", "binary", (id, random) -> "ü".repeat(id % 3) + id),
          new Field("unset", "long", "bigint", (id, random) -> null));

  static final List<Field> NESTED =
      List.of(
          new Field("small", "int", "int", (id, random) -> id),
          new Field(
              "numbers",
              "list<long>",
              "array<bigint>",
              (id, random) -> Arrays.asList(id, null, -id).subList(0, id % 4)),
          new Field(
              "counts",
              "map<string, int>",
              "map<string, int>",
              (id, random) -> id % 5 == 0 ? Map.of() : Map.of("k" + id % 7, id)),
          new Field(
              "address",
              "struct<city: string, stops: list<struct<day: date>>>",
              "struct<city: string, stops: array<struct<day: date>>>",
              (id, random) ->
                  Map.of(
                      "city",
                      "c" + id % 9,
                      "stops",
                      Collections.nCopies(id % 3, Map.of("day", "2026-01-0" + (1 + id % 9))))));

  private static final ObjectMapper JSON = new ObjectMapper();
  private static final List<String> REGIONS = Arrays.asList("north", "süd/ost = 1%", null);

  private final List<Field> fields;
  private final Random random = new Random(SEED);
  private final Map<Integer, String> live = new TreeMap<>();

  record Field(
      String name, String type, String sparkType, BiFunction<Integer, Random, Object> value) {}

  RandomFeed(List<Field> fields) {
    this.fields = fields;
  }

  /** The pages, dictionaries and row groups are small, so that a file has many of each. */
  String settings() {
    return """
        key: id
        cdc: {op-column: op}
        partition-by: [region, "truncate(8000, id)"]
        columns: {id: int, %s}
        properties:
          write.parquet.page-row-limit: 300
          write.parquet.dict-size-bytes: 8192
          write.parquet.row-group-size-bytes: 100000
        """
        .formatted(each(field -> field.name() + ": \"" + field.type() + "\""));
  }

  String columns() {
    return "id, region, " + each(Field::name);
  }

  /** Lines that write these keys anew, in any partition, with a null for one value in ten. */
  String upserts(IntStream ids) {
    return ids.mapToObj(this::upsert).collect(Collectors.joining());
  }

  String deletes(IntStream ids) {
    StringBuilder lines = new StringBuilder();
    for (int id : ids.toArray()) {
      live.remove(id);
      lines.append("{\"op\": \"D\", \"id\": ").append(id).append("}\n");
    }
    return lines.toString();
  }

  /** The live rows, as Spark's own JSON reader makes them of the lines. */
  Dataset<Row> expected(SparkSession spark) {
    // That reader would take binary values for Base64.
    String schema =
        each(field -> field.name() + " " + field.sparkType().replace("binary", "string"));
    Stream<String> casts =
        fields.stream()
            .map(field -> "cast(%1$s as %2$s) as %1$s".formatted(field.name(), field.sparkType()));
    return spark
        .read()
        .schema("id int, region string, " + schema)
        .option("mode", "FAILFAST")
        .json(spark.createDataset(List.copyOf(live.values()), Encoders.STRING()))
        .selectExpr(Stream.concat(Stream.of("id", "region"), casts).toArray(String[]::new));
  }

  private String upsert(int id) {
    ObjectNode row = JSON.createObjectNode().put("op", "U").put("id", id);
    row.put("region", REGIONS.get(random.nextInt(REGIONS.size())));
    for (Field field : fields) {
      row.putPOJO(field.name(), random.nextInt(10) == 0 ? null : field.value().apply(id, random));
    }
    live.put(id, row.toString());
    return row + "\n";
  }

  private String each(Function<Field, String> text) {
    return fields.stream().map(text).collect(Collectors.joining(", "));
  }

  /** From negative values of nearly all its digits, through short ones, to such positive values. */
  private static Field decimal(String name, int precision, int scale) {
    String type = "decimal(%d,%d)".formatted(precision, scale);
    BigInteger step = BigInteger.TEN.pow(precision - 4);
    return new Field(
        name,
        type,
        type,
        (id, random) ->
            new BigDecimal(
                step.multiply(BigInteger.valueOf(id - 5000))
                    .add(BigInteger.valueOf(random.nextInt(1000))),
                scale));
  }

  private static String moment(int id, Random random) {
    return Instant.ofEpochSecond((id - 5000) * 100_000L, random.nextInt(1_000_000) * 1000L)
        .toString();
  }
}
