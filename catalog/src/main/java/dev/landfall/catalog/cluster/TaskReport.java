package dev.landfall.catalog.cluster;

import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * What one task tells the driver.
 *
 * @param refusal a failure that another try would only repeat
 * @param received for each input, the sum of its packets' seals
 * @param sent the same for each output that got a packet
 */
record TaskReport(
    int task,
    @Nullable Object result,
    @Nullable RuntimeException refusal,
    List<Long> received,
    Map<Integer, Long> sent) {}
