package dev.landfall.daemon.cdc;

import java.math.BigDecimal;
import java.sql.Connection;
import java.sql.PreparedStatement;
import java.sql.SQLException;
import java.time.LocalDate;
import java.time.LocalDateTime;
import java.util.ArrayList;
import java.util.HexFormat;
import java.util.List;
import java.util.Random;

/** One client's random changes to the rows of {@code items} that it has made itself. */
final class ShopWorkload implements AutoCloseable {
  private final Connection database;
  private final Random random;
  private final List<Integer> ids = new ArrayList<>();
  private final List<Integer> deleted = new ArrayList<>();
  private int nextId;

  /** Whether the table has the column {@code shelf} yet. */
  volatile boolean hasShelf;

  ShopWorkload(Connection database, long seed, int firstId) throws SQLException {
    this.database = database;
    random = new Random(seed);
    nextId = firstId;
    database.setAutoCommit(false);
  }

  void insert(int rows) throws SQLException {
    for (int i = 0; i < rows; i++) {
      insertRow(nextId++);
    }
    database.commit();
  }

  /** After a truncate. */
  void forget() {
    deleted.addAll(ids);
    ids.clear();
  }

  /** The pause keeps it open while other things happen. */
  void transaction() throws SQLException, InterruptedException {
    for (int left = 1 + random.nextInt(4); left > 0; left--) {
      change();
    }
    Thread.sleep(random.nextInt(40));
    if (random.nextInt(12) == 0) {
      database.commit();
      run("update items set n = -1 where id = ?", ids.isEmpty() ? 0 : ids.get(0));
      database.rollback();
    }
    database.commit();
  }

  private void change() throws SQLException {
    int kind = ids.size() < 5 ? 0 : random.nextInt(10);
    int at = kind == 0 ? 0 : random.nextInt(random.nextBoolean() ? 5 : ids.size());
    switch (kind) {
      case 0 -> insertRow(deleted.isEmpty() || random.nextBoolean() ? nextId++ : deleted.remove(0));
      case 1 -> {
        deleted.add(ids.get(at));
        run("delete from items where id = ?", ids.remove(at));
      }
      case 2 -> run("update items set id = ? where id = ?", nextId, ids.set(at, nextId++));
      case 3 -> run("update items set body = ? where id = ?", text(), ids.get(at));
      case 4 -> run("update items set photo = ? where id = ?", bytes(), ids.get(at));
      case 5 ->
          run(
              hasShelf
                  ? "update items set shelf = ? where id = ?"
                  : "update items set n = ? where id = ?",
              random.nextInt(9),
              ids.get(at));
      default ->
          run(
              "update items set n = ?, price = ? where id = ?",
              random.nextInt(3),
              price(),
              ids.get(at));
    }
  }

  private void insertRow(int id) throws SQLException {
    run(
        "insert into items (id, n, price, made, seen, body, photo) values (?, ?, ?, ?, ?, ?, ?)",
        id,
        random.nextInt(3),
        price(),
        LocalDate.ofEpochDay(random.nextInt(-9000, 30_000)),
        LocalDateTime.of(2024, 3, 1, 0, 0, 1).plusNanos(1000L * random.nextInt(1 << 30)),
        text(),
        bytes());
    ids.add(id);
  }

  private BigDecimal price() {
    return BigDecimal.valueOf(random.nextInt(-99_999, 99_999), 2);
  }

  private String text() {
    return HexFormat.of().formatHex(bytes());
  }

  /** Mostly too large to stay in PostgreSQL's row, and so not logged while it is unchanged. */
  private byte[] bytes() {
    byte[] bytes = new byte[random.nextInt(4) == 0 ? 8 : 2500];
    random.nextBytes(bytes);
    return bytes;
  }

  private void run(String sql, Object... values) throws SQLException {
    try (PreparedStatement statement = database.prepareStatement(sql)) {
      for (int i = 0; i < values.length; i++) {
        statement.setObject(i + 1, values[i]);
      }
      statement.executeUpdate();
    }
  }

  @Override
  public void close() throws SQLException {
    database.close();
  }
}
