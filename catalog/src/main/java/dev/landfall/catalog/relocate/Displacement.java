package dev.landfall.catalog.relocate;

import static java.util.Objects.requireNonNull;

import dev.landfall.catalog.error.UsageException;
import dev.landfall.catalog.open.CatalogSettings;
import dev.landfall.catalog.open.TablePointers;
import dev.landfall.catalog.open.TablePointers.Pointer;
import dev.landfall.catalog.storage.Folders;
import dev.landfall.catalog.storage.Locations;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.apache.iceberg.catalog.Catalog;
import org.apache.iceberg.catalog.TableIdentifier;
import org.jspecify.annotations.Nullable;

/**
 * The tables of a local warehouse that still name their files where they were before it was copied
 * or moved. Nothing needs to be stored for this: the warehouse holds what a pointer says is
 * elsewhere. A table that merely lives outside the warehouse is not displaced.
 */
public final class Displacement {
  private static final List<String> SIDE_ENDINGS = List.of("__files", "__rejects", "__tombstones");

  private final CatalogSettings settings;
  private final Path warehouse;
  private final TablePointers catalog;
  private final List<Pointer> pointers;
  private final Map<Path, Path> folders = new LinkedHashMap<>();
  private final PathMapping mapping = new PathMapping(folders);
  private final List<Pointer> displaced = new ArrayList<>();

  private Displacement(CatalogSettings settings, TablePointers catalog, List<Pointer> pointers) {
    this.settings = settings;
    this.warehouse = Locations.path(requireNonNull(settings.warehouse()));
    this.catalog = catalog;
    this.pointers = pointers;
    List<Pointer> local =
        pointers.stream().filter(pointer -> Locations.isLocal(pointer.metadataFile())).toList();
    for (Pointer pointer : local) {
      if (pointer.found() != null ? liesElsewhere(pointer) : hasCopyHere(pointer)) {
        displaced.add(pointer);
      }
    }
    // A copy that was taken during a commit lacks the newest metadata file.
    local.stream().filter(Displacement::isSide).forEach(this::lookForOriginalCatalog);
    local.stream()
        .filter(pointer -> pointer.found() == null && !displaced.contains(pointer))
        .filter(this::isInAnOrigin)
        .forEach(displaced::add);
  }

  /** Either folder may hold the other, and then the inner one counts. */
  private boolean isInAnOrigin(Pointer pointer) {
    Path file = fileOf(pointer);
    return folders.keySet().stream()
        .filter(file::startsWith)
        .anyMatch(origin -> origin.startsWith(warehouse) || !file.startsWith(warehouse));
  }

  /** Empty if no table is displaced. It may look only at the given ones, if any exists. */
  public static Optional<Displacement> find(
      CatalogSettings settings, Catalog catalog, Set<TableIdentifier> tables) {
    if (!(catalog instanceof TablePointers movable)
        || !Locations.isLocal(requireNonNull(settings.warehouse()))) {
      return Optional.empty();
    }
    Set<TableIdentifier> wanted =
        tables.stream()
            .flatMap(
                table ->
                    Stream.concat(Stream.of(""), SIDE_ENDINGS.stream())
                        .map(end -> TableIdentifier.of(table.namespace(), table.name() + end)))
            .collect(Collectors.toSet());
    return Optional.of(new Displacement(settings, movable, movable.pointers(wanted)))
        .filter(found -> !found.displaced.isEmpty());
  }

  /** What a command that writes must end with. */
  public UsageException refusal() {
    return new UsageException(
        "The warehouse %s was %s from %s, and its tables still name their files there. Run `landfall relocate` to make them use this one's."
            .formatted(warehouse, isCopy() ? "copied" : "moved", origin()));
  }

  /** Whether the original is still there, and so may be in use. */
  public boolean isCopy() {
    return displaced.stream().anyMatch(pointer -> Files.exists(Folders.of(fileOf(pointer))));
  }

  public Path origin() {
    return folders.keySet().iterator().next();
  }

  /**
   * The tables to relocate, side tables last, so that they still show the origin after a crash. In
   * a copy, a loaded table that lives outside the warehouse must move in, or both would write it.
   *
   * @throws UsageException if relocating would affect the original
   */
  List<Pointer> plan(Set<TableIdentifier> loaded) {
    if (isCopy()) {
      requireOwnCatalog();
      displaced.forEach(this::requireOwnFolders);
      pointers.stream()
          .filter(pointer -> pointer.found() == null && loaded.contains(pointer.table()))
          .filter(pointer -> !displaced.contains(pointer) && !isInWarehouse(pointer))
          .forEach(this::moveIn);
    }
    return displaced.stream()
        .sorted(
            Comparator.comparing(Displacement::isSide)
                .thenComparing(pointer -> pointer.table().toString()))
        .toList();
  }

  PathMapping mapping() {
    return mapping;
  }

  /** Two copies of one table's folder have the same origin, and each its own place. */
  PathMapping mappingOf(Pointer pointer) {
    Path found = pointer.found();
    if (found == null) {
      return mapping;
    }
    Map<Path, Path> own = new LinkedHashMap<>(folders);
    own.put(tableFolder(fileOf(pointer)), tableFolder(found));
    return new PathMapping(own);
  }

  private static Path tableFolder(Path metadataFile) {
    return requireNonNull(requireNonNull(metadataFile.getParent()).getParent());
  }

  TablePointers catalog() {
    return catalog;
  }

  /** For a catalog that finds tables by their folders. */
  private boolean liesElsewhere(Pointer pointer) {
    Path said = fileOf(pointer);
    Path real = requireNonNull(pointer.found());
    if (PathMapping.isSame(Folders.of(said), Folders.of(real))) {
      return false;
    }
    while (!real.equals(warehouse)
        && said.getParent() != null
        && real.endsWith(said.getFileName())) {
      said = requireNonNull(said.getParent());
      real = Folders.of(real);
    }
    folders.put(said, real);
    return true;
  }

  /** A metadata file's name is unique. Folders are compared, since files may be hard links. */
  private boolean hasCopyHere(Pointer pointer) {
    Path file = fileOf(pointer);
    if (file.startsWith(warehouse) && Files.exists(file)) {
      return false;
    }
    for (Path root = file.getParent(); root != null; root = root.getParent()) {
      Path copy = warehouse.resolve(root.relativize(file));
      if (Files.exists(copy) && !PathMapping.isSame(Folders.of(copy), Folders.of(file))) {
        folders.put(root, warehouse);
        return true;
      }
    }
    return false;
  }

  /** Landfall puts side tables in the warehouse, so their place shows where that was. */
  private void lookForOriginalCatalog(Pointer side) {
    Path root = fileOf(side);
    for (int up = side.table().namespace().length() + 3; up > 0 && root != null; up--) {
      root = root.getParent();
    }
    if (root != null && hasOtherDatabase(root)) {
      folders.put(root, warehouse);
    }
  }

  private boolean hasOtherDatabase(Path root) {
    Path original = databaseBeside(root);
    return original != null
        && Files.isRegularFile(original)
        && !PathMapping.isSame(original, settings.database().orElseThrow());
  }

  /** Where our SQLite file would be if the warehouse were there. */
  private @Nullable Path databaseBeside(Path root) {
    return settings
        .database()
        .map(ours -> root.resolve(warehouse.relativize(ours.toAbsolutePath())).normalize())
        .orElse(null);
  }

  private void requireOwnCatalog() {
    boolean cameAlong =
        settings.database().filter(file -> file.startsWith(warehouse)).isPresent()
            && !Files.exists(requireNonNull(databaseBeside(origin())));
    if (settings.kind() == CatalogSettings.Kind.JDBC && !cameAlong && !hasOtherDatabase(origin())) {
      throw new UsageException(
          "The original at %s may use this very catalog, and would lose its tables to the copy. Point catalog.uri at a copy of the catalog; or, if the original is no longer needed, rename its folder."
              .formatted(origin()));
    }
  }

  private void requireOwnFolders(Pointer pointer) {
    Path metadata = Folders.of(fileOf(pointer));
    for (Path folder : List.of(metadata, metadata.resolveSibling("data"))) {
      if (PathMapping.isSame(folder, mapping.apply(folder))) {
        throw new UsageException(
            "%s leads to the original's own folder, %s. Replace the link with a copy, as `cp -rL` makes it."
                .formatted(mapping.apply(folder), folder));
      }
    }
  }

  private boolean isInWarehouse(Pointer pointer) {
    for (Path up = fileOf(pointer); up != null; up = up.getParent()) {
      if (PathMapping.isSame(up, warehouse)) {
        return true;
      }
    }
    return false;
  }

  private void moveIn(Pointer pointer) {
    if (!Locations.isLocal(pointer.metadataFile())) {
      throw new UsageException(
          "%s lies outside the warehouse, where the original at %s writes it too. Take it out of this configuration; or, if the original is no longer needed, rename its folder."
              .formatted(pointer.table(), origin()));
    }
    Path home = warehouse;
    for (String level : pointer.table().namespace().levels()) {
      home = home.resolve(level);
    }
    folders.put(tableFolder(fileOf(pointer)), home.resolve(pointer.table().name()));
    displaced.add(pointer);
  }

  private static boolean isSide(Pointer pointer) {
    return SIDE_ENDINGS.stream().anyMatch(pointer.table().name()::endsWith);
  }

  private static Path fileOf(Pointer pointer) {
    return Locations.path(pointer.metadataFile());
  }
}
