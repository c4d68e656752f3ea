package dev.landfall.catalog.open;

import org.apache.iceberg.metrics.MetricsReport;
import org.apache.iceberg.metrics.MetricsReporter;

/** Drops Iceberg's scan and commit reports. Public because Iceberg loads it by name. */
public final class NoReports implements MetricsReporter {
  @Override
  public void report(MetricsReport report) {}
}
