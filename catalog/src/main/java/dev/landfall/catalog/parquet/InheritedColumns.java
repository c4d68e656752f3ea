package dev.landfall.catalog.parquet;

import static java.util.Objects.requireNonNull;

import dev.landfall.catalog.rows.Column;
import dev.landfall.catalog.rows.LongColumn;
import dev.landfall.catalog.rows.RowBatch;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.Iterator;
import java.util.List;
import java.util.Map;
import org.apache.iceberg.DataFile;
import org.apache.iceberg.MetadataColumns;
import org.apache.iceberg.PartitionField;
import org.apache.iceberg.Schema;
import org.apache.iceberg.Table;
import org.apache.iceberg.data.GenericDataUtil;
import org.apache.iceberg.types.Type;
import org.apache.iceberg.types.Types;
import org.jspecify.annotations.Nullable;

/** The columns whose values come from a file's entry in the table and not from its bytes. */
final class InheritedColumns {
  private static final int ROW_ID = MetadataColumns.ROW_ID.fieldId();
  private static final int SEQUENCE = MetadataColumns.LAST_UPDATED_SEQUENCE_NUMBER.fieldId();
  private static final int POSITION = MetadataColumns.ROW_POSITION.fieldId();

  private final DataFile file;
  private final List<Types.NestedField> fields;
  private final Map<Integer, @Nullable Object> constants = new HashMap<>();

  InheritedColumns(Table table, DataFile file, Schema projection) {
    this.file = file;
    fields = projection.columns();
    List<PartitionField> partitioning = requireNonNull(table.specs().get(file.specId())).fields();
    for (int i = 0; i < partitioning.size(); i++) {
      PartitionField field = partitioning.get(i);
      Type type = projection.findType(field.sourceId());
      if (type != null && field.transform().isIdentity()) {
        Object value = file.partition().get(i, Object.class);
        constants.put(field.sourceId(), GenericDataUtil.internalToGeneric(type, value));
      }
    }
    constants.put(MetadataColumns.FILE_PATH.fieldId(), file.location());
    constants.put(MetadataColumns.SPEC_ID.fieldId(), file.specId());
    constants.put(MetadataColumns.IS_DELETED.fieldId(), false);
  }

  /** The fields to be read from the file. */
  List<Types.NestedField> stored() {
    return fields.stream().filter(this::isStored).toList();
  }

  /**
   * The constants for Iceberg's readers. Those hide stored lineage when given nothing to inherit,
   * which is the case for a file not yet committed, so they are made to inherit negative numbers.
   */
  Map<Integer, ?> constants() {
    Map<Integer, @Nullable Object> all = new HashMap<>(constants);
    all.put(ROW_ID, Long.MIN_VALUE);
    all.put(SEQUENCE, Long.MIN_VALUE);
    return all;
  }

  /** The whole projection, given the {@link #stored} columns. */
  RowBatch complete(RowBatch stored, long firstPosition) {
    List<Column> columns = new ArrayList<>(fields.size());
    Iterator<Column> rest = stored.columns().iterator();
    for (Types.NestedField field : fields) {
      if (isStored(field)) {
        columns.add(withLineage(field.fieldId(), rest.next(), firstPosition));
      } else if (field.fieldId() == POSITION) {
        columns.add(positions(firstPosition, stored.size()));
      } else {
        columns.add(Column.repeating(field.type(), constants.get(field.fieldId()), stored.size()));
      }
    }
    return new RowBatch(columns, stored.size());
  }

  private boolean isStored(Types.NestedField field) {
    return field.fieldId() != POSITION && !constants.containsKey(field.fieldId());
  }

  private Column withLineage(int id, Column stored, long firstPosition) {
    Long firstRowId = file.firstRowId();
    if (id == ROW_ID) {
      return inherit(
          (LongColumn) stored, firstRowId == null ? null : firstRowId + firstPosition, 1);
    }
    if (id == SEQUENCE) {
      return inherit((LongColumn) stored, firstRowId == null ? null : file.dataSequenceNumber(), 0);
    }
    return stored;
  }

  private static Column inherit(LongColumn stored, @Nullable Long first, int step) {
    LongColumn filled = new LongColumn(stored.type(), stored.size());
    for (int row = 0; row < stored.size(); row++) {
      if (!stored.isNull(row) && stored.getLong(row) >= 0) {
        filled.addLong(stored.getLong(row));
      } else if (first == null) {
        filled.addNull();
      } else {
        filled.addLong(first + (long) row * step);
      }
    }
    return filled;
  }

  private static Column positions(long first, int rows) {
    LongColumn positions = new LongColumn(Types.LongType.get(), rows);
    for (int row = 0; row < rows; row++) {
      positions.addLong(first + row);
    }
    return positions;
  }
}
