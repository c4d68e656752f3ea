package dev.landfall.daemon.log;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.io.PrintWriter;
import java.io.StringWriter;
import java.util.Map;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

class LogTest {
  private final StringWriter err = new StringWriter();
  private final Logger own = LoggerFactory.getLogger(LogTest.class);
  private final Logger library = LoggerFactory.getLogger("org.example.Client");

  @AfterEach
  void restore() {
    Log.start(Map.of(), new PrintWriter(System.err, true, UTF_8));
  }

  private void logEverything(Map<String, String> environment) {
    Log.start(environment, new PrintWriter(err));
    own.debug("detail");
    own.info("loaded {}", "a\nb.csv");
    own.warn("held");
    library.debug("header");
    library.warn("chatter");
    library.error("broke", new IOException("sftp://me:letmein@h"));
  }

  @Test
  void librariesAreHeardOnlyWhenTheyFail() {
    logEverything(Map.of());

    assertThat(err.toString().lines().map(line -> line.replaceFirst("^\\d{4}-\\S+Z ", "")))
        .containsExactly(
            "INFO loaded a\\nb.csv",
            "WARN held",
            "ERROR Client: broke: java.io.IOException: sftp://me:***@h");
  }

  @Test
  void theJournalGetsPrioritiesInPlaceOfTimes() {
    logEverything(Map.of("JOURNAL_STREAM", "8:123"));

    assertThat(err.toString()).startsWith("<6>loaded a\\nb.csv\n<4>held\n<3>Client: broke");
  }

  @Test
  void debuggingAddsDetailAndTracesButNoSecret() {
    logEverything(Map.of("LANDFALL_DEBUG", "1"));

    assertThat(err.toString())
        .contains("detail", "chatter", "at dev.landfall")
        .doesNotContain("header", "letmein");
  }
}
