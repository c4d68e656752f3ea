package dev.landfall.daemon.pipeline;

import java.util.function.Predicate;

/**
 * What the user asks of a poll, beyond loading what is due.
 *
 * @param trustManifest resume although another engine has cut the table's history
 * @param approved the held files to load
 */
public record Request(boolean trustManifest, Predicate<String> approved) {
  public static final Request PLAIN = new Request(false, path -> false);
}
