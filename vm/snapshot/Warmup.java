import java.io.BufferedReader;
import java.io.ByteArrayInputStream;
import java.io.ByteArrayOutputStream;
import java.io.File;
import java.io.InputStreamReader;
import java.io.PrintStream;
import java.lang.invoke.CallSite;
import java.lang.invoke.MethodHandle;
import java.lang.invoke.MethodHandles;
import java.lang.invoke.MethodType;
import java.lang.invoke.VarHandle;
import java.lang.reflect.Field;
import java.net.URL;
import java.net.URLClassLoader;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.TreeMap;
import java.util.concurrent.Callable;
import java.util.function.BiConsumer;
import java.util.function.IntFunction;
import java.util.function.Supplier;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/**
 * Runs in the boot loader before a snapshot is saved, so that programs find the machinery of lambdas, string
 * concatenation, reflection and formatting ready. It must stay one class file that runs on every release, start no
 * thread, and leave nothing behind that remembers the process: see snapshot/resumption.cpp.
 */
record Warmup(String text, int number, long wide, double real, boolean flag) {
  static Object sink;

  static void run() throws Throwable {
    Warmup sample = new Warmup("text", 1, 2, 3, true);
    sink = sample.toString() + sample.hashCode() + sample.equals(sample);
    sample.concatenate();
    sample.makeLambdas();
    useStreams();
    useText();
    useClassLoading();
    sample.useReflection();
    sample.linkSwitches();
    VarHandle handle = MethodHandles.lookup().findStaticVarHandle(Warmup.class, "sink", Object.class);
    sink = handle.compareAndSet(sink, null) ? null : handle.getVolatile();
    sink = null;
  }

  // Each shape of operands and constants has lambda forms of its own.
  void concatenate() {
    Object object = this;
    char letter = text.charAt(0);
    sink = new String[] {
        "a" + text, text + "a", "a" + text + "b", text + text, text + "a" + text, "a" + text + "b" + text,
        "a" + text + "b" + text + "c", text + text + text, text + "a" + text + "b" + text, "a" + object,
        "a" + number, number + "a", "a" + number + "b", text + number, text + "a" + number, number + "a" + text,
        number + "a" + number, "a" + number + "b" + number, "a" + text + "b" + number, "a" + number + "b" + text,
        "a" + wide, "a" + wide + "b", text + "a" + wide, "a" + real, "a" + real + "b", "a" + flag, "a" + letter,
        text + letter, text + "a" + flag, "a" + text + "b" + text + "c" + text, text + text + "a" + number + "b"};
  }

  void makeLambdas() throws Exception {
    String first = text;
    Object second = this;
    int count = number;
    long big = wide;
    List<Supplier<Object>> suppliers = List.of(() -> "", () -> first, () -> text, () -> count, () -> big, () -> first + second,
        () -> first + count, () -> first + second + text, Object::new, ArrayList::new, first::length, Warmup::name);
    for (Supplier<Object> supplier : suppliers) sink = supplier.get();
    Runnable runnable = () -> sink = first;
    runnable.run();
    Callable<Integer> callable = suppliers::size;
    IntFunction<String> function = i -> first + i;
    BiConsumer<String, Integer> consumer = (key, value) -> sink = key;
    consumer.accept(function.apply(0), callable.call());
  }

  static String name() {
    return Warmup.class.getSimpleName();
  }

  static void useStreams() {
    List<String> words = IntStream.range(0, 4).mapToObj(Integer::toString).toList();
    sink = words.stream().filter(word -> !word.isEmpty()).map(String::trim).distinct().sorted().collect(Collectors.toList());
    sink = words.stream().flatMap(Stream::of).limit(3).collect(Collectors.joining(","));
    sink = words.stream().collect(Collectors.groupingBy(String::length, TreeMap::new, Collectors.counting()));
    sink = words.stream().collect(Collectors.toMap(word -> word, String::length));
    sink = words.stream().collect(Collectors.toSet()).stream().mapToInt(String::length).sum();
    sink = words.stream().max(Comparator.comparingInt(String::length).thenComparing(String::trim).reversed());
    sink = words.stream().anyMatch(String::isEmpty) || words.stream().findFirst().isPresent();
    Map<String, Integer> counts = new HashMap<>();
    words.forEach(word -> counts.merge(word, 1, Integer::sum));
    counts.forEach((word, count) -> sink = counts.computeIfAbsent(word, String::length));
  }

  static void useText() {
    sink = Pattern.compile("^(?<name>[a-z_]\\w*)\\s+(\\d+|\\S.*?)$").matcher("a 1").replaceAll("$2").split("\\s*,");
    PrintStream out = new PrintStream(new ByteArrayOutputStream());
    out.printf(Locale.ROOT, "%-8s %5d %08x %b %c%n", "a", 1, 2, true, 'c');
    out.printf(Locale.US, "%d %,10.2f%n", 1L, 1234.5);
    out.printf(Locale.ENGLISH, "%d%n", 1);
    out.println(1.5f);
    new Throwable().printStackTrace(out);
  }

  static void useClassLoading() throws Exception {
    URL folder = new File("/proc/").toURI().toURL();
    try (URLClassLoader loader = new URLClassLoader(new URL[] {folder}, null)) {
      sink = loader.findResource("version");
      loader.loadClass("absent.Class");
    } catch (ClassNotFoundException expected) {
      sink = new BufferedReader(new InputStreamReader(new ByteArrayInputStream(new byte[1]))).readLine();
    }
  }

  // From JDK 21 on, reflection runs on method handles, so each shape of member has lambda forms of its own.
  void useReflection() throws Exception {
    sink = Warmup.class.getDeclaredMethod("name").invoke(null);
    sink = Warmup.class.getDeclaredMethod("useText").invoke(null);
    sink = Warmup.class.getDeclaredMethod("concatenate").invoke(this);
    for (String getter : List.of("text", "number", "wide", "real", "flag")) {
      sink = Warmup.class.getDeclaredMethod(getter).invoke(this);
      sink = Warmup.class.getDeclaredField(getter).get(this);
    }
    sink = Warmup.class.getDeclaredMethod("equals", Object.class).invoke(this, this);
    sink = Warmup.class.getDeclaredMethod("keep", Object.class).invoke(this, this);
    sink = Warmup.class.getDeclaredMethod("keepAll", String[].class).invoke(null, (Object) new String[0]);
    sink = Object.class.getConstructor().newInstance();
    sink = StringBuilder.class.getConstructor(String.class).newInstance(text);
    Field field = Warmup.class.getDeclaredField("sink");
    field.set(null, field.get(null));
  }

  void keep(Object value) {
    sink = value;
  }

  static void keepAll(String[] values) {
    sink = values;
  }

  // Does what the invokedynamic of a switch on patterns does. In JDK 17 both the syntax and the class are previews,
  // which this file cannot use, so the class is found by name.
  void linkSwitches() throws Throwable {
    Class<?> bootstraps = Class.forName("java.lang.runtime.SwitchBootstraps");
    linkSwitch(bootstraps, "typeSwitch", Object.class, this, "a", 1, String.class, Warmup.class);
    linkSwitch(bootstraps, "enumSwitch", Thread.State.class, Thread.State.NEW, "BLOCKED", Thread.State.class);
  }

  static void linkSwitch(Class<?> bootstraps, String name, Class<?> selector, Object value, Object... labels) throws Throwable {
    MethodHandles.Lookup lookup = MethodHandles.lookup();
    MethodHandle bootstrap = lookup.findStatic(bootstraps, name,
        MethodType.methodType(CallSite.class, MethodHandles.Lookup.class, String.class, MethodType.class, Object[].class));
    CallSite site = (CallSite) bootstrap.invoke(lookup, name, MethodType.methodType(int.class, selector, int.class), labels);
    sink = (int) site.getTarget().invoke(value, 0);
  }
}
