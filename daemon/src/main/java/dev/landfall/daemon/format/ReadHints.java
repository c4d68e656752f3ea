package dev.landfall.daemon.format;

import dev.landfall.daemon.config.FormatConfig;
import java.nio.file.Path;
import java.util.List;
import java.util.function.Predicate;
import java.util.function.UnaryOperator;
import org.jspecify.annotations.Nullable;

/**
 * What a reader is told besides the bytes.
 *
 * @param knownColumn whether a header cell names a column of the table; null while the table has
 *     none
 * @param positionalNames with {@code header: false}, the names for a file whose first row has these
 *     fields; null to use the configured ones
 * @param passOverJsonNulls whether a record that is just {@code null} is left out, rather than
 *     rejected
 * @param scratch a folder for temporary files, which the reader deletes when it closes
 */
public record ReadHints(
    FormatConfig format,
    @Nullable Predicate<String> knownColumn,
    @Nullable UnaryOperator<List<String>> positionalNames,
    boolean passOverJsonNulls,
    Path scratch) {}
