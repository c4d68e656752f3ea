package dev.landfall.daemon.format.detect;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.landfall.daemon.format.BadFileException;
import dev.landfall.daemon.format.NotDataException;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.OutputStream;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.zip.GZIPOutputStream;
import java.util.zip.ZipEntry;
import java.util.zip.ZipOutputStream;
import org.assertj.core.api.AbstractThrowableAssert;
import org.assertj.core.api.ThrowableAssert.ThrowingCallable;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.io.TempDir;

/** Gives each test a reading with the default settings. */
abstract class ReadingTest {
  Reading read;

  @BeforeEach
  void startReading(@TempDir Path folder) {
    read = new Reading(folder);
  }

  static AbstractThrowableAssert<?, ?> assertFails(ThrowingCallable reading, String... reason) {
    return assertThatThrownBy(reading)
        .isInstanceOf(BadFileException.class)
        .hasMessageContainingAll(reason);
  }

  static void assertSkipped(ThrowingCallable reading, String reason) {
    assertThatThrownBy(reading).isInstanceOf(NotDataException.class).hasMessageContaining(reason);
  }

  static byte[] join(byte[]... parts) {
    ByteArrayOutputStream out = new ByteArrayOutputStream();
    Arrays.stream(parts).forEach(out::writeBytes);
    return out.toByteArray();
  }

  static byte[] utf8(String text) {
    return text.getBytes(UTF_8);
  }

  /** Of names and their contents, as text or bytes, in turn. */
  static byte[] zip(Object... entries) throws IOException {
    ByteArrayOutputStream bytes = new ByteArrayOutputStream();
    try (ZipOutputStream out = new ZipOutputStream(bytes)) {
      for (int i = 0; i < entries.length; i += 2) {
        out.putNextEntry(new ZipEntry((String) entries[i]));
        out.write(entries[i + 1] instanceof String text ? utf8(text) : (byte[]) entries[i + 1]);
      }
    }
    return bytes.toByteArray();
  }

  static byte[] gzip(byte[] plain) throws IOException {
    ByteArrayOutputStream bytes = new ByteArrayOutputStream();
    try (OutputStream out = new GZIPOutputStream(bytes)) {
      out.write(plain);
    }
    return bytes.toByteArray();
  }
}
