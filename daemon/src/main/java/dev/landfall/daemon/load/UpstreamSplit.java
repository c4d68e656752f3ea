package dev.landfall.daemon.load;

import static java.util.Objects.requireNonNull;

import dev.landfall.catalog.merge.Lineages.Origin;
import dev.landfall.catalog.merge.Restatement;
import dev.landfall.daemon.config.TableConfig;
import dev.landfall.daemon.format.RawReader;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/**
 * Rows from another table that load or fail as one, as a file's do.
 *
 * @param name what the manifest calls it
 * @param origin the lineage that its rows keep; null for the result of a query, which has none
 * @param role only the splits that arrive are counted and recorded
 * @param delivery equal for neighbours that apply as one
 * @param time in microseconds: when its versions start, in a history without {@code sequence-by}
 * @param replaces whether the earlier rejects under its name are void
 */
public record UpstreamSplit(
    String name,
    @Nullable Origin origin,
    Restatement.Role role,
    long delivery,
    long time,
    boolean replaces,
    Supplier<RawReader> rows) {
  /**
   * Stands in the manifest for a file's version; its modification time is then its {@code
   * _loaded_at}.
   */
  public static final String VERSION = "upstream";

  /** A split that is never read, to record what is wrong with the upstream's change as a whole. */
  static UpstreamSplit standingFor(TableConfig config, long time) {
    return new UpstreamSplit(
        requireNonNull(config.derivation()).from().toString(),
        null,
        Restatement.Role.RETURNED,
        -1,
        time,
        true,
        () -> {
          throw new IllegalStateException("this parcel has no rows");
        });
  }
}
