package dev.landfall.daemon.typing;

import dev.landfall.daemon.config.DatePattern;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * How one column of one file spells its values.
 *
 * @param currency the one that its amounts may have
 * @param nulls the markers of null that are known; null once the whole file has shown its own
 * @param role what its numbers stand for
 * @param monthNames those in the column, which tell its language
 */
public record Spellings(
    DecimalMark mark,
    @Nullable String currency,
    @Nullable Set<String> nulls,
    Inference.Role role,
    @Nullable DatePattern pattern,
    Set<String> monthNames) {
  public static final Spellings PLAIN =
      new Spellings(DecimalMark.PLAIN, null, null, Inference.Role.QUANTITY, null, Set.of());

  /** Whether two spellings of a number must not become one value. */
  boolean key() {
    return role == Inference.Role.KEY || role == Inference.Role.VERSION;
  }
}
