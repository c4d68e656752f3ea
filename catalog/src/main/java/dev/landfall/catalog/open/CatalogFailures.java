package dev.landfall.catalog.open;

import dev.landfall.catalog.error.LandfallException;
import dev.landfall.catalog.error.OutageException;
import dev.landfall.catalog.error.Secrets;
import dev.landfall.catalog.storage.Failures;
import java.sql.SQLException;

/** Words the failures of catalogs and warehouses: where, why, and what to do. */
final class CatalogFailures {
  private CatalogFailures() {}

  static LandfallException explain(CatalogSettings settings, RuntimeException failure) {
    boolean database = Failures.find(failure, SQLException.class).isPresent();
    String place = database ? settings.uri() : settings.warehouse();
    return new OutageException(
        Secrets.redact(
            "The %s failed at %s: %s. Check that it can be reached and written, then run again."
                .formatted(settings, place, Failures.reason(failure))),
        failure);
  }
}
