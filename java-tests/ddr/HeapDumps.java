// modes: default
import java.io.File;
import java.net.URL;
import java.net.URLClassLoader;
import java.util.ArrayList;
import java.util.Collection;
import java.util.List;

/** VisualVM's HPROF reader, and the inspector, count what the program made. */
public class HeapDumps {
  static final File READER = new File("/usr/share/visualvm/visualvm/modules/org-graalvm-visualvm-lib-jfluid-heap.jar");

  static class Base {
    long wide = 1L << 40;
  }

  static class Leaf extends Base {
    byte narrow = -7;
    String text = "kept";
  }

  static class Local {}

  public static class Maker {
    static final List<Object> kept = new ArrayList<>();
    static final int[] large = java.util.stream.IntStream.range(0, 700_000).toArray();

    public static void main(String[] args) {
      for (int i = 0; i < 60_000; i++) {
        Object made = i % 3 == 0 ? new Base() : i % 3 == 1 ? new Leaf() : new Leaf[i % 7];
        if (i < 30_000 || i % 3 == 1) kept.add(made);
      }
      Local local = new Local();
      Runtime.getRuntime().halt(0);
      kept.add(local);
    }
  }

  static ClassLoader reader;

  static Object call(String type, Object receiver, String method, Object... arguments) throws Exception {
    Class<?>[] parameters = List.of(arguments).stream().map(Object::getClass).toArray(Class<?>[]::new);
    return reader.loadClass("org.graalvm.visualvm.lib.jfluid.heap." + type).getMethod(method, parameters).invoke(receiver, arguments);
  }

  static Object open(String dump) throws Exception {
    Check.that(READER.exists(), "Debian's package visualvm is installed");
    if (reader == null) reader = new URLClassLoader(new URL[] {READER.toURI().toURL()});
    return call("HeapFactory", null, "createHeap", new File(dump));
  }

  static int instancesOf(Object heap, String name) throws Exception {
    return (int) call("JavaClass", call("Heap", heap, "getJavaClassByName", name), "getInstancesCount");
  }

  static int instancesIn(String dump, String name) throws Exception {
    return instancesOf(open(dump), name);
  }

  /** The frame that has the instance as a root. */
  static String frameHolding(Object heap, Object instance) throws Exception {
    for (Object root : (Collection<?>) call("Heap", heap, "getGCRoots")) {
      if (!call("GCRoot", root, "getKind").equals("Java frame") || !call("GCRoot", root, "getInstance").equals(instance)) continue;
      Object[] frames = (Object[]) call("ThreadObjectGCRoot", call("JavaFrameGCRoot", root, "getThreadGCRoot"), "getStackTrace");
      return frames[(int) call("JavaFrameGCRoot", root, "getFrameNumber")].toString();
    }
    return "none";
  }

  public static void main(String[] args) throws Exception {
    Launch.vm("-Xdump:heap:events=vmstop,file=heap.hprof", "-Xdump:system:events=vmstop,file=core", "-cp", Launch.CLASSES, "HeapDumps$Maker").prints("");
    Object heap = open("heap.hprof");
    Check.equal(10_000, instancesOf(heap, "HeapDumps$Base"));
    Check.equal(20_000, instancesOf(heap, "HeapDumps$Leaf"));
    Check.equal(10_000, instancesOf(heap, "HeapDumps$Leaf[]"));
    for (String name : List.of("HeapDumps$Leaf", "java.lang.String", "java.util.HashMap$Node"))
      Inspector.find(Inspector.inspect("core", "histogram", name), "^instances " + instancesOf(heap, name) + " ");

    Object leaf = ((List<?>) call("JavaClass", call("Heap", heap, "getJavaClassByName", "HeapDumps$Leaf"), "getInstances")).get(0);
    Check.equal(1L << 40, call("Instance", leaf, "getValueOfField", "wide"));
    Check.equal((byte) -7, call("Instance", leaf, "getValueOfField", "narrow"));
    Check.that(call("Instance", leaf, "getNearestGCRootPointer") != null, "a root leads to it");
    Object local = ((List<?>) call("JavaClass", call("Heap", heap, "getJavaClassByName", "HeapDumps$Local"), "getInstances")).get(0);
    Check.contains(frameHolding(heap, local), "HeapDumps$Maker.main(HeapDumps.java:");

    Object large = call("JavaClass", call("Heap", heap, "getJavaClassByName", "HeapDumps$Maker"), "getValueOfStaticField", "large");
    Check.equal("699999", ((List<?>) call("PrimitiveArrayInstance", large, "getValues")).get(699_999));
  }
}
