package dev.landfall.daemon.source.ftp;

import java.io.IOException;
import java.net.Socket;
import javax.net.ssl.SSLContext;
import javax.net.ssl.SSLSocket;
import org.apache.commons.net.DefaultSocketFactory;
import org.apache.commons.net.ftp.FTPSClient;
import org.jspecify.annotations.Nullable;

/**
 * An FTPS client whose data connections verify the host too, and resume the control connection's
 * TLS session, which many servers demand. Commons Net does neither.
 */
final class TlsClient extends FTPSClient {
  private final SSLContext context;
  private @Nullable Socket lastData;

  TlsClient(SSLContext context, boolean implicit, boolean verifyHost) {
    super(implicit, context);
    this.context = context;
    setEndpointCheckingEnabled(verifyHost);
  }

  void protectData() throws IOException {
    execPBSZ(0);
    execPROT("P");
    // Data connections open as plain sockets, and get their TLS below.
    setSocketFactory(new DataSockets(getRemotePort()));
  }

  @Override
  protected @Nullable Socket _openDataConnection_(String command, String argument)
      throws IOException {
    Socket plain = super._openDataConnection_(command, argument);
    lastData = plain;
    if (plain == null) {
      return null;
    }
    try {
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

  /** Closing a TLS 1.3 socket waits a whole time-out for an answer that few servers send. */
  @Override
  public void disconnect() throws IOException {
    try (Socket data = lastData) {
      if (_socket_ != null && !_socket_.isClosed()) {
        setSoTimeout(1);
      }
    } finally {
      super.disconnect();
    }
  }

  /** The JDK finds a session to resume by host and port, so these claim the control port. */
  private static final class DataSockets extends DefaultSocketFactory {
    private final int controlPort;

    DataSockets(int controlPort) {
      this.controlPort = controlPort;
    }

    @Override
    public Socket createSocket() {
      return new Socket() {
        @Override
        public int getPort() {
          return controlPort;
        }
      };
    }
  }
}
