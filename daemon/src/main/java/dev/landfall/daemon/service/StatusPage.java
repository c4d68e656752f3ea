package dev.landfall.daemon.service;

import static java.util.Objects.requireNonNull;

import dev.landfall.catalog.error.LandfallException;
import dev.landfall.catalog.manifest.FileRecord;
import dev.landfall.catalog.manifest.Rejects;
import dev.landfall.catalog.table.ManagedTable;
import dev.landfall.daemon.inspect.TableStatus;
import dev.landfall.daemon.poll.LoadRuntime;
import java.time.Duration;
import java.time.Instant;
import java.time.temporal.ChronoUnit;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.atomic.AtomicReference;
import java.util.function.LongFunction;
import java.util.function.ToLongFunction;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** One self-contained page, with no script, that shows how every table stands. */
final class StatusPage {
  private static final int MOST_LISTED = 10;
  private static final int PLOT_WIDTH = 420;
  private static final int PLOT_HEIGHT = 70;

  /**
   * Another process may commit too, so even a table that this one has not changed is read again
   * after a while.
   */
  private static final Duration KEPT = Duration.ofSeconds(30);

  private static final String HEAD =
      """
      <!doctype html><html lang="en"><meta charset="utf-8"><title>Landfall</title>
      <meta name="viewport" content="width=device-width"><meta http-equiv="refresh" content="10">
      <style>
      :root { color-scheme: light dark; --line: #8884; --good: #1a7f4b; --warn: #a86400; --bad: #c0312b; --bar: #3d78c2 }
      body { font: 14px/1.45 system-ui, sans-serif; max-width: 960px; margin: 20px auto; padding: 0 16px }
      h1 { font-size: 20px } h2 { font-size: 16px; margin: 0 0 10px } h3 { font-size: 14px; margin: 16px 0 4px }
      section { border: 1px solid var(--line); border-radius: 8px; padding: 16px; margin: 16px 0 }
      .state { font-size: 12px; color: #fff; background: var(--bar); border-radius: 10px; padding: 2px 9px; margin-left: 8px }
      .up { background: var(--good) } .needs { background: var(--warn) } .failing, .stalled { background: var(--bad) }
      .error { color: var(--bad) } dl, .plots { display: flex; flex-wrap: wrap; gap: 8px 32px; margin: 0 }
      dt, th, figcaption { opacity: .7; font-size: 12px; font-weight: normal } dd { margin: 0; font-size: 16px }
      figure { margin: 14px 0 0; flex: 1 1 300px } svg { width: 100%; height: 70px; border-bottom: 1px solid var(--line) } rect { fill: var(--bar) }
      table { border-collapse: collapse; width: 100% } td { overflow-wrap: anywhere } td:first-child { min-width: 10em } .short { white-space: nowrap }
      th, td { text-align: left; vertical-align: top; padding: 3px 14px 3px 0; border-bottom: 1px solid var(--line) }
      </style><h1>Landfall</h1>
      """;

  /** What was read from the catalog, and the daemon's last summary at that time. */
  private record Stored(
      TableStatus status, List<Rejects.Row> rejects, Instant read, List<Object> seen) {}

  private final LoadRuntime runtime;
  private final List<TableHealth> tables;
  private final Map<String, Stored> known = new ConcurrentHashMap<>();
  private final java.util.concurrent.locks.Lock reading =
      new java.util.concurrent.locks.ReentrantLock();

  StatusPage(LoadRuntime runtime, List<TableHealth> tables) {
    this.runtime = runtime;
    this.tables = tables;
  }

  String html() {
    Html page = new Html().add(HEAD);
    for (TableHealth table : tables) {
      String state = table.state();
      page.add(
          "<section><h2>{}<span class=\"state {}\">{}</span></h2>", table.name(), state, state);
      LandfallException failure = table.failure;
      if (failure != null) {
        page.add("<p class=\"error\">{}</p>", failure.getMessage());
      }
      Stored stored = stored(table);
      if (stored != null) {
        facts(page, table, stored.status());
      }
      plots(page, table);
      if (stored != null) {
        problems(page, stored);
      }
      page.add("</section>\n");
    }
    return page.add("</html>\n").toString();
  }

  /**
   * One request at a time reads the catalog; the others, and all during an outage, show what was
   * read last.
   */
  private @Nullable Stored stored(TableHealth table) {
    Stored last = known.get(table.name());
    List<Object> seen = List.of(table.recent(), table.files);
    boolean fresh =
        last != null && last.seen().equals(seen) && last.read().plus(KEPT).isAfter(Instant.now());
    if (fresh || (last != null && table.failure != null) || !reading.tryLock()) {
      return last;
    }
    try {
      AtomicReference<Stored> read =
          new AtomicReference<>(
              new Stored(TableStatus.empty(table.table.name()), List.of(), Instant.now(), seen));
      runtime.read(
          table.table,
          state ->
              read.set(
                  new Stored(TableStatus.of(state), latestRejects(state), Instant.now(), seen)));
      known.put(table.name(), requireNonNull(read.get()));
    } catch (LandfallException e) {
      return last;
    } finally {
      reading.unlock();
    }
    return known.get(table.name());
  }

  private static List<Rejects.Row> latestRejects(ManagedTable table) {
    Set<String> latest =
        table.manifest().files().stream()
            .filter(file -> file.rejected().rows() > 0)
            .sorted(
                Comparator.comparingLong((FileRecord file) -> file.rejected().sinceSequence())
                    .reversed())
            .limit(MOST_LISTED)
            .map(FileRecord::path)
            .collect(Collectors.toSet());
    List<Rejects.Row> rows = new ArrayList<>();
    table
        .rejects()
        .read(
            table.cursor(),
            table.manifest(),
            latest::contains,
            row -> {
              if (rows.size() < MOST_LISTED) {
                rows.add(row);
              }
            });
    return rows;
  }

  private static void facts(Html page, TableHealth table, TableStatus status) {
    String fact = "<div><dt>{}</dt><dd>{}</dd></div>";
    page.add("<dl>")
        .add(fact, "Rows", grouped(status.rows()))
        .add(
            fact,
            "Last commit",
            status.committedAt() == null
                ? "none"
                : TableStatus.spell(Duration.between(status.committedAt(), Instant.now()))
                    + " ago");
    if (!table.table.isDerived()) {
      page.add(fact, "Files loaded", grouped(status.files().getOrDefault("loaded", 0L)))
          .add(fact, "Files to load", grouped(table.backlog.files()));
    }
    Stream.of("waiting", "failed", "held")
        .filter(kind -> status.files().getOrDefault(kind, 0L) > 0)
        .forEach(kind -> page.add(fact, "Files " + kind, status.files().get(kind)));
    Duration lag = TableStatus.lag(status.watermark(), Instant.now());
    if (status.watermark() != null) {
      page.add(
          fact,
          "Watermark",
          status.watermark() + (lag == null ? "" : " (" + TableStatus.spell(lag) + " behind)"));
    }
    page.add("</dl>");
  }

  private static void plots(Html page, TableHealth table) {
    List<TableHealth.Point> points = table.recent();
    if (points.isEmpty()) {
      return;
    }
    page.add("<div class=\"plots\">");
    plot(page, "Rows in each recent batch", points, TableHealth.Point::rows, StatusPage::grouped);
    if (!table.table.isDerived()) {
      plot(
          page,
          "From landing to commit",
          points,
          point -> point.lag().toMillis(),
          millis ->
              millis < 10_000 ? millis + " ms" : TableStatus.spell(Duration.ofMillis(millis)));
    }
    page.add("</div>");
  }

  private static void plot(
      Html page,
      String title,
      List<TableHealth.Point> points,
      ToLongFunction<TableHealth.Point> value,
      LongFunction<String> spell) {
    long greatest = points.stream().mapToLong(value).max().orElseThrow();
    int step = PLOT_WIDTH / Math.max(20, points.size());
    page.add(
        "<figure><figcaption>{}, at most {}</figcaption><svg role=\"img\" aria-label=\"{}\" viewBox=\"0 0 {} {}\" preserveAspectRatio=\"none\">",
        title,
        spell.apply(greatest),
        title,
        PLOT_WIDTH,
        PLOT_HEIGHT);
    for (int i = 0; i < points.size(); i++) {
      long height =
          Math.max(1, PLOT_HEIGHT * value.applyAsLong(points.get(i)) / Math.max(1, greatest));
      page.add(
          "<rect x=\"{}\" y=\"{}\" width=\"{}\" height=\"{}\"><title>{}: {}</title></rect>",
          i * step,
          PLOT_HEIGHT - height,
          step - 2,
          height,
          points.get(i).time().truncatedTo(ChronoUnit.SECONDS),
          spell.apply(value.applyAsLong(points.get(i))));
    }
    page.add("</svg></figure>");
  }

  private static void problems(Html page, Stored stored) {
    List<FileRecord> troubled = stored.status().troubled();
    if (!troubled.isEmpty()) {
      page.add("<h3>Failed and held files</h3><table><tr><th>File<th>Status<th>Reason");
      troubled.stream()
          .limit(MOST_LISTED)
          .forEach(
              file ->
                  page.add(
                      "<tr><td>{}<td class=\"short\">{}<td>{}",
                      file.path(),
                      file.status().label(),
                      file.reason()));
      page.add("</table>");
      if (troubled.size() > MOST_LISTED) {
        page.add(
            "<p>And {} more: <code>landfall files {}</code></p>",
            troubled.size() - MOST_LISTED,
            stored.status().table());
      }
    }
    if (!stored.rejects().isEmpty()) {
      page.add("<h3>Some recent rejects</h3><table><tr><th>File<th>Line<th>Reason<th>Row");
      stored
          .rejects()
          .forEach(
              row ->
                  page.add(
                      "<tr><td>{}<td class=\"short\">{}<td>{}<td><code>{}</code>",
                      row.path(),
                      row.line(),
                      (row.column() == null ? "" : row.column() + ": ") + row.reason(),
                      row.raw()));
      page.add("</table>");
    }
    if (!stored.status().drift().isEmpty()) {
      page.add(
          "<h3>Drift in the last load</h3><p>{}</p>", String.join("; ", stored.status().drift()));
    }
  }

  private static String grouped(long number) {
    return String.format(Locale.ROOT, "%,d", number);
  }
}
