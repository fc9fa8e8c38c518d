// modes: default int jit
// options: --add-exports=java.base/jdk.internal.misc=ALL-UNNAMED
// other-jdks: slow
import java.lang.invoke.MethodHandle;
import java.lang.invoke.MethodHandles;
import java.lang.invoke.VarHandle;
import java.lang.management.ManagementFactory;
import java.lang.ref.Reference;
import java.lang.ref.WeakReference;
import java.lang.reflect.Array;
import java.lang.reflect.Field;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import jdk.internal.misc.Unsafe;

/**
 * Makes every kind of access to a reference under -Xgcpolicy:counting, and checks the exact counts. Each kind has a
 * holder class of its own, so a wrong count names the kind. The workload runs in a child with this VM's options.
 */
public class AccessCounts {
  static final int ROUNDS = 30_000;
  static final Unsafe UNSAFE = Unsafe.getUnsafe();

  static class Plain { Object field; }
  static class Volatile { volatile Object field; }
  static class Final {
    final Object field;
    Final(Object value) { field = value; }
  }
  record Trusted(Object field) {}
  static class Statics { static Object plain; static volatile Object shared; }
  static class Constants { static final Object CONSTANT = new Object(); }
  static class Getter {
    Object field;
    final Object get() { return field; }
  }
  static class Repeated { Object field; }
  static class Nulls { Object field; }
  static class Unescaped { Object field; }
  static class Cloned implements Cloneable {
    Object field;
    Cloned copy() throws CloneNotSupportedException { return (Cloned) clone(); }
  }
  static class ByUnsafe { Object field; }
  static class ByVarHandle { Object field; static Object shared; }
  static class ByMethodHandle { Object field; }
  static class ByReflection { Object field; static Object shared; }
  static class ByJni { Object field; static Object shared; }
  static class Weak extends WeakReference<Object> {
    Weak(Object referent) { super(referent); }
  }
  static class WeakByUnsafe extends WeakReference<Object> {
    WeakByUnsafe(Object referent) { super(referent); }
  }

  // These are the element types of arrays.
  static class Element {}
  static class Filled {}
  static class Listed {}
  static class UnescapedElement {}
  static class Copied {}
  static class CheckedCopy {}
  static class CopiedOf {}
  static class ClonedElement {}
  static class HandleElement {}
  static class ReflectedElement {}
  static class JniElement {}

  static final long FIELD_OFFSET = UNSAFE.objectFieldOffset(ByUnsafe.class, "field");
  static final long REFERENT_OFFSET = UNSAFE.objectFieldOffset(Reference.class, "referent");
  static final VarHandle FIELD;
  static final VarHandle SHARED;
  static final VarHandle ELEMENT = MethodHandles.arrayElementVarHandle(HandleElement[].class);
  static final MethodHandle GETTER;
  static final MethodHandle SETTER;

  static {
    try {
      MethodHandles.Lookup lookup = MethodHandles.lookup();
      FIELD = lookup.findVarHandle(ByVarHandle.class, "field", Object.class);
      SHARED = lookup.findStaticVarHandle(ByVarHandle.class, "shared", Object.class);
      GETTER = lookup.findGetter(ByMethodHandle.class, "field", Object.class);
      SETTER = lookup.findSetter(ByMethodHandle.class, "field", Object.class);
    } catch (ReflectiveOperationException e) {
      throw new AssertionError(e);
    }
  }

  static Object sink;

  /** Reads the instance field, the static field and element 0, and writes each back. */
  static native void rewrite(ByJni holder, JniElement[] array);

  interface Round {
    void run(Object value) throws Throwable;
  }

  /** A kind of access, and what each class must be charged for it: "name counter=n ...", where R is the number of rounds. */
  record Kind(Round round, String... expected) {}

  static List<Kind> fields() {
    Plain plain = new Plain();
    Volatile shared = new Volatile();
    Getter getter = new Getter();
    Repeated repeated = new Repeated();
    Nulls nulls = new Nulls();
    Cloned cloned = new Cloned();
    return List.of(
        new Kind(value -> { plain.field = value; sink = plain.field; }, "Plain loads=R stores=R"),
        new Kind(value -> { shared.field = value; sink = shared.field; }, "Volatile loads=R stores=R"),
        new Kind(value -> { Final made = new Final(value); sink = made; sink = made.field; }, "Final loads=R stores=R"),
        new Kind(value -> { Trusted made = new Trusted(value); sink = made; sink = made.field(); }, "Trusted loads=R stores=R"),
        new Kind(value -> {
          Statics.plain = value;
          Statics.shared = Statics.plain;
          sink = Statics.shared;
        }, "Statics loads=2R stores=2R"),
        new Kind(value -> sink = Constants.CONSTANT, "Constants loads=R stores=1"),
        new Kind(value -> sink = getter.get(), "Getter loads=R"),
        new Kind(value -> {
          repeated.field = value;
          repeated.field = value;
          Object unused = repeated.field;
          for (int i = 0; i < 10; i++) Check.that(repeated.field == value, "the field keeps its value");
        }, "Repeated loads=11R stores=2R"),
        new Kind(value -> {
          nulls.field = null;
          Nulls made = new Nulls();
          made.field = null;
          sink = made;
        }, "Nulls stores=2R"),
        new Kind(value -> {
          Unescaped local = new Unescaped();
          sink = local.field;
          local.field = value;
          sink = local.field;
        }, "Unescaped loads=2R stores=R"),
        new Kind(value -> sink = cloned.copy(), "Cloned clones=R"));
  }

  static List<Kind> arrays() {
    Element[] elements = new Element[2];
    Filled[] filled = new Filled[40];
    List<Listed> listed = Arrays.asList(new Listed[1]);
    Copied[] source = new Copied[8];
    Copied[] target = new Copied[8];
    Object[] untyped = {new CheckedCopy(), null, new CheckedCopy()};
    CheckedCopy[] checked = new CheckedCopy[3];
    CopiedOf[] original = new CopiedOf[5];
    ClonedElement[] cloned = new ClonedElement[5];
    return List.of(
        new Kind(value -> { elements[0] = new Element(); elements[1] = elements[0]; }, "Element[] loads=R stores=2R"),
        new Kind(value -> { Arrays.fill(filled, new Filled()); Arrays.fill(filled, null); }, "Filled[] stores=80R"),
        // The snapshot has this method of the JDK already decoded, for the default policy.
        new Kind(value -> sink = listed.get(0), "Listed[] loads=R"),
        new Kind(value -> {
          UnescapedElement[] local = {new UnescapedElement(), null};
          sink = local[0];
        }, "UnescapedElement[] loads=R stores=2R"),
        new Kind(value -> {
          System.arraycopy(source, 0, target, 1, 7);
          System.arraycopy(target, 0, target, 1, 2);
          System.arraycopy(source, 0, target, 0, 1);
          System.arraycopy(source, 0, target, 0, 0);
          System.arraycopy(source, 0, new Copied[4], 0, 4);
        }, "Copied[] copiedElements=14R"),
        new Kind(value -> System.arraycopy(untyped, 0, checked, 0, 3), "CheckedCopy[] stores=3R"),
        new Kind(value -> {
          sink = Arrays.copyOf(original, 9);
          sink = Arrays.copyOfRange(original, 1, 3);
        }, "CopiedOf[] copiedElements=7R"),
        new Kind(value -> sink = cloned.clone(), "ClonedElement[] clones=R"));
  }

  static List<Kind> indirect() throws ReflectiveOperationException {
    ByUnsafe unsafe = new ByUnsafe();
    ByVarHandle handled = new ByVarHandle();
    HandleElement[] handledArray = new HandleElement[1];
    ByMethodHandle invoked = new ByMethodHandle();
    ByReflection reflected = new ByReflection();
    Field field = ByReflection.class.getDeclaredField("field");
    Field shared = ByReflection.class.getDeclaredField("shared");
    ReflectedElement[] reflectedArray = new ReflectedElement[1];
    ByJni jni = new ByJni();
    JniElement[] jniArray = new JniElement[1];
    Object referent = AccessCounts.class;
    Weak weak = new Weak(referent);
    WeakByUnsafe weakByUnsafe = new WeakByUnsafe(referent);
    return List.of(
        new Kind(value -> {
          UNSAFE.putReference(unsafe, FIELD_OFFSET, value);
          UNSAFE.putReferenceRelease(unsafe, FIELD_OFFSET, UNSAFE.getReference(unsafe, FIELD_OFFSET));
          UNSAFE.putReferenceVolatile(unsafe, FIELD_OFFSET, UNSAFE.getReferenceVolatile(unsafe, FIELD_OFFSET));
          Check.that(UNSAFE.compareAndSetReference(unsafe, FIELD_OFFSET, value, null), "the first swap succeeds");
          Check.that(!UNSAFE.compareAndSetReference(unsafe, FIELD_OFFSET, value, null), "the second swap fails");
          Check.equal(null, UNSAFE.compareAndExchangeReference(unsafe, FIELD_OFFSET, null, value));
          Check.equal(value, UNSAFE.getAndSetReference(unsafe, FIELD_OFFSET, value));
        }, "ByUnsafe loads=2R stores=3R compareAndExchanges=3R exchanges=R"),
        new Kind(value -> {
          FIELD.set(handled, value);
          SHARED.setVolatile((Object) FIELD.getAcquire(handled));
          Check.that(FIELD.compareAndSet(handled, (Object) SHARED.get(), value), "the swap succeeds");
          sink = (Object) SHARED.compareAndExchange(value, value);
          sink = (Object) FIELD.getAndSet(handled, value);
          sink = (Object) FIELD.getAndSetAcquire(handled, value);
          sink = (Object) SHARED.getAndSetRelease(value);
        }, "ByVarHandle loads=2R stores=2R compareAndExchanges=2R exchanges=3R"),
        new Kind(value -> {
          HandleElement made = new HandleElement();
          ELEMENT.setRelease(handledArray, 0, made);
          Check.that(ELEMENT.compareAndSet(handledArray, 0, (HandleElement) ELEMENT.get(handledArray, 0), made), "it swaps");
          sink = (HandleElement) ELEMENT.getAndSet(handledArray, 0, made);
        }, "HandleElement[] loads=R stores=R compareAndExchanges=R exchanges=R"),
        new Kind(value -> {
          SETTER.invokeExact(invoked, value);
          sink = (Object) GETTER.invokeExact(invoked);
        }, "ByMethodHandle loads=R stores=R"),
        new Kind(value -> {
          field.set(reflected, value);
          shared.set(null, field.get(reflected));
          sink = shared.get(null);
          Array.set(reflectedArray, 0, Array.get(reflectedArray, 0));
        }, "ByReflection loads=2R stores=2R", "ReflectedElement[] loads=R stores=R"),
        new Kind(value -> rewrite(jni, jniArray), "ByJni loads=2R stores=2R", "JniElement[] loads=R stores=R"),
        // A Reference's constructor stores its referent and its queue.
        new Kind(value -> {
          sink = weak.get();
          weak.get();
          Check.that(weak.refersTo(referent), "the referent is still there");
        }, "Weak loads=R referents=2R stores=2"),
        new Kind(value -> sink = UNSAFE.getReference(weakByUnsafe, REFERENT_OFFSET), "WeakByUnsafe referents=R stores=2"));
  }

  /** Turns "Plain[] loads=2R stores=1" into the line that the policy prints. */
  static String lineFor(String expected) {
    String[] words = expected.split("[ =]");
    Map<String, Long> counts = new TreeMap<>();
    for (int i = 1; i < words.length; i += 2) {
      String number = words[i + 1].equals("R") ? "1" : words[i + 1].replace("R", "");
      counts.put(words[i], Long.parseLong(number) * (words[i + 1].endsWith("R") ? ROUNDS : 1));
    }
    String name = "AccessCounts$" + words[0];
    StringBuilder line = new StringBuilder("accesses to ");
    line.append(name.endsWith("[]") ? "[L" + name.replace("[]", ";") : name).append(':');
    for (String counter : "loads referents beforeStores afterStores copiedElements clones compareAndExchanges exchanges".split(" ")) {
      line.append(' ').append(counter).append('=').append(counts.getOrDefault(counter.endsWith("Stores") ? "stores" : counter, 0L));
    }
    return line.toString();
  }

  public static void main(String[] args) throws Throwable {
    List<Kind> kinds = new ArrayList<>(fields());
    kinds.addAll(arrays());
    kinds.addAll(indirect());
    if (args.length > 0) {
      System.loadLibrary("jni_tests");
      for (Kind kind : kinds) {
        Round round = kind.round();
        for (int i = 0; i < ROUNDS; i++) round.run(new Object());
      }
      return;
    }

    List<String> command = new ArrayList<>(ManagementFactory.getRuntimeMXBean().getInputArguments());
    command.addAll(List.of("-Xgcpolicy:counting", "-Xcheck:gc:abort", "-cp", Launch.CLASSES, "AccessCounts", "workload"));
    List<String> printed = Launch.vm(command.toArray(String[]::new)).prints("").err().lines().toList();
    StringBuilder faults = new StringBuilder();
    for (Kind kind : kinds) {
      for (String expected : kind.expected()) {
        String wanted = lineFor(expected);
        String start = wanted.substring(0, wanted.indexOf(':') + 1);
        String found = printed.stream().filter(line -> line.startsWith(start)).findFirst().orElse("nothing");
        if (!found.equals(wanted)) faults.append("\nwanted ").append(wanted).append("\n found ").append(found);
      }
    }
    Check.that(faults.isEmpty(), "every count is exact:" + faults);
  }
}
