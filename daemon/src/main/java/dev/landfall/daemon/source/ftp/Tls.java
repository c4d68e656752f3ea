package dev.landfall.daemon.source.ftp;

import dev.landfall.catalog.storage.Failures;
import dev.landfall.daemon.source.SourceOptions;
import java.io.ByteArrayInputStream;
import java.io.IOException;
import java.io.InputStream;
import java.security.GeneralSecurityException;
import java.security.KeyStore;
import java.security.cert.Certificate;
import java.security.cert.CertificateException;
import java.security.cert.CertificateFactory;
import java.util.List;
import javax.net.ssl.SSLContext;
import javax.net.ssl.TrustManager;
import javax.net.ssl.TrustManagerFactory;
import org.apache.commons.net.ftp.FTPClient;
import org.apache.commons.net.util.TrustManagerUtils;

/** Whom an FTPS connection trusts, and when TLS starts. */
record Tls(List<TrustManager> trust, boolean verifyHost, boolean implicit) {
  static Tls of(SourceOptions options) {
    boolean verifyHost = options.choice("verify-host", "true", "false").equals("true");
    boolean implicit = options.choice("tls", "explicit", "implicit").equals("implicit");
    if (!verifyHost) {
      return new Tls(List.of(TrustManagerUtils.getAcceptAllTrustManager()), false, implicit);
    }
    try {
      TrustManagerFactory factory =
          TrustManagerFactory.getInstance(TrustManagerFactory.getDefaultAlgorithm());
      byte[] issuers = options.content("ca-file");
      factory.init(issuers == null ? null : read(issuers));
      return new Tls(List.of(factory.getTrustManagers()), true, implicit);
    } catch (IOException | GeneralSecurityException e) {
      throw options.wrong("ca-file", "must hold PEM certificates: " + Failures.reason(e));
    }
  }

  /** Each client has a context of its own, so that it resumes no other client's TLS session. */
  FTPClient newClient() throws IOException {
    try {
      SSLContext context = SSLContext.getInstance("TLS");
      context.init(null, trust.toArray(TrustManager[]::new), null);
      return new TlsClient(context, implicit, verifyHost);
    } catch (GeneralSecurityException e) {
      throw new IOException(e);
    }
  }

  private static KeyStore read(byte[] issuers) throws IOException, GeneralSecurityException {
    KeyStore store = KeyStore.getInstance(KeyStore.getDefaultType());
    store.load(null, null);
    try (InputStream in = new ByteArrayInputStream(issuers)) {
      for (Certificate issuer : CertificateFactory.getInstance("X.509").generateCertificates(in)) {
        store.setCertificateEntry("issuer" + store.size(), issuer);
      }
    }
    if (store.size() == 0) {
      throw new CertificateException("it holds none");
    }
    return store;
  }
}
