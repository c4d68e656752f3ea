package dev.landfall.daemon.files;

import java.util.Set;

/**
 * Files that the user wants applied again, whatever the manifest says. Nothing else is chosen
 * meanwhile.
 */
public record ReloadRequest(Set<String> paths, FilePlan.Intent intent) {}
