package dev.landfall.daemon.format.sheet;

import dev.landfall.daemon.format.BadFileException;
import dev.landfall.daemon.format.NotDataException;
import dev.landfall.daemon.format.ReadHints;
import dev.landfall.daemon.format.archive.Zip;
import dev.landfall.daemon.format.table.RowSource;
import java.io.IOException;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.function.Predicate;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/** The sheets of an xlsx file, and the way to the rows of one. */
public final class Workbook {
  private static final String USUAL_PART = "xl/workbook.xml";
  private static final int MOST_CHARACTERS = 1 << 20;

  private record Link(String type, String part) {}

  private record Sheet(String name, String part, boolean hidden) {}

  private final Zip zip;
  private final Map<String, Link> links;
  private final List<Sheet> sheets = new ArrayList<>();
  private boolean from1904;
  private int characters;

  public Workbook(Zip zip) {
    this.zip = zip;
    String part = Objects.requireNonNullElse(find(readLinks(""), "officeDocument"), USUAL_PART);
    this.links = readLinks(part);
    try (XmlPart xml = new XmlPart(zip, part)) {
      while (xml.nextWithin(0)) {
        if (xml.is("workbookPr") && xml.depth() == 2) {
          from1904 = Set.of("1", "true").contains(xml.attribute("date1904"));
        } else if (xml.is("sheet")) {
          addSheet(xml);
        }
      }
    }
  }

  public static boolean isIn(Zip zip) {
    return zip.names().contains("[Content_Types].xml")
        && zip.names().stream().anyMatch(name -> name.startsWith("xl/") && name.endsWith(".xml"));
  }

  public RowSource rows(ReadHints hints) throws IOException {
    String wanted = hints.format().sheet();
    Sheet sheet = wanted == null ? firstSheet() : sheetNamed(wanted);
    List<String> notices = new ArrayList<>();
    if (wanted == null && sheets.size() > 1) {
      notices.add(
          "read the sheet \"%s\" and not %s; set format.sheet to choose"
              .formatted(sheet.name(), names(other -> !other.equals(sheet))));
    }
    List<String> unread =
        sheets.stream()
            .filter(other -> !other.equals(sheet) && hasCells(other))
            .map(Sheet::name)
            .toList();
    Styles styles = new Styles(zip, find(links, "styles"));
    SharedStrings strings = new SharedStrings(hints.scratch());
    try {
      strings.load(zip, find(links, "sharedStrings"));
      CellReader cells = new CellReader(strings, styles, from1904, hints.format().trim());
      int skipRows = Objects.requireNonNullElse(hints.format().skipRows(), 0);
      return new SheetRows(new XmlPart(zip, sheet.part()), cells, skipRows, notices, unread);
    } catch (IOException | RuntimeException e) {
      strings.close();
      throw e;
    }
  }

  private boolean hasCells(Sheet sheet) {
    try (XmlPart xml = new XmlPart(zip, sheet.part())) {
      while (xml.nextWithin(0)) {
        if (xml.is("v") || xml.is("is") || xml.is("f")) {
          return true;
        }
      }
      return false;
    }
  }

  /** The first that someone who opens the workbook sees. */
  private Sheet firstSheet() {
    if (sheets.isEmpty()) {
      throw new NotDataException("a workbook without a sheet of cells");
    }
    return sheets.stream().filter(sheet -> !sheet.hidden()).findFirst().orElse(sheets.get(0));
  }

  private Sheet sheetNamed(String wanted) {
    return sheets.stream()
        .filter(sheet -> sheet.name().equalsIgnoreCase(wanted))
        .findFirst()
        .orElseThrow(
            () ->
                new BadFileException(
                    "no sheet is named \"%s\"; set format.sheet to one of %s"
                        .formatted(wanted, names(sheet -> true))));
  }

  private String names(Predicate<Sheet> which) {
    return sheets.stream()
        .filter(which)
        .map(sheet -> '"' + sheet.name() + '"')
        .collect(Collectors.joining(", "));
  }

  private void addSheet(XmlPart xml) {
    String name = kept(xml.attribute("name"));
    Link link = links.get(xml.attribute("id"));
    if (link == null) {
      throw XmlPart.damaged("the sheet \"" + name + "\" is missing");
    }
    if (link.type().equals("worksheet")) {
      String state = xml.attribute("state");
      sheets.add(new Sheet(name, link.part(), !state.isEmpty() && !state.equals("visible")));
    }
  }

  private Map<String, Link> readLinks(String part) {
    String folder = part.substring(0, part.lastIndexOf('/') + 1);
    String linksPart = folder + "_rels/" + part.substring(folder.length()) + ".rels";
    Map<String, Link> found = new LinkedHashMap<>();
    if (!zip.names().contains(linksPart)) {
      return found;
    }
    try (XmlPart xml = new XmlPart(zip, linksPart)) {
      while (xml.nextWithin(0)) {
        String type = kept(xml.attribute("Type"));
        String target = kept(xml.attribute("Target"));
        found.put(
            kept(xml.attribute("Id")),
            new Link(type.substring(type.lastIndexOf('/') + 1), resolve(folder, target)));
      }
    }
    return found;
  }

  /** Part names are the same in any letter case. */
  private String resolve(String folder, String target) {
    String path = target.startsWith("/") ? target.substring(1) : folder + target;
    return zip.names().contains(path)
        ? path
        : zip.names().stream().filter(path::equalsIgnoreCase).findFirst().orElse(path);
  }

  private String kept(String text) {
    characters += text.length() + Integer.SIZE;
    if (characters > MOST_CHARACTERS) {
      throw new BadFileException("the workbook has too many sheets; save the data in its own");
    }
    return text;
  }

  private static @Nullable String find(Map<String, Link> links, String type) {
    return links.values().stream()
        .filter(link -> link.type().equals(type))
        .map(Link::part)
        .findFirst()
        .orElse(null);
  }
}
