// extra-modes: concurrent
import java.lang.invoke.MethodHandles;
import java.lang.ref.WeakReference;
import java.nio.file.Files;
import java.nio.file.Path;

/** A hidden class lives while its mirror or that of an array of it does, and no longer. */
public class HiddenClassLifetime {
  static class Template {}

  static Class<?> define() throws Exception {
    byte[] bytes = Files.readAllBytes(Path.of(Launch.CLASSES, Template.class.getName() + ".class"));
    return MethodHandles.lookup().defineHiddenClass(bytes, true).lookupClass();
  }

  static WeakReference<Class<?>> outliveCollections() throws Exception {
    Class<?> hidden = define();
    hidden.arrayType();
    Class<?> array = define().arrayType();
    System.gc();
    System.gc();
    Check.equal(1, hidden.getDeclaredConstructors().length);
    Check.equal(1, array.componentType().getDeclaredConstructors().length);
    return new WeakReference<>(hidden);
  }

  public static void main(String[] args) throws Exception {
    WeakReference<Class<?>> dropped = outliveCollections();
    System.gc();
    Check.equal(null, dropped.get());
  }
}
