package dev.landfall.daemon.typing;

import static java.util.stream.Collectors.groupingBy;

import java.time.Instant;
import java.time.ZoneId;
import java.time.ZoneOffset;
import java.util.ArrayList;
import java.util.Collection;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.TimeZone;
import java.util.TreeSet;
import org.jspecify.annotations.Nullable;

/** The zones' names and abbreviations, from the JDK's own data; loaded when first needed. */
final class ZoneNames {
  /** An abbreviation is safe if this many zones agree on it for each that does not. */
  private static final int MAJORITY = 6;

  private static final int HOUR = 3600;
  private static final Map<String, ZoneId> REGIONS = new HashMap<>();
  private static final Map<String, List<Use>> USES = new HashMap<>();
  private static final Map<String, List<Use>> AGREED = new HashMap<>();

  /** One zone's use of an abbreviation, for the time that is so many seconds past its standard. */
  private record Use(ZoneId zone, int usualOffset, int saving) {
    int offsetAt(Instant instant) {
      return zone.getRules().getStandardOffset(instant).getTotalSeconds() + saving;
    }
  }

  static {
    for (String id : new TreeSet<>(ZoneId.getAvailableZoneIds())) {
      REGIONS.put(id.toUpperCase(Locale.ROOT), ZoneId.of(id));
      TimeZone zone = TimeZone.getTimeZone(id);
      String standard = zone.getDisplayName(false, TimeZone.SHORT, Locale.US);
      String summer = zone.getDisplayName(true, TimeZone.SHORT, Locale.US);
      add(standard, zone, 0);
      // Zones that no longer change their clocks still have a summer name, which nobody writes.
      if (!summer.equals(standard) && zone.useDaylightTime()) {
        add(summer, zone, zone.getDSTSavings());
      }
    }
    USES.forEach(
        (name, uses) -> {
          List<Use> most = largest(uses.stream().collect(groupingBy(Use::usualOffset)).values());
          if (most.size() >= MAJORITY * (uses.size() - most.size())) {
            AGREED.put(name, most);
          }
        });
  }

  private ZoneNames() {}

  /** The zone of a name such as {@code Europe/Berlin}, in any case. */
  static @Nullable ZoneId region(String name) {
    return name.contains("/") ? REGIONS.get(name.toUpperCase(Locale.ROOT)) : null;
  }

  static boolean isAbbreviation(String name) {
    return USES.containsKey(name);
  }

  /**
   * What an abbreviation meant at that time: in the configured zone if that uses it. Null if zones
   * disagree, as on CST and IST.
   */
  static @Nullable ZoneOffset offset(String name, long localSeconds, ZoneId configured) {
    List<Use> own =
        USES.getOrDefault(name, List.of()).stream()
            .filter(use -> use.zone.equals(configured))
            .toList();
    List<Use> uses = own.isEmpty() ? AGREED.get(name) : own;
    if (uses == null) {
      return null;
    }
    Instant about = Instant.ofEpochSecond(localSeconds - uses.get(0).usualOffset);
    return ZoneOffset.ofTotalSeconds(
        largest(uses.stream().collect(groupingBy(use -> use.offsetAt(about))).values())
            .get(0)
            .offsetAt(about));
  }

  private static void add(String name, TimeZone zone, int savingMillis) {
    int saving = Math.min(HOUR, savingMillis / 1000);
    USES.computeIfAbsent(name, unused -> new ArrayList<>())
        .add(new Use(zone.toZoneId(), zone.getRawOffset() / 1000 + saving, saving));
  }

  private static List<Use> largest(Collection<List<Use>> groups) {
    return groups.stream().max(Comparator.comparingInt(List::size)).orElseThrow();
  }
}
