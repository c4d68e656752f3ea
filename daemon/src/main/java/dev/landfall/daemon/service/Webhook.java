package dev.landfall.daemon.service;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.fasterxml.jackson.databind.node.JsonNodeFactory;
import dev.landfall.catalog.error.Secrets;
import dev.landfall.catalog.work.Backoff;
import dev.landfall.daemon.poll.Alert;
import java.io.Closeable;
import java.io.IOException;
import java.net.URI;
import java.net.http.HttpClient;
import java.net.http.HttpRequest;
import java.net.http.HttpResponse;
import java.time.Duration;
import java.util.Base64;
import java.util.concurrent.ArrayBlockingQueue;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.ThreadPoolExecutor;
import java.util.concurrent.TimeUnit;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Posts events, in order and in the background: a slow or dead receiver never holds up a load. */
public final class Webhook implements Closeable {
  private static final Logger LOG = LoggerFactory.getLogger(Webhook.class);
  private static final Duration TIME_OUT = Duration.ofSeconds(10);
  private static final Backoff BACKOFF = new Backoff(Duration.ofMillis(500), Duration.ofSeconds(5));
  private static final int TRIES = 3;
  private static final int MOST_WAITING = 1000;

  private final @Nullable URI address;
  private final ExecutorService sender =
      new ThreadPoolExecutor(
          1,
          1,
          0,
          TimeUnit.SECONDS,
          new ArrayBlockingQueue<>(MOST_WAITING),
          work -> Threads.named("landfall-webhook", work),
          (work, pool) -> LOG.warn("The webhook is too far behind, so an event is only logged."));
  private @Nullable HttpClient client;

  /** With no address, events go nowhere. */
  public Webhook(@Nullable URI address) {
    this.address = address;
  }

  public void send(Alert event) {
    if (address == null) {
      return;
    }
    String body =
        JsonNodeFactory.instance
            .objectNode()
            .put("event", event.kind())
            .put("table", event.table().toString())
            .put("path", event.path())
            .put("text", Secrets.redact(event.text()))
            .toString();
    HttpRequest.Builder request =
        HttpRequest.newBuilder(address)
            .timeout(TIME_OUT)
            .header("Content-Type", "application/json")
            .POST(HttpRequest.BodyPublishers.ofString(body));
    if (address.getUserInfo() != null) {
      request.header(
          "Authorization",
          "Basic " + Base64.getEncoder().encodeToString(address.getUserInfo().getBytes(UTF_8)));
    }
    sender.execute(() -> post(request.build(), event));
  }

  private void post(HttpRequest request, Alert event) {
    if (client == null) {
      client =
          HttpClient.newBuilder()
              .version(HttpClient.Version.HTTP_1_1)
              .connectTimeout(TIME_OUT)
              .build();
    }
    String problem = "";
    for (int tried = 1; tried <= TRIES; tried++) {
      try {
        int status = client.send(request, HttpResponse.BodyHandlers.discarding()).statusCode();
        if (status / 100 == 2) {
          return;
        }
        problem = "it answered " + status;
        if (status < 500 && status != 429) {
          break;
        }
      } catch (java.net.ConnectException | java.net.http.HttpConnectTimeoutException e) {
        problem = "it cannot be reached";
      } catch (IOException e) {
        // The event may have arrived, and must not arrive twice.
        problem = "it did not answer";
        break;
      } catch (InterruptedException e) {
        problem = "Landfall is stopping";
        break;
      }
      if (tried < TRIES) {
        BACKOFF.pause(tried);
      }
    }
    LOG.warn(
        "{}: the webhook did not take a {} event: {}. Check alerts.webhook.",
        event.table(),
        event.kind(),
        problem);
  }

  /** Gives what is waiting a little time to go out. */
  @Override
  public void close() {
    sender.shutdown();
    try {
      if (!sender.awaitTermination(TIME_OUT.toSeconds(), TimeUnit.SECONDS)) {
        LOG.warn(
            "The webhook is slow, so {} events are only logged.", sender.shutdownNow().size() + 1);
      }
    } catch (InterruptedException e) {
      Thread.currentThread().interrupt();
    }
  }
}
