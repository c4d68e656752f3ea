package dev.landfall.catalog.history;

/** Values of one snapshot have no equal in the type that their column has in another. */
public final class IncomparableException extends RuntimeException {
  private final String column;

  IncomparableException(String column, String why) {
    super("the column " + column + " has changed its type, and " + why);
    this.column = column;
  }

  public String column() {
    return column;
  }
}
