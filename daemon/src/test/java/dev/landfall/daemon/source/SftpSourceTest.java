package dev.landfall.daemon.source;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.entry;

import com.jcraft.jsch.JSch;
import dev.landfall.catalog.error.OutageException;
import dev.landfall.catalog.servers.Relay;
import java.io.IOException;
import java.nio.file.AccessDeniedException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.security.PublicKey;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.concurrent.Semaphore;
import java.util.concurrent.atomic.AtomicInteger;
import org.apache.sshd.common.config.keys.PublicKeyEntry;
import org.apache.sshd.server.SshServer;
import org.apache.sshd.server.config.keys.AuthorizedKeysAuthenticator;
import org.apache.sshd.server.keyprovider.SimpleGeneratorHostKeyProvider;
import org.apache.sshd.server.session.ServerSession;
import org.apache.sshd.sftp.server.Handle;
import org.apache.sshd.sftp.server.SftpEventListener;
import org.apache.sshd.sftp.server.SftpSubsystemFactory;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;

class SftpSourceTest extends SourceContract {
  private static final String PASSWORD = "sftp/secret@for-tests";

  private final AtomicInteger wrongPasswords = new AtomicInteger();
  private final Semaphore hungDisk = new Semaphore(0);
  private Path knownHosts;

  @Override
  protected void start() throws Exception {
    SshServer server = closeAtEnd(SshServer.setUpDefaultServer());
    SimpleGeneratorHostKeyProvider hostKeys = new SimpleGeneratorHostKeyProvider();
    SftpSubsystemFactory sftp = new SftpSubsystemFactory();
    sftp.addSftpEventListener(new Faults());
    server.setHost("127.0.0.1");
    server.setKeyPairProvider(hostKeys);
    server.setKeyboardInteractiveAuthenticator(null);
    server.setPasswordAuthenticator(
        (user, password, session) ->
            password.equals(PASSWORD) || wrongPasswords.incrementAndGet() < 0);
    server.setPublickeyAuthenticator(
        new AuthorizedKeysAuthenticator(disk.resolve("authorized_keys")));
    server.setSubsystemFactories(List.of(sftp));
    server.start();
    relay = closeAtEnd(new Relay(server.getPort()));
    knownHosts = knownHosts("known_hosts", hostKeys.loadKeys(null).get(0).getPublic());
  }

  @Override
  protected String address(String path) {
    return "sftp://me@127.0.0.1:" + relay.port() + disk + "/" + testFolder + "/" + path;
  }

  @Override
  protected Map<String, String> options() {
    return Map.of("password", PASSWORD, "known-hosts", knownHosts.toString());
  }

  /** The server takes a backslash for a separator. */
  @Override
  protected List<String> oddNames() {
    return super.oddNames().stream().filter(name -> !name.contains("\\")).toList();
  }

  @Test
  void anUnknownOrChangedHostKeyIsRefused() throws IOException {
    Path empty = Files.createFile(onDisk("empty"));
    assertThatThrownBy(() -> list(open(address("in"), with("known-hosts", empty.toString()))))
        .isInstanceOf(OutageException.class)
        .hasMessageContaining("ssh-keyscan");
    Path other =
        knownHosts(
            "other_hosts", new SimpleGeneratorHostKeyProvider().loadKeys(null).get(0).getPublic());
    assertThatThrownBy(() -> list(open(address("in"), with("known-hosts", other.toString()))))
        .isInstanceOf(OutageException.class)
        .hasMessageContaining("host key differs");
  }

  @Test
  void aPasswordMayBeInTheAddressAndAWrongOneIsTriedOnce() {
    Source right =
        open(address("in").replace("me@", "me:sftp%2Fsecret@for-tests@"), with("password", null));
    assertThat(list(right)).containsOnlyKeys("a.csv");
    assertThat(right.describe()).isEqualTo(address("in"));

    assertThatThrownBy(
            () -> list(open(address("in").replace("me@", "me:hunter2@"), with("password", null))))
        .isInstanceOf(OutageException.class)
        .hasMessageContaining("does not accept user me")
        .hasMessageNotContaining("hunter2");
    assertThat(wrongPasswords).hasValue(1);
  }

  @Test
  void signsInWithAnEncryptedKey() throws Exception {
    com.jcraft.jsch.KeyPair key =
        com.jcraft.jsch.KeyPair.genKeyPair(new JSch(), com.jcraft.jsch.KeyPair.ECDSA, 256);
    key.writePrivateKey(disk + "/key", "phrase-for-tests".getBytes(UTF_8));
    key.writePublicKey(disk + "/authorized_keys", "test");
    Map<String, String> options = with("password", null);
    options.putAll(Map.of("private-key", disk + "/key", "passphrase", "phrase-for-tests"));
    assertThat(list(open(address("in"), options))).containsOnlyKeys("a.csv");

    options.put("passphrase", "hunter2");
    assertThatThrownBy(() -> list(open(address("in"), options))).hasMessageContaining("passphrase");
  }

  @Test
  void aForbiddenFileFailsAloneAndAForbiddenFolderIsAnOutage() throws IOException {
    put("in/forbidden", "no");
    assertThatThrownBy(() -> read(source, listed("forbidden")))
        .isInstanceOf(UnreadableFileException.class);
    assertThat(text(source, listed("a.csv"))).isEqualTo("first");

    put("in/x/forbidden/b.csv", "no");
    assertThatThrownBy(() -> list(source))
        .isInstanceOf(OutageException.class)
        .hasMessageContaining("x/forbidden");
  }

  @Test
  void aFolderMayVanishDuringAListing() throws IOException {
    Files.createDirectory(onDisk("in/x"));
    List<SourceFile> seen = new ArrayList<>();
    source.list(folder -> onDisk("in/x").toFile().delete(), seen::add);
    assertThat(seen).extracting(SourceFile::path).containsExactly("a.csv");
  }

  @Test
  void linksAreFollowedOnlyOnRequest() throws IOException {
    put("outside.csv", "private");
    Files.createSymbolicLink(onDisk("in/link.csv"), onDisk("outside.csv"));
    assertThat(listed("link.csv").refusal()).contains("follow-links");
    assertThat(contents(open(address("in"), options(), true)))
        .contains(entry("link.csv", "private"));
  }

  @Test
  @Tag("slow")
  void aServerWhoseDiskHangsTimesOut() throws IOException {
    put("in/hung", "never");
    SourceFile file = listed("hung");
    try {
      assertThatThrownBy(() -> read(open(address("in"), with("timeout", "1s")), file))
          .isInstanceOf(OutageException.class);
    } finally {
      hungDisk.release(100);
    }
  }

  private Path knownHosts(String name, PublicKey key) throws IOException {
    return Files.writeString(
        disk.resolve(name),
        "[127.0.0.1]:" + relay.port() + " " + PublicKeyEntry.toString(key) + "\n");
  }

  /** Permissions on disk would not stop a test that runs as root. */
  private final class Faults implements SftpEventListener {
    @Override
    public void open(ServerSession session, String id, Handle handle) throws IOException {
      if (handle.getFile().endsWith("forbidden")) {
        throw new AccessDeniedException("forbidden");
      }
      if (handle.getFile().endsWith("hung")) {
        hungDisk.acquireUninterruptibly();
      }
    }
  }
}
