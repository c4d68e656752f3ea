package dev.landfall.daemon.format.json;

import dev.landfall.daemon.format.BadFileException;
import dev.landfall.daemon.format.Limits;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;

/** The top-level keys of a file's records, in the order in which they first came. */
final class FieldNames {
  private static final int MOST_CHARACTERS = 4 << 20;

  private final List<String> names = new ArrayList<>();
  private final Map<String, Integer> columns = new HashMap<>();
  private int characters;

  int size() {
    return names.size();
  }

  List<String> toList() {
    return List.copyOf(names);
  }

  /** Records mostly keep their keys in order, so the likely column is tried first. */
  int columnOf(String name, int likely, long line) {
    if (likely < names.size() && names.get(likely).equals(name)) {
      return likely;
    }
    Integer known = columns.get(name);
    if (known != null) {
      return known;
    }
    if (names.size() == Limits.COLUMNS) {
      throw Limits.tooManyColumns(line);
    }
    if (characters + name.length() > MOST_CHARACTERS) {
      throw new BadFileException("line " + line + ": the keys take over 4 MB; shorten them");
    }
    characters += name.length();
    columns.put(name, names.size());
    names.add(name);
    return names.size() - 1;
  }

  /** Forgets the keys that a rejected record brought. */
  void truncate(int size) {
    while (names.size() > size) {
      String name = names.remove(names.size() - 1);
      columns.remove(name);
      characters -= name.length();
    }
  }
}
