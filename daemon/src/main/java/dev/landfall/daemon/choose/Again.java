package dev.landfall.daemon.choose;

import java.util.Set;

/**
 * Files that the user wants applied again, whatever the manifest says. Nothing else is chosen
 * meanwhile.
 *
 * @param whole together they are the whole table
 */
public record Again(Set<String> paths, boolean whole) {}
