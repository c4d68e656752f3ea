import io.debezium.engine.DebeziumEngine;
import io.debezium.engine.format.Json;
import java.io.FileOutputStream;
import java.io.PrintStream;
import java.io.Reader;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Properties;

/** Runs Debezium's engine with the settings in one file, and writes its records to another. */
class Capture {
  public static void main(String[] arguments) throws Exception {
    Properties settings = new Properties();
    try (Reader in = Files.newBufferedReader(Path.of(arguments[0]))) {
      settings.load(in);
    }
    PrintStream out =
        new PrintStream(new FileOutputStream(arguments[1]), true, StandardCharsets.UTF_8);
    DebeziumEngine.create(Json.class)
        .using(settings)
        .notifying(
            (records, committer) -> {
              for (var record : records) {
                out.println(record.destination() + "\t" + record.value());
                committer.markProcessed(record);
              }
              committer.markBatchFinished();
            })
        .build()
        .run();
    System.exit(1);
  }
}
