package dev.landfall.daemon;

import java.io.IOException;
import java.nio.file.Path;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.io.TempDir;

/** The base of tests that drive the whole product. */
public abstract class LakeTest {
  protected Lake lake;

  @BeforeEach
  protected void openLake(@TempDir Path root) {
    lake = new Lake(root);
  }

  @AfterEach
  protected void closeLake() throws IOException {
    lake.close();
  }
}
