package dev.landfall.catalog.merge;

import java.util.Set;

/** The columns that Landfall adds to a table. */
public final class SystemColumns {
  public static final String SOURCE_FILE = "_source_file";
  public static final String SOURCE_LINE = "_source_line";
  public static final String LOADED_AT = "_loaded_at";
  public static final String IS_DELETED = "_is_deleted";
  public static final String VALID_FROM = "_valid_from";
  public static final String VALID_TO = "_valid_to";
  public static final String IS_CURRENT = "_is_current";
  public static final String LOG_POSITION = "_log_position";

  private static final Set<String> ALL =
      Set.of(
          SOURCE_FILE,
          SOURCE_LINE,
          LOADED_AT,
          IS_DELETED,
          VALID_FROM,
          VALID_TO,
          IS_CURRENT,
          LOG_POSITION);

  private SystemColumns() {}

  public static boolean includes(String name) {
    return ALL.contains(name);
  }
}
