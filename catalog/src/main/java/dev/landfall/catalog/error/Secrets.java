package dev.landfall.catalog.error;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.net.URLDecoder;
import java.net.URLEncoder;
import java.util.Comparator;
import java.util.Locale;
import java.util.Map;
import java.util.concurrent.ConcurrentSkipListMap;
import java.util.regex.Pattern;

/**
 * The secrets that this process knows, so that text from libraries and servers can be shown safely.
 * Thread-safe.
 */
public final class Secrets {
  private static final String MASK = "***";

  /** A shorter secret is masked only as a whole word, or it would riddle ordinary words. */
  private static final int DISTINCTIVE_LENGTH = 8;

  /** Masking one or two characters everywhere would give them away, not hide them. */
  private static final int LEAST_LENGTH = 3;

  private static final Pattern SECRET_KEY =
      Pattern.compile(
          "(password|passwd|pwd|passphrase|secret|token|credentials?|signature|authorization|cookie"
              + "|(secret|access|account|api|sse|private)[-_.]?key|connection[-_.]?string"
              + "|(^|[-_.])(sig|sas))$"
              + "|(sas-token|connection-string|account\\.key|client\\.secret|sas\\.fixed\\.token)\\."
              + "|token-type:");

  /** Up to the last {@code @} of the authority, since people leave that sign unescaped. */
  private static final Pattern URI_PASSWORD =
      Pattern.compile("(://[^\\s/:]*:)(?!\\d{1,5}/)([^\\s/]*|[^\\s@]*)(?=@)");

  private static final Pattern PARAMETER =
      Pattern.compile("(?<=[?&;])([\\w.-]{1,100})=([^\\s&;\"']+)");

  /** Longest first, so that a secret which holds another is masked whole. */
  private static final Map<String, Pattern> KNOWN =
      new ConcurrentSkipListMap<>(
          Comparator.comparingInt(String::length)
              .reversed()
              .thenComparing(Comparator.naturalOrder()));

  private Secrets() {}

  /** From now on {@link #redact} masks this text, also in its URL-encoded form. */
  public static void remember(String secret) {
    String text = secret.strip();
    if (text.length() >= LEAST_LENGTH) {
      KNOWN.computeIfAbsent(text, Secrets::patternOf);
      KNOWN.computeIfAbsent(URLEncoder.encode(text, UTF_8), Secrets::patternOf);
    }
  }

  /** Remembers an address's password and its secret parameters. Any text is accepted. */
  public static void rememberIn(String uri) {
    URI_PASSWORD.matcher(uri).results().forEach(match -> rememberEncoded(match.group(2)));
    PARAMETER
        .matcher(uri)
        .results()
        .filter(match -> isSecretKey(match.group(1)))
        .forEach(match -> rememberEncoded(match.group(2)));
  }

  /** Remembers the values of secret options, and the secrets in addresses among the others. */
  public static void rememberIn(Map<String, String> options) {
    options.forEach(
        (key, value) -> {
          if (!isSecretKey(key)) {
            rememberIn(value);
            return;
          }
          remember(value);
          if (key.equals("credential")) {
            // OAuth2's "id:secret", whose halves travel apart.
            remember(value.substring(value.indexOf(':') + 1));
          }
        });
  }

  /** Whether an option of this name holds a secret. {@code private-key} names a file, so no. */
  public static boolean isSecretKey(String optionName) {
    String name = optionName.toLowerCase(Locale.ROOT);
    return !name.equals("private-key") && SECRET_KEY.matcher(name).find();
  }

  /** Whether the address has a password before its host. */
  public static boolean hasPassword(String uri) {
    return URI_PASSWORD.matcher(uri).find();
  }

  /** Whether the address has a parameter such as {@code ?sig=}. */
  public static boolean hasSecretParameter(String uri) {
    return PARAMETER.matcher(uri).results().anyMatch(match -> isSecretKey(match.group(1)));
  }

  /** The text without known secrets, passwords in addresses, or secret parameters. */
  public static String redact(String text) {
    String safe = text;
    for (Pattern secret : KNOWN.values()) {
      safe = secret.matcher(safe).replaceAll(MASK);
    }
    safe = URI_PASSWORD.matcher(safe).replaceAll("$1" + MASK);
    return PARAMETER
        .matcher(safe)
        .replaceAll(match -> isSecretKey(match.group(1)) ? "$1=" + MASK : "$0");
  }

  private static Pattern patternOf(String secret) {
    String literal = Pattern.quote(secret);
    return Pattern.compile(
        secret.length() >= DISTINCTIVE_LENGTH
            ? literal
            : "(?<!\\p{Alnum})" + literal + "(?!\\p{Alnum})");
  }

  private static void rememberEncoded(String secret) {
    remember(secret);
    try {
      remember(URLDecoder.decode(secret.replace("+", "%2B"), UTF_8));
    } catch (IllegalArgumentException notEncoded) {
      // A bare percent sign: the text as written is the secret.
    }
  }
}
