// options: -Xgcpolicy:counting
// modes: default
// stderr: accesses to CountsOfUnloadedClasses$Plugin: loads=0 referents=0 beforeStores=3 afterStores=3
import java.io.InputStream;
import java.lang.ref.WeakReference;

/** The counting policy unloads classes, and still reports their accesses, by name. */
public class CountsOfUnloadedClasses {
  public static class Plugin {
    Object field = this;
  }

  static class Loader extends ClassLoader {
    WeakReference<Class<?>> usePlugin() throws Exception {
      try (InputStream in = getResourceAsStream("CountsOfUnloadedClasses$Plugin.class")) {
        byte[] file = in.readAllBytes();
        Class<?> type = defineClass(null, file, 0, file.length);
        type.getConstructor().newInstance();
        return new WeakReference<>(type);
      }
    }
  }

  public static void main(String[] args) throws Exception {
    for (int i = 0; i < 3; i++) {
      WeakReference<Class<?>> type = new Loader().usePlugin();
      System.gc();
      Check.equal(null, type.get());
    }
  }
}
