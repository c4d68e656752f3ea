package dev.landfall.daemon.format.sheet;

import dev.landfall.daemon.format.archive.Zip;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** What each cell style of a workbook shows. */
final class Styles {
  /** Excel itself allows about 64,000. */
  private static final int MOST = 1 << 18;

  private final List<Shows> shows = new ArrayList<>();

  Styles(Zip zip, @Nullable String part) {
    if (part == null) {
      return;
    }
    Map<Integer, Shows> defined = new HashMap<>();
    try (XmlPart xml = new XmlPart(zip, part)) {
      // Formats also occur under other parents, where they are not those of cells.
      boolean inFormats = false;
      boolean inCellStyles = false;
      while (xml.nextWithin(0)) {
        if (xml.depth() == 2) {
          inFormats = xml.is("numFmts");
          inCellStyles = xml.is("cellXfs");
        } else if (inFormats && xml.is("numFmt")) {
          defined.put(formatId(xml), Shows.ofCode(xml.attribute("formatCode")));
        } else if (inCellStyles && xml.is("xf")) {
          shows.add(defined.getOrDefault(formatId(xml), Shows.ofBuiltIn(formatId(xml))));
        }
        if (defined.size() + shows.size() > MOST) {
          throw XmlPart.damaged("it has more styles than a workbook can");
        }
      }
    }
  }

  Shows of(int style) {
    return style < shows.size() ? shows.get(style) : Shows.NUMBER;
  }

  private static int formatId(XmlPart xml) {
    return xml.number(xml.attribute("numFmtId"), 0);
  }
}
