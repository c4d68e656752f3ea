package dev.landfall.daemon.spark;

import dev.landfall.catalog.cluster.ClusterBackend;
import dev.landfall.catalog.cluster.TaskRun;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Collections;
import java.util.HashMap;
import java.util.Iterator;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Future;

/**
 * An engine in this thread that does the worst it may: it runs tasks twice, forgets their packets
 * and makes them again, and delivers in any order.
 */
final class ForgetfulEngine implements ClusterBackend {
  private final Map<Long, Round> rounds = new HashMap<>();
  private final Random random;
  private final Path scratch;
  private final double forgetting;

  /**
   * Each time a round is read, it has lost each task's packets with the chance {@code forgetting}.
   */
  ForgetfulEngine(Random random, Path scratch, double forgetting) {
    this.random = random;
    this.scratch = scratch;
    this.forgetting = forgetting;
  }

  private final class Round {
    final Map<Integer, List<Map.Entry<Integer, byte[]>>> sent = new HashMap<>();
    final byte[] envelope;
    final List<byte[]> shares;
    final List<long[]> inputs;

    Round(byte[] envelope, List<byte[]> shares, List<long[]> inputs) {
      this.envelope = envelope;
      this.shares = shares;
      this.inputs = inputs;
    }

    List<byte[]> read(long slot) {
      List<byte[]> packets = new ArrayList<>();
      for (int task = 0; task < shares.size(); task++) {
        if (!sent.containsKey(task)) {
          sent.put(task, run(task));
        }
        sent.get(task).stream()
            .filter(packet -> packet.getKey() == slot)
            .forEach(packet -> packets.add(packet.getValue()));
      }
      Collections.shuffle(packets, random);
      return packets;
    }

    List<Map.Entry<Integer, byte[]>> run(int task) {
      List<Iterator<byte[]>> given =
          inputs.stream()
              .map(input -> rounds.get(input[0]).read(input[1] + task).iterator())
              .toList();
      List<Map.Entry<Integer, byte[]>> packets = new ArrayList<>();
      try (TaskRun run =
          new TaskRun(
              envelope,
              task,
              shares.get(task),
              given,
              scratch,
              random.nextBoolean() ? 16 << 10 : 32 << 20)) {
        run.forEachRemaining(packets::add);
      } catch (IOException e) {
        throw new UncheckedIOException(e);
      }
      return packets;
    }
  }

  @Override
  public Future<List<byte[]>> start(
      long number, byte[] envelope, List<byte[]> shares, List<long[]> inputs, int slots) {
    inputs.forEach(
        input ->
            rounds.get(input[0]).sent.keySet().removeIf(task -> random.nextDouble() < forgetting));
    Round round = new Round(envelope, shares, inputs);
    rounds.put(number, round);
    try {
      if (random.nextDouble() < forgetting) {
        round.run(random.nextInt(shares.size()));
      }
      return CompletableFuture.completedFuture(round.read(slots - 1));
    } catch (IllegalStateException e) {
      return CompletableFuture.failedFuture(e);
    }
  }

  int roundsHeld() {
    return rounds.size();
  }

  @Override
  public Future<Integer> cores() {
    return CompletableFuture.completedFuture(3);
  }

  @Override
  public boolean isWorking() {
    return true;
  }

  @Override
  public void release(long round) {
    rounds.remove(round);
  }

  @Override
  public void close() {}
}
