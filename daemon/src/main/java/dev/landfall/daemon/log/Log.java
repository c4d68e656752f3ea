package dev.landfall.daemon.log;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.landfall.catalog.error.LandfallException;
import dev.landfall.catalog.error.Secrets;
import java.io.OutputStreamWriter;
import java.io.PrintWriter;
import java.io.StringWriter;
import java.time.Instant;
import java.time.temporal.ChronoUnit;
import java.util.Map;
import java.util.Set;
import org.jspecify.annotations.Nullable;
import org.slf4j.event.Level;

/** The one way to standard error. Secrets are masked, and an event is always one line. */
public final class Log {
  private static final String ERASE_LINE = "\r\033[K";

  private static volatile Log current =
      new Log(System.getenv(), new PrintWriter(new OutputStreamWriter(System.err, UTF_8)));

  private final PrintWriter err;
  private final boolean debug;
  private final boolean journal;
  private String status = "";

  private Log(Map<String, String> environment, PrintWriter err) {
    this.err = err;
    this.debug = !Set.of("", "0", "false").contains(environment.getOrDefault("LANDFALL_DEBUG", ""));
    this.journal = environment.containsKey("JOURNAL_STREAM");
  }

  /** Sends every logger of this process to {@code err} from now on. */
  public static Log start(Map<String, String> environment, PrintWriter err) {
    Log log = new Log(environment, err);
    current = log;
    return log;
  }

  static Log current() {
    return current;
  }

  /** Whether {@code LANDFALL_DEBUG} is set. */
  public boolean debug() {
    return debug;
  }

  /** Says why a command ends. The stack trace of {@code cause} is shown only when debugging. */
  public void fatal(String message, @Nullable Throwable cause) {
    print(Level.ERROR, "landfall: ", message, cause);
  }

  void write(Level level, String message, @Nullable Throwable cause) {
    // The journal keeps time and level itself.
    String lead = journal ? "" : Instant.now().truncatedTo(ChronoUnit.SECONDS) + " " + level + " ";
    print(level, lead, cause == null ? message : withReason(message, cause), cause);
  }

  private static String withReason(String message, Throwable cause) {
    String reason = cause instanceof LandfallException ? cause.getMessage() : cause.toString();
    return message.contains(reason) ? message : message + ": " + reason;
  }

  private void print(Level level, String lead, String message, @Nullable Throwable cause) {
    String priority = journal ? priority(level) : "";
    StringBuilder text = new StringBuilder(priority).append(lead);
    text.append(Printable.of(Secrets.redact(message))).append('\n');
    if (debug && cause != null) {
      StringWriter trace = new StringWriter();
      cause.printStackTrace(new PrintWriter(trace));
      Secrets.redact(trace.toString())
          .lines()
          .forEach(
              line ->
                  text.append(priority)
                      .append("  ")
                      .append(Printable.of(line.replace("\t", "  ")))
                      .append('\n'));
    }
    synchronized (err) {
      err.print(status.isEmpty() ? text : ERASE_LINE + text + status);
      err.flush();
    }
  }

  /** Keeps this text on a terminal's last line, below the log; the empty text clears it. */
  public static void showStatus(String text) {
    Log log = current;
    // With wrapping off, a text longer than the terminal is wide still takes one line.
    String line = text.isEmpty() ? "" : "\033[?7l" + Printable.of(text) + "\033[?7h";
    synchronized (log.err) {
      if (!line.equals(log.status)) {
        log.err.print(ERASE_LINE + line);
        log.err.flush();
        log.status = line;
      }
    }
  }

  private static String priority(Level level) {
    return switch (level) {
      case ERROR -> "<3>";
      case WARN -> "<4>";
      case INFO -> "<6>";
      case DEBUG, TRACE -> "<7>";
    };
  }
}
