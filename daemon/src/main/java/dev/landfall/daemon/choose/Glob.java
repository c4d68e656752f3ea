package dev.landfall.daemon.choose;

import dev.landfall.catalog.error.UsageException;
import java.util.List;
import java.util.function.Predicate;
import java.util.regex.Pattern;

/** A pattern on a path below the source. One with no slash matches names at any depth. */
public final class Glob implements Predicate<String> {
  private final String text;
  private final Pattern pattern;

  public Glob(String text) {
    this.text = text;
    try {
      pattern =
          Pattern.compile(
              (text.contains("/") ? "" : "(?:.*/)?")
                  + regex(text.replaceFirst("^\\.?/", "").replaceFirst("/$", "/**")),
              Pattern.DOTALL);
    } catch (java.util.regex.PatternSyntaxException e) {
      throw new UsageException(
          "The glob "
              + text
              + " is malformed ("
              + e.getDescription()
              + "). Put a backslash before a [ or { that is part of a name.",
          e);
    }
  }

  /** Matches what any of the globs does; everything, if there is none. */
  public static Predicate<String> anyOf(List<String> globs) {
    if (globs.isEmpty() || globs.contains("**")) {
      return path -> true;
    }
    List<Glob> all = globs.stream().map(Glob::new).toList();
    return path -> all.stream().anyMatch(glob -> glob.test(path));
  }

  /** A path always matches itself, so a name with brackets can be given as it is. */
  @Override
  public boolean test(String path) {
    return path.equals(text) || pattern.matcher(path).matches();
  }

  static String regex(String glob) {
    StringBuilder regex = new StringBuilder();
    int braces = 0;
    for (int i = 0; i < glob.length(); i++) {
      char c = glob.charAt(i);
      int setEnd = c == '[' ? glob.indexOf(']', i + 2) : -1;
      if (glob.startsWith("**/", i)) {
        regex.append("(?:.*/)?");
        i += 2;
      } else if (glob.startsWith("**", i)) {
        regex.append(".*");
        i++;
      } else if (setEnd > 0) {
        regex
            .append('[')
            .append(
                glob.substring(i + 1, setEnd)
                    .replaceAll("[\\\\\\[\\]&]", "\\\\$0")
                    .replaceFirst("^!", "^/"))
            .append(']');
        i = setEnd;
      } else if (c == '{' || (braces > 0 && (c == '}' || c == ','))) {
        braces += c == '{' ? 1 : c == '}' ? -1 : 0;
        regex.append(c == '{' ? "(?:" : c == '}' ? ")" : "|");
      } else if (c == '*' || c == '?') {
        regex.append(c == '*' ? "[^/]*" : "[^/]");
      } else {
        char literal = c == '\\' && i + 1 < glob.length() ? glob.charAt(++i) : c;
        regex
            .append(literal < 128 && !Character.isLetterOrDigit(literal) ? "\\" : "")
            .append(literal);
      }
    }
    return regex.toString();
  }
}
