package dev.landfall.catalog;

import java.lang.reflect.Method;
import java.util.Random;
import org.junit.jupiter.api.extension.DynamicTestInvocationContext;
import org.junit.jupiter.api.extension.ExtensionContext;
import org.junit.jupiter.api.extension.InvocationInterceptor;
import org.junit.jupiter.api.extension.ReflectiveInvocationContext;
import org.opentest4j.TestAbortedException;

/**
 * Where randomised tests get their chance. Each run draws a new seed, so that the tests go on
 * finding things. With {@code CI=true} the seed is 0, so that a change is judged by itself. A test
 * class with {@code @ExtendWith(Seeds.class)} adds to each failure the option that replays it.
 */
public final class Seeds implements InvocationInterceptor {
  private static final String PROPERTY = "landfall.seed";
  private static final long SEED = choose(System.getProperty(PROPERTY), System.getenv("CI"));

  /** The seed for a test's trial of this number. That of trial 0 is the run's own. */
  public static long of(long trial) {
    return SEED + trial;
  }

  public static Random random(long trial) {
    return new Random(of(trial));
  }

  static long choose(String given, String ci) {
    if (given != null) {
      return Long.parseLong(given);
    }
    return "true".equals(ci) ? 0 : new Random().nextLong(1, 1_000_000_000_000L);
  }

  @Override
  public void interceptTestMethod(
      Invocation<Void> test, ReflectiveInvocationContext<Method> method, ExtensionContext context)
      throws Throwable {
    run(test);
  }

  @Override
  public void interceptTestTemplateMethod(
      Invocation<Void> test, ReflectiveInvocationContext<Method> method, ExtensionContext context)
      throws Throwable {
    run(test);
  }

  @Override
  public void interceptDynamicTest(
      Invocation<Void> test, DynamicTestInvocationContext dynamic, ExtensionContext context)
      throws Throwable {
    run(test);
  }

  /** Wraps the failure, since a build's summary shows only the outermost message. */
  static void run(Invocation<Void> test) throws Throwable {
    try {
      test.proceed();
    } catch (TestAbortedException skipped) {
      throw skipped;
    } catch (Exception | AssertionError failure) {
      throw new AssertionError("replay with -D" + PROPERTY + "=" + SEED + ": " + failure, failure);
    }
  }
}
