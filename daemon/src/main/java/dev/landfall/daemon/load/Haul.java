package dev.landfall.daemon.load;

import dev.landfall.catalog.merge.Receipt;
import dev.landfall.daemon.read.Reject;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * What one reading of a file has brought in.
 *
 * @param rows null while the table has no column
 * @param reading names its rejects
 * @param taken rows that write or delete
 * @param late late rows, whatever was done with them
 * @param skipped those of them that were left out
 * @param nulls by column
 * @param date for a dated export, its date
 * @param moved the watermarks that the rows moved, as text
 */
record Haul(
    @Nullable Receipt rows,
    long reading,
    long taken,
    long late,
    long skipped,
    long rejected,
    List<Long> nulls,
    @Nullable Reject firstReject,
    @Nullable Object date,
    Map<String, String> moved) {}
