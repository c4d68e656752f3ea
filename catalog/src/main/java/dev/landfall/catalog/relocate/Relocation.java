package dev.landfall.catalog.relocate;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ArrayNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.landfall.catalog.error.IntegrityException;
import dev.landfall.catalog.error.OutageException;
import dev.landfall.catalog.open.TablePointers.Pointer;
import java.util.List;
import java.util.Set;
import java.util.function.Consumer;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.apache.iceberg.TableMetadata;
import org.apache.iceberg.TableMetadataParser;
import org.apache.iceberg.TableProperties;
import org.apache.iceberg.catalog.TableIdentifier;
import org.apache.iceberg.io.FileIO;
import org.apache.iceberg.io.OutputFile;
import org.apache.iceberg.util.JsonUtil;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Makes a displaced table use its own files. Whatever names a file is written anew under a new
 * name, and then the pointer is swapped, so a table is either untouched or done. Snapshot ids and
 * the table's UUID stay, since cursors and followers go by them.
 */
public final class Relocation {
  private static final Logger LOG = LoggerFactory.getLogger(Relocation.class);
  private static final Pattern VERSION = Pattern.compile("/(\\d{1,9})-[^/]*$");
  private static final List<String> WRITE_PATHS =
      List.of(
          TableProperties.WRITE_DATA_LOCATION,
          TableProperties.WRITE_METADATA_LOCATION,
          "write.folder-storage.path",
          "write.object-storage.path");

  /**
   * One table that is done.
   *
   * @param filesCopied those that the copy lacked, and that were taken from the original
   */
  public record Result(
      TableIdentifier table, String from, String to, int filesRewritten, int filesCopied) {}

  private final Displacement displacement;
  private final Pointer pointer;
  private final OwnFiles files;
  private final ManifestRewriter manifests;

  private Relocation(Displacement displacement, Pointer pointer, FileIO io, Runnable checkpoint) {
    this.displacement = displacement;
    this.pointer = pointer;
    files = new OwnFiles(displacement.mappingOf(pointer), io, checkpoint);
    manifests = new ManifestRewriter(files);
  }

  /**
   * Relocates every displaced table. The checkpoint throws if the work is to be given up.
   *
   * @param loaded the tables that Landfall is to write
   */
  public static void run(
      Displacement displacement,
      Set<TableIdentifier> loaded,
      FileIO io,
      Runnable checkpoint,
      Consumer<Result> done) {
    List<Pointer> tables = displacement.plan(loaded);
    displacement.catalog().relocateNamespaces(displacement.mapping()::apply);
    for (Pointer table : tables) {
      done.accept(new Relocation(displacement, table, io, checkpoint).run());
    }
  }

  private Result run() {
    String current = pointer.metadataFile();
    if (!files.obtain(current, OwnFiles.ANY_LENGTH)) {
      throw incomplete(files.locate(current));
    }
    TableMetadata old = TableMetadataParser.read(files.read(current));
    ObjectNode json = JsonUtil.parse(TableMetadataParser.toJson(old), ObjectNode.class::cast);
    relocateWritePaths(json);
    json.path("snapshots").forEach(snapshot -> relocateSnapshot((ObjectNode) snapshot, old));
    for (String kind : List.of("statistics", "partition-statistics")) {
      for (JsonNode statistics : json.path(kind)) {
        files.obtain(statistics.get("statistics-path").asText(), OwnFiles.ANY_LENGTH);
        relocate(statistics, "statistics-path");
      }
    }
    // The search for the cursor reads earlier metadata files, but follows none of their paths.
    ArrayNode log = json.withArrayProperty("metadata-log");
    log.addObject().put("timestamp-ms", old.lastUpdatedMillis()).put("metadata-file", current);
    log.forEach(entry -> relocate(entry, "metadata-file"));

    Matcher version = VERSION.matcher(current);
    int next = version.find() ? Integer.parseInt(version.group(1)) + 1 : 0;
    OutputFile file = files.beside(current, "%05d-".formatted(next), ".metadata.json");
    TableMetadata relocated = TableMetadataParser.fromJson(json);
    TableMetadataParser.write(relocated, file);
    if (!displacement.catalog().repoint(pointer, file.location())) {
      throw new OutageException(
          pointer.table() + " changed while it was relocated; run `landfall relocate` again.");
    }
    return new Result(
        pointer.table(), old.location(), relocated.location(), files.rewritten(), files.copied());
  }

  private void relocateWritePaths(ObjectNode table) {
    ObjectNode properties = table.withObjectProperty("properties");
    boolean own = relocate(table, "location");
    for (String path : WRITE_PATHS) {
      own &= !properties.has(path) || relocate(properties, path);
    }
    if (!own && displacement.isCopy()) {
      properties.put(TableProperties.GC_ENABLED, "false");
      LOG.warn(
          "{} writes to a folder outside the warehouse, which the original uses too, so it now has gc.enabled=false and loses no file",
          pointer.table());
    }
  }

  private void relocateSnapshot(ObjectNode snapshot, TableMetadata table) {
    long id = snapshot.get("snapshot-id").asLong();
    if (snapshot.has("manifest-list")) {
      snapshot.put(
          "manifest-list",
          check(manifests.list(snapshot.get("manifest-list").asText(), id), id, table));
      return;
    }
    JsonNode paths = snapshot.path("manifests");
    ArrayNode relocated = snapshot.putArray("manifests");
    paths.forEach(path -> relocated.add(check(manifests.manifest(path.asText()), id, table)));
  }

  /** A past snapshot that is broken already must not keep the table from being used. */
  private String check(ManifestRewriter.Rewritten rewritten, long snapshot, TableMetadata table) {
    String missing = rewritten.missing();
    if (missing != null) {
      if (table.currentSnapshot() != null && table.currentSnapshot().snapshotId() == snapshot) {
        throw incomplete(missing);
      }
      LOG.warn("{}: snapshot {} cannot be read without {}", pointer.table(), snapshot, missing);
    }
    return rewritten.location();
  }

  /** Returns whether the path has changed. */
  private boolean relocate(JsonNode parent, String field) {
    String old = parent.get(field).asText();
    ((ObjectNode) parent).put(field, files.locate(old));
    return !files.locate(old).equals(old);
  }

  private IntegrityException incomplete(String missing) {
    return new IntegrityException(
        "%s needs %s, which is missing or cut short, and the original does not have it. Put it there, then run `landfall relocate` again."
            .formatted(pointer.table(), missing));
  }
}
