package dev.landfall.daemon.config;

import dev.landfall.catalog.open.CatalogSettings;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;

/** A whole configuration file, checked, with defaults filled in and paths made absolute. */
public record Config(
    CatalogSettings catalog, Path stateDir, Duration poll, List<TableConfig> tables) {}
