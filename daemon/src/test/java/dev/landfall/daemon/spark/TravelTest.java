package dev.landfall.daemon.spark;

import static org.assertj.core.api.Assertions.assertThat;

import com.tngtech.archunit.core.domain.JavaClass;
import com.tngtech.archunit.core.importer.ClassFileImporter;
import dev.landfall.catalog.cluster.Task;
import dev.landfall.catalog.merge.Restatement;
import dev.landfall.catalog.merge.UpstreamAppend;
import dev.landfall.daemon.cli.Main;
import java.io.Serializable;
import java.lang.reflect.Field;
import java.lang.reflect.Modifier;
import java.lang.reflect.ParameterizedType;
import java.lang.reflect.Type;
import java.lang.reflect.WildcardType;
import java.nio.ByteBuffer;
import java.nio.charset.Charset;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collection;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.UnaryOperator;
import java.util.stream.Stream;
import org.apache.iceberg.DataFile;
import org.apache.iceberg.DeleteFile;
import org.apache.iceberg.Table;
import org.apache.iceberg.catalog.TableIdentifier;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;

/**
 * A new setting or field that cannot be sent would otherwise fail only on a cluster, and only when
 * it is used.
 */
@Tag("slow")
class TravelTest {
  /**
   * What has a stand-in, interfaces whose values {@link SpreadLoadTest} tries, and the modes of
   * derived tables, which stay on the driver.
   */
  private static final Set<Class<?>> CARRIED =
      Set.of(
          List.class,
          Set.class,
          Map.class,
          Collection.class,
          Charset.class,
          ByteBuffer.class,
          Table.class,
          TableIdentifier.class,
          DataFile.class,
          DeleteFile.class,
          UnaryOperator.class,
          Object.class,
          UpstreamAppend.class,
          Restatement.class);

  private final List<Class<?>> product =
      new ClassFileImporter()
              .importUrls(
                  Stream.of(Task.class, Main.class)
                      .map(type -> type.getProtectionDomain().getCodeSource().getLocation())
                      .toList())
              .stream()
              .<Class<?>>map(JavaClass::reflect)
              .toList();
  private final Set<Type> seen = new HashSet<>();
  private final List<String> stuck = new ArrayList<>();

  @Test
  void everythingThatATaskHoldsTakesOrGivesCanBeSent() {
    visit(Task.class, "a round");
    assertThat(seen).contains(Charset.class);
    assertThat(stuck).isEmpty();
  }

  private void visit(Type type, String holder) {
    if (!seen.add(type)) {
      return;
    }
    if (type instanceof ParameterizedType generic) {
      visit(generic.getRawType(), holder);
      Arrays.stream(generic.getActualTypeArguments())
          .filter(argument -> !generic.getRawType().equals(UnaryOperator.class))
          .forEach(argument -> visit(argument, holder));
    } else if (type instanceof WildcardType wildcard) {
      visit(wildcard.getUpperBounds()[0], holder);
    } else if (type instanceof Class<?> plain
        && !plain.isPrimitive()
        && !plain.isEnum()
        && !CARRIED.contains(plain)) {
      visitClass(plain, holder);
    }
  }

  private void visitClass(Class<?> type, String holder) {
    boolean own = product.contains(type);
    if (type.isArray()) {
      visit(type.getComponentType(), holder);
    } else if (own && Modifier.isAbstract(type.getModifiers())) {
      product.stream().filter(type::isAssignableFrom).forEach(kind -> visit(kind, holder));
    } else if (!type.isRecord() && !Serializable.class.isAssignableFrom(type)) {
      stuck.add(type.getName() + " in " + holder);
    } else if (own) {
      for (Field field : type.getDeclaredFields()) {
        if ((field.getModifiers() & (Modifier.STATIC | Modifier.TRANSIENT)) == 0) {
          visit(field.getGenericType(), type.getName());
        }
      }
      Arrays.stream(type.getGenericInterfaces())
          .filter(
              face ->
                  face instanceof ParameterizedType task && task.getRawType().equals(Task.class))
          .forEach(task -> visit(task, type.getName()));
    }
  }
}
