package dev.landfall.catalog.error;

import static org.assertj.core.api.Assertions.assertThat;

import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

class SecretsTest {
  @ParameterizedTest
  @CsvSource({
    "sftp://me:pw1@host/in, sftp://me:***@host/in",
    "sftp://me:p@ss@host/in, sftp://me:***@host/in",
    "sftp://me:a/b@host/in, sftp://me:***@host/in",
    "ftp://me@example.org:pw1@host/in, ftp://me@example.org:***@host/in",
    "jdbc:postgresql://host/db?user=me&password=pw1&ssl=true, jdbc:postgresql://host/db?user=me&password=***&ssl=true",
    "https://host/a?X-Amz-Signature=abc&sig=def, https://host/a?X-Amz-Signature=***&sig=***",
    "sftp://me@host:22/in/a@b.csv, sftp://me@host:22/in/a@b.csv",
    "abfss://box@account.example/in, abfss://box@account.example/in"
  })
  void addressesLoseTheirSecretsAndNothingElse(String text, String shown) {
    assertThat(Secrets.redact(text)).isEqualTo(shown);
  }

  @Test
  void aKnownSecretIsMaskedInAnySpelling() {
    Secrets.rememberIn("sftp://me:very%2Fsecret+one@host/in");
    assertThat(Secrets.redact("very/secret+one, very%2Fsecret+one, very%2Fsecret%2Bone"))
        .isEqualTo("***, ***, ***");
  }

  @Test
  void aShortSecretIsMaskedOnlyAsAWord() {
    Secrets.remember("zeb");
    assertThat(Secrets.redact("zeb is no zebra")).isEqualTo("*** is no zebra");
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "password",
        "jdbc.password",
        "passphrase",
        "s3.secret-access-key",
        "s3.session-token",
        "credential",
        "token",
        "header.Authorization",
        "fs.azure.account.key.a.example",
        "fs.s3a.secret.key"
      })
  void theseOptionsAreSecret(String name) {
    assertThat(Secrets.isSecretKey(name)).isTrue();
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "user",
        "key",
        "private-key",
        "s3.endpoint",
        "token-refresh-enabled",
        "client.credentials-provider",
        "rest.signing-region"
      })
  void theseOptionsAreNot(String name) {
    assertThat(Secrets.isSecretKey(name)).isFalse();
  }
}
