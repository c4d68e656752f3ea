package dev.landfall.daemon.source.ftp;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.landfall.catalog.error.OutageException;
import dev.landfall.catalog.error.Secrets;
import dev.landfall.catalog.storage.Failures;
import dev.landfall.daemon.source.Address;
import dev.landfall.daemon.source.SourceOptions;
import dev.landfall.daemon.source.tree.Account;
import dev.landfall.daemon.source.tree.Server;
import dev.landfall.daemon.source.tree.Session;
import java.io.IOException;
import java.security.cert.CertificateException;
import java.time.Duration;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import java.util.stream.Stream;
import org.apache.commons.net.ftp.FTPClient;
import org.apache.commons.net.ftp.FTPReply;
import org.apache.commons.vfs2.FileSystemException;
import org.apache.commons.vfs2.FileSystemOptions;
import org.apache.commons.vfs2.provider.ftp.FtpClientFactory;
import org.apache.commons.vfs2.provider.ftp.FtpFileSystemConfigBuilder;
import org.jspecify.annotations.Nullable;

/**
 * Connects to an FTP server, over TLS for {@code ftps://}. Commons VFS makes the connection; its
 * file objects are not used, as they cache listings and take a failed one for an empty folder.
 */
public final class FtpServer implements Server {
  private static final List<String> OPTIONS =
      List.of("user", "password", "timeout", "files-in-flight");
  private static final List<String> TLS_OPTIONS = List.of("tls", "ca-file", "verify-host");

  private final Address address;
  private final Account account;
  private final @Nullable Tls tls;
  private final Duration timeout;
  private final int filesInFlight;

  public FtpServer(Address address, SourceOptions options) {
    boolean secure = address.scheme().equals("ftps");
    options.allow(
        secure ? Stream.concat(OPTIONS.stream(), TLS_OPTIONS.stream()).toList() : OPTIONS);
    this.address = address;
    this.account = Account.of(address, options);
    this.tls = secure ? Tls.of(options) : null;
    this.timeout = options.timeout();
    this.filesInFlight = options.filesInFlight(2);
  }

  @Override
  public Session connect() throws IOException {
    FileSystemOptions settings = new FileSystemOptions();
    FtpFileSystemConfigBuilder builder = FtpFileSystemConfigBuilder.getInstance();
    builder.setPassiveMode(settings, true);
    builder.setControlEncoding(settings, UTF_8.name());
    builder.setConnectTimeout(settings, timeout);
    builder.setSoTimeout(settings, timeout);
    builder.setDataTimeout(settings, timeout);
    FTPClient client = tls == null ? new FTPClient() : tls.newClient();
    client.setConnectTimeout((int) timeout.toMillis());
    int port = address.portOr(tls != null && tls.implicit() ? 990 : 21);
    try {
      new SignIn(client)
          .createConnection(
              address.host(), port, account.userChars(), account.passwordChars(), null, settings);
      return new FtpSession(client);
    } catch (FileSystemException e) {
      throw explain(e, client);
    }
  }

  @Override
  public int filesInFlight() {
    return filesInFlight;
  }

  /** Returns what may be tried again, and throws the rest: retried passwords lock accounts. */
  private IOException explain(FileSystemException failure, FTPClient client) {
    Throwable cause = Objects.requireNonNullElse(failure.getCause(), failure);
    String answer = Secrets.redact(String.join(" ", client.getReplyStrings())).strip();
    Optional<CertificateException> certificate = Failures.find(cause, CertificateException.class);
    String problem;
    if (certificate.isPresent()) {
      problem =
          "its certificate is not trusted (%s). Use the host name that it was issued for, and name its issuer's certificate in ca-file"
              .formatted(Failures.reason(certificate.get()));
    } else if (FTPReply.isNegativePermanent(client.getReplyCode())) {
      problem =
          "it answers %s with \"%s\". Check the password, and whether it wants ftp:// or ftps://"
              .formatted(account, answer);
    } else {
      return new IOException(
          FTPReply.isNegativeTransient(client.getReplyCode()) ? answer : Failures.reason(cause),
          cause);
    }
    throw new OutageException(
        "Cannot sign in to the source " + address + ": " + problem + ".", failure);
  }

  private static final class SignIn
      extends FtpClientFactory.ConnectionFactory<FTPClient, FtpFileSystemConfigBuilder> {
    private final FTPClient client;

    SignIn(FTPClient client) {
      super(FtpFileSystemConfigBuilder.getInstance());
      this.client = client;
    }

    @Override
    protected FTPClient createClient(FileSystemOptions settings) {
      return client;
    }

    @Override
    protected void setupOpenConnection(FTPClient open, FileSystemOptions settings)
        throws IOException {
      if (open instanceof TlsClient secure) {
        secure.protectData();
      }
      // Servers that speak UTF-8 anyway may refuse this.
      open.sendCommand("OPTS", "UTF8 ON");
    }
  }
}
