package dev.landfall.daemon.source.ftp;

import java.io.IOException;
import java.net.Socket;
import javax.net.ssl.SSLContext;
import javax.net.ssl.SSLSocket;
import org.apache.commons.net.ftp.FTPSClient;
import org.jspecify.annotations.Nullable;

/**
 * An FTPS client whose data connections verify the host too, and resume the control connection's
 * TLS session, which many servers demand. Commons Net does neither.
 */
final class TlsClient extends FTPSClient {
  private final SSLContext context;

  TlsClient(SSLContext context, boolean implicit, boolean verifyHost) {
    super(implicit, context);
    this.context = context;
    setEndpointCheckingEnabled(verifyHost);
  }

  void protectData() throws IOException {
    execPBSZ(0);
    execPROT("P");
    // Data connections open as plain sockets, and get their TLS below.
    setSocketFactory(null);
  }

  @Override
  protected @Nullable Socket _openDataConnection_(String command, String argument)
      throws IOException {
    Socket plain = super._openDataConnection_(command, argument);
    if (plain == null) {
      return null;
    }
    try {
      // The JDK finds a session to resume by the host and port that it is told.
      SSLSocket secure =
          (SSLSocket)
              context.getSocketFactory().createSocket(plain, _hostname_, getRemotePort(), true);
      secure.setSSLParameters(((SSLSocket) _socket_).getSSLParameters());
      secure.startHandshake();
      return secure;
    } catch (IOException e) {
      plain.close();
      throw e;
    }
  }
}
