package dev.landfall.catalog.open;

import java.util.Map;
import java.util.Objects;
import org.apache.iceberg.catalog.TableIdentifier;
import org.apache.iceberg.rest.HTTPHeaders;
import org.apache.iceberg.rest.HTTPRequest;
import org.apache.iceberg.rest.RESTClient;
import org.apache.iceberg.rest.auth.AuthConfig;
import org.apache.iceberg.rest.auth.AuthManager;
import org.apache.iceberg.rest.auth.AuthSession;
import org.apache.iceberg.rest.auth.DefaultAuthSession;
import org.apache.iceberg.rest.auth.OAuth2Properties;
import org.apache.iceberg.rest.auth.OAuth2Util;
import org.apache.iceberg.rest.responses.OAuthTokenResponse;
import org.jspecify.annotations.Nullable;

/**
 * OAuth2's client credentials flow, with a token fetched whenever a request needs one. Iceberg's
 * own refreshes on a timer that stops for good after one failure, so an outage would lock a daemon
 * out. Public because Iceberg loads it by name.
 */
public final class ClientCredentials implements AuthManager {
  /** Bounds how long a token is used that the server has forgotten or revoked. */
  private static final int LONGEST_SECONDS = 900;

  private @Nullable AuthSession bearer;
  private long renewAtMillis;

  /** Iceberg passes the catalog's name. */
  public ClientCredentials(String name) {}

  @Override
  public AuthSession catalogSession(RESTClient client, Map<String, String> properties) {
    RESTClient anonymous = client.withAuthSession(AuthSession.EMPTY);
    AuthConfig config = AuthConfig.fromProperties(properties);
    return new AuthSession() {
      @Override
      public HTTPRequest authenticate(HTTPRequest request) {
        return bearer(anonymous, config).authenticate(request);
      }

      @Override
      public void close() {}
    };
  }

  @Override
  public AuthSession tableSession(
      TableIdentifier table, Map<String, String> properties, AuthSession parent) {
    String token = properties.get(OAuth2Properties.TOKEN);
    return token == null ? parent : bearerOf(token);
  }

  @Override
  public void close() {}

  private synchronized AuthSession bearer(RESTClient client, AuthConfig config) {
    long now = System.currentTimeMillis();
    if (bearer == null || now >= renewAtMillis) {
      OAuthTokenResponse response =
          OAuth2Util.fetchToken(
              client,
              Map.of(),
              config.credential(),
              config.scope(),
              config.oauth2ServerUri(),
              config.optionalOAuthParams());
      int seconds = Objects.requireNonNullElse(response.expiresInSeconds(), LONGEST_SECONDS);
      renewAtMillis = now + Math.min(seconds, LONGEST_SECONDS) * 800L;
      bearer = bearerOf(response.token());
    }
    return bearer;
  }

  private static AuthSession bearerOf(String token) {
    return DefaultAuthSession.of(HTTPHeaders.of(OAuth2Util.authHeaders(token)));
  }
}
