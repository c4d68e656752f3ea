package dev.landfall.daemon.format.detect;

import dev.landfall.daemon.format.BadFileException;
import dev.landfall.daemon.format.NotDataException;
import dev.landfall.daemon.format.RawBatch;
import dev.landfall.daemon.format.RawColumn;
import dev.landfall.daemon.format.RawReader;
import java.util.ArrayList;
import java.util.Collection;
import java.util.HashSet;
import java.util.Iterator;
import java.util.List;
import java.util.Set;
import java.util.function.Function;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/**
 * Reads the data files of an archive as one file. Lines are numbered through all entries, since a
 * line must name one row, and a later row must have a later line.
 */
final class ZipReader implements RawReader {
  private static final int MOST_NOTICES = 20;

  private final Iterator<String> remaining;
  private final Function<String, RawReader> opener;
  private final boolean several;
  private final List<String> notices = new ArrayList<>();
  private final Set<String> delimiters = new HashSet<>();
  private @Nullable RawReader current;
  private String entry = "";
  private long linesBefore;
  private long noticesLeftOut;
  private boolean tabular = true;
  private boolean cutOff;

  ZipReader(Collection<String> entries, Function<String, RawReader> opener) {
    List<String> visible = entries.stream().filter(name -> !isHidden(name)).toList();
    this.remaining = visible.iterator();
    this.opener = opener;
    this.several = visible.size() > 1;
    openNext();
    if (current == null) {
      throw new NotDataException("a zip archive without data of a known format");
    }
  }

  /** As in a landing folder, which covers the {@code __MACOSX} that a Mac adds. */
  private static boolean isHidden(String name) {
    return Pattern.compile("/")
        .splitAsStream(name)
        .filter(part -> !part.equals(".") && !part.equals(".."))
        .anyMatch(part -> part.startsWith(".") || part.startsWith("_") || part.startsWith("~$"));
  }

  @Override
  public @Nullable RawBatch next() {
    while (current != null) {
      RawBatch batch;
      try {
        batch = current.next();
      } catch (BadFileException e) {
        throw inEntry(e);
      }
      if (batch != null) {
        return several ? new EntryBatch(batch, entry, linesBefore) : batch;
      }
      finish(current.facts());
      close();
      openNext();
    }
    return null;
  }

  private void openNext() {
    while (current == null && remaining.hasNext()) {
      entry = remaining.next();
      try {
        current = opener.apply(entry);
      } catch (NotDataException e) {
        notice("passed over: " + e.getMessage());
      } catch (BadFileException e) {
        throw inEntry(e);
      }
    }
  }

  private void finish(Facts facts) {
    if (linesBefore > 0) {
      notice("its line 1 counts as line " + (linesBefore + 1) + " of the archive");
    }
    facts.notices().forEach(this::notice);
    linesBefore += facts.lines();
    tabular &= facts.tabular();
    cutOff |= facts.cutOff();
    if (facts.delimiter() != null) {
      delimiters.add(facts.delimiter());
    }
  }

  private void notice(String text) {
    if (notices.size() < MOST_NOTICES) {
      notices.add(entry + ": " + text);
    } else {
      noticesLeftOut++;
    }
  }

  private BadFileException inEntry(BadFileException e) {
    return new BadFileException(entry + ": " + e.getMessage(), e);
  }

  @Override
  public Facts facts() {
    List<String> all = new ArrayList<>(notices);
    if (noticesLeftOut > 0) {
      all.add("and " + noticesLeftOut + " more notices of the archive's entries");
    }
    if (current != null) {
      Facts facts = current.facts();
      long lines = linesBefore + facts.lines();
      return new Facts(tabular && facts.tabular(), facts.delimiter(), lines, false, cutOff, all);
    }
    String delimiter = delimiters.size() == 1 ? delimiters.iterator().next() : null;
    return new Facts(tabular, delimiter, linesBefore, false, cutOff, all);
  }

  @Override
  public void close() {
    RawReader open = current;
    current = null;
    if (open != null) {
      open.close();
    }
  }

  private record EntryBatch(RawBatch batch, String entry, long linesBefore) implements RawBatch {
    @Override
    public int size() {
      return batch.size();
    }

    @Override
    public List<String> names() {
      return batch.names();
    }

    @Override
    public RawColumn column(int position) {
      return batch.column(position);
    }

    @Override
    public long line(int row) {
      return linesBefore + batch.line(row);
    }

    @Override
    public String raw(int row) {
      return batch.raw(row);
    }

    @Override
    public @Nullable String defect(int row) {
      String defect = batch.defect(row);
      return defect == null ? null : entry + ", line " + batch.line(row) + ": " + defect;
    }

    @Override
    public boolean totals(int row) {
      return batch.totals(row);
    }
  }
}
