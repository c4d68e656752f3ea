package dev.landfall.daemon.service;

import dev.landfall.catalog.error.Secrets;
import dev.landfall.daemon.log.Printable;
import org.jspecify.annotations.Nullable;

/**
 * Builds a page. Markup is only ever a constant of ours; everything that fills it in is escaped.
 */
final class Html {
  private static final int LONGEST_VALUE = 400;

  private final StringBuilder page = new StringBuilder();

  /** Adds the markup, with each {@code {}} replaced by the next value, as text. */
  Html add(String markup, @Nullable Object... values) {
    int done = 0;
    for (Object value : values) {
      int slot = markup.indexOf("{}", done);
      page.append(markup, done, slot).append(escape(value == null ? "" : value.toString()));
      done = slot + 2;
    }
    page.append(markup, done, markup.length());
    return this;
  }

  private static String escape(String value) {
    String text = Secrets.redact(value);
    return Printable.of(
            text.length() > LONGEST_VALUE ? text.substring(0, LONGEST_VALUE) + "…" : text)
        .replace("&", "&amp;")
        .replace("<", "&lt;")
        .replace(">", "&gt;")
        .replace("\"", "&quot;")
        .replace("'", "&#39;");
  }

  @Override
  public String toString() {
    return page.toString();
  }
}
