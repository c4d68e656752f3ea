package dev.landfall.catalog.open;

import dev.landfall.catalog.storage.Folders;
import dev.landfall.catalog.storage.Locations;
import dev.landfall.catalog.work.Retries;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.channels.FileChannel;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;
import java.util.Objects;
import java.util.function.Function;
import java.util.function.Supplier;
import org.apache.iceberg.TableMetadata;
import org.apache.iceberg.TableOperations;
import org.apache.iceberg.exceptions.AlreadyExistsException;
import org.apache.iceberg.exceptions.CommitFailedException;
import org.apache.iceberg.exceptions.CommitStateUnknownException;
import org.apache.iceberg.io.FileIO;
import org.apache.iceberg.io.LocationProvider;
import org.jspecify.annotations.Nullable;

/**
 * Makes a commit to a Hadoop table a true compare-and-swap. Iceberg only checks that the next
 * version's file is absent, which it also is once old versions have been deleted; and on a local
 * disk its rename overwrites.
 */
final class FolderOperations implements TableOperations {
  private static final String LOCK_FILE = ".landfall.lock";
  private static final int LOCK_RETRIES = 35;

  /** File locks belong to the process, so its threads must take turns by other means. */
  private static final Object PROCESS = new Object();

  private final Supplier<TableOperations> opener;
  private final @Nullable Path localWarehouse;
  private volatile TableOperations operations;

  FolderOperations(Supplier<TableOperations> opener, @Nullable Path localWarehouse) {
    this.opener = opener;
    this.localWarehouse = localWarehouse;
    this.operations = opener.get();
  }

  @Override
  public TableMetadata current() {
    return read(TableOperations::current);
  }

  @Override
  public TableMetadata refresh() {
    return read(TableOperations::refresh);
  }

  @Override
  public synchronized void commit(@Nullable TableMetadata base, TableMetadata updated) {
    if (localWarehouse == null) {
      swap(base, updated);
      return;
    }
    Path metadata = Folders.of(Locations.path(operations.metadataFileLocation("any")));
    inTurn(
        localWarehouse,
        metadata,
        () -> {
          swap(base, updated);
          return true;
        });
  }

  /** A change to a table's metadata folder; false if it was not made. */
  interface Change {
    boolean make() throws IOException;
  }

  /** Makes the change while no other Landfall commits to the warehouse, and syncs the folder. */
  static boolean inTurn(Path warehouse, Path metadataFolder, Change change) {
    synchronized (PROCESS) {
      Path lock = warehouse.resolve(LOCK_FILE);
      try (FileChannel channel =
          FileChannel.open(lock, StandardOpenOption.CREATE, StandardOpenOption.WRITE)) {
        Retries retries = new Retries(LOCK_RETRIES);
        while (channel.tryLock() == null) {
          if (!retries.pause()) {
            throw new IOException("another process has held " + lock + " for too long");
          }
        }
        boolean made = change.make();
        Folders.sync(metadataFolder);
        return made;
      } catch (IOException e) {
        throw new UncheckedIOException(e);
      }
    }
  }

  private void swap(@Nullable TableMetadata base, TableMetadata updated) {
    TableMetadata latest = refresh();
    if (base == null && latest != null) {
      throw new AlreadyExistsException("Table already exists: %s", updated.location());
    }
    if (base != null && (latest == null || !isSameVersion(base, latest))) {
      throw new CommitFailedException("Another commit to %s came first", updated.location());
    }
    try {
      operations.commit(latest, updated);
    } catch (CommitFailedException e) {
      // Iceberg reports a rename whose reply was lost as one that did not happen.
      throw e.getCause() instanceof IOException ? new CommitStateUnknownException(e) : e;
    }
  }

  private static boolean isSameVersion(TableMetadata one, TableMetadata other) {
    return Objects.equals(one.metadataFileLocation(), other.metadataFileLocation())
        && Objects.equals(one.uuid(), other.uuid())
        && one.lastUpdatedMillis() == other.lastUpdatedMillis();
  }

  /**
   * After a failed read, Iceberg's operations pair the new version's number with the old metadata,
   * and once their version is deleted they fail for ever. So they are replaced.
   */
  private synchronized TableMetadata read(Function<TableOperations, TableMetadata> read) {
    try {
      return read.apply(operations);
    } catch (RuntimeException first) {
      operations = opener.get();
      try {
        return read.apply(operations);
      } catch (RuntimeException second) {
        operations = opener.get();
        throw second;
      }
    }
  }

  @Override
  public FileIO io() {
    return operations.io();
  }

  @Override
  public String metadataFileLocation(String fileName) {
    return operations.metadataFileLocation(fileName);
  }

  @Override
  public LocationProvider locationProvider() {
    current();
    return operations.locationProvider();
  }

  @Override
  public TableOperations temp(TableMetadata uncommitted) {
    return operations.temp(uncommitted);
  }
}
