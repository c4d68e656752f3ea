package dev.landfall.daemon.choose;

import java.util.Set;

/**
 * Files that the user wants applied again, whatever the manifest says. Nothing else is chosen
 * meanwhile.
 */
public record Again(Set<String> paths, Choice.Intent intent) {}
