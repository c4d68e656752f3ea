package dev.landfall.daemon.reading;

import dev.landfall.daemon.LakeTest;
import java.util.List;
import java.util.stream.Collectors;
import org.apache.iceberg.types.Types;

/** Shows a table as its user sees it, without the columns that Landfall adds. */
abstract class ReadingCase extends LakeTest {
  /** As {@code id:long name:string}. */
  String types() {
    return columns().stream()
        .map(column -> column.name() + ":" + column.type())
        .collect(Collectors.joining(" "));
  }

  List<String> rows() {
    return lake.rows(columns().stream().map(Types.NestedField::name).toArray(String[]::new));
  }

  /** Loads a file, and gives what the run logged. */
  String noticesOf(String name, String content) {
    lake.land(name, content);
    return lake.expect(0, "run", "--once").err();
  }

  private List<Types.NestedField> columns() {
    return lake.table().schema().columns().stream()
        .filter(column -> !column.name().startsWith("_"))
        .toList();
  }
}
