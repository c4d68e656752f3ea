package dev.landfall.daemon.read;

import dev.landfall.daemon.format.BadFileException;
import dev.landfall.daemon.typing.NameRules;
import dev.landfall.daemon.typing.Node;
import dev.landfall.daemon.typing.Values;
import java.util.ArrayList;
import java.util.Collections;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;

/** Gives a file's columns their names: normalised, distinct and renamed. */
final class Header {
  private final List<String> from;
  private final List<String> to;
  private List<String> lastSpelt = List.of();
  private List<String> lastNames = List.of();

  Header(Map<String, String> rename) {
    from = List.copyOf(rename.keySet());
    to = rename.values().stream().map(Names::normalize).toList();
  }

  /** One name by itself. */
  String name(String spelt) {
    int renamed = Names.find(from, spelt);
    return renamed < 0 ? Names.normalize(spelt) : to.get(renamed);
  }

  /** Adds the columns of a file whose every row has the same fields. */
  void addTabular(Frame frame, List<String> spelt, List<Values> columns) {
    if (!spelt.equals(lastSpelt)) {
      lastNames = renamed(NameRules.distinct(spelt));
      lastSpelt = List.copyOf(spelt);
    }
    frame.names.addAll(lastNames);
    frame.columns.addAll(columns);
  }

  /**
   * Adds the columns of records that each have their own fields. Two spellings of a name are one
   * column, and a repeat only in a record that has both.
   */
  void addRecords(Frame frame, List<String> spelt, List<Values> columns) {
    List<String> normal = spelt.stream().map(Names::normalize).toList();
    Map<String, List<Values>> spellings = new LinkedHashMap<>();
    for (int i = 0; i < spelt.size(); i++) {
      String name = normal.get(i).isEmpty() ? "column_" + (i + 1) : normal.get(i);
      spellings
          .computeIfAbsent(renamed(name, normal), unused -> new ArrayList<>())
          .add(columns.get(i));
    }
    List<String> names = new ArrayList<>();
    spellings.forEach(
        (name, alike) -> {
          for (Values column : alike.size() == 1 ? alike : packed(alike, frame.size)) {
            names.add(name);
            frame.columns.add(column);
          }
        });
    frame.names.addAll(NameRules.distinct(names));
  }

  private String renamed(String name, List<String> all) {
    int renamed = from.isEmpty() ? -1 : Names.find(from, name);
    if (renamed < 0) {
      return name;
    }
    String exact = Names.normalize(from.get(renamed));
    return exact.equals(name) || !all.contains(exact) ? to.get(renamed) : name;
  }

  private List<String> renamed(List<String> distinct) {
    List<String> names = new ArrayList<>(distinct);
    int[] found = NameRules.match(distinct, from);
    for (int i = 0; i < found.length; i++) {
      if (found[i] >= 0) {
        names.set(found[i], to.get(i));
      }
    }
    for (int i = 0; i < found.length; i++) {
      if (found[i] >= 0 && Collections.frequency(names, to.get(i)) > 1) {
        throw new BadFileException(
            "`rename` turns "
                + from.get(i)
                + " into "
                + to.get(i)
                + ", which another column of the file is called too; rename that one as well");
      }
    }
    return names;
  }

  /** Each record's values moved to the front, in as few columns as hold them. */
  private static List<Values> packed(List<Values> alike, int size) {
    List<List<Node>> packed = new ArrayList<>();
    for (int row = 0; row < size; row++) {
      int used = 0;
      for (Values column : alike) {
        if (!column.isAbsent(row)) {
          if (used == packed.size()) {
            packed.add(new ArrayList<>(Collections.nCopies(size, Node.Blank.ABSENT)));
          }
          packed.get(used++).set(row, column.node(row));
        }
      }
    }
    return packed.stream().<Values>map(nodes -> new Values.Nodes(nodes, null)).toList();
  }
}
