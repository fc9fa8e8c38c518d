// since: 25
// options: --enable-native-access=ALL-UNNAMED
import static java.lang.foreign.ValueLayout.*;

import java.lang.foreign.*;
import java.lang.invoke.*;
import java.util.*;

/** Downcalls and upcalls of every shape, often enough that compiled code makes them too. */
public class ForeignFunctions {
  static { System.loadLibrary("jni_tests"); }

  static final int HOT = 600;
  static final Linker LINKER = Linker.nativeLinker();
  static final StructLayout LONGS = MemoryLayout.structLayout(JAVA_LONG, JAVA_LONG),
      DOUBLES = MemoryLayout.structLayout(JAVA_DOUBLE, JAVA_DOUBLE),
      MIXED = MemoryLayout.structLayout(JAVA_DOUBLE, JAVA_LONG),
      LARGE = MemoryLayout.structLayout(MemoryLayout.sequenceLayout(6, JAVA_LONG));
  static final Linker.Option ERRNO = Linker.Option.captureCallState("errno");

  static MethodHandle function(String name, FunctionDescriptor type, Linker.Option... options) {
    return LINKER.downcallHandle(SymbolLookup.loaderLookup().findOrThrow(name), type, options);
  }

  static MethodHandle method(String name, MethodType type) throws ReflectiveOperationException {
    return MethodHandles.lookup().findStatic(ForeignFunctions.class, name, type);
  }

  static void expect(Object struct, long... words) {
    Check.equal(Arrays.toString(words), Arrays.toString(((MemorySegment) struct).toArray(JAVA_LONG)));
  }

  static void structsByValue(Arena arena) throws Throwable {
    MethodHandle longs = function("swapLongs", FunctionDescriptor.of(LONGS, LONGS)),
        doubles = function("swapDoubles", FunctionDescriptor.of(DOUBLES, DOUBLES)),
        mixed = function("negateMixed", FunctionDescriptor.of(MIXED, MIXED), Linker.Option.critical(false)),
        large = function("addToLarge", FunctionDescriptor.of(LARGE, LARGE, JAVA_LONG));
    for (long n = 0; n < HOT; n++) {
      MemorySegment pair = arena.allocateFrom(JAVA_LONG, n, 7);
      expect(longs.invoke(arena, pair), 7, n);
      expect(doubles.invoke(arena, pair), 7, n);
      expect(mixed.invoke(arena, pair), n | Long.MIN_VALUE, -7);
      expect(large.invoke(arena, arena.allocateFrom(JAVA_LONG, 1, 1, 1, 1, 1, n), 2L), 1, 3, 5, 7, 9, n + 10);
    }
  }

  static int upcalls;

  static MemorySegment raise(MemorySegment struct) {
    if (++upcalls % 1000 == 0) System.gc();
    long[] words = struct.toArray(JAVA_LONG);
    for (int i = 0; i < words.length; i++) words[i] += i + 1;
    return MemorySegment.ofArray(words);
  }

  static void structsInUpcalls(Arena arena, String name, StructLayout layout) throws Throwable {
    FunctionDescriptor type = FunctionDescriptor.of(layout, layout);
    MemorySegment callback = LINKER.upcallStub(method("raise", type.toMethodType()), type, arena);
    MethodHandle twice = function(name, FunctionDescriptor.of(layout, ADDRESS, layout));
    long[] expected = new long[(int) layout.byteSize() / 8];
    Arrays.setAll(expected, i -> 2 * (i + 1));
    for (int n = 0; n < HOT; n++) expect(twice.invoke(arena, callback, arena.allocate(layout)), expected);
  }

  static double weigh(Object[] values) {
    double sum = 0;
    for (Object value : values) sum = sum * 2 + ((Number) value).doubleValue();
    return sum;
  }

  static void moreArgumentsThanRegisters(Arena arena) throws Throwable {
    MemoryLayout[] kinds = {JAVA_BYTE, JAVA_DOUBLE, JAVA_LONG, JAVA_FLOAT, JAVA_INT}, layouts = new MemoryLayout[30];
    Arrays.setAll(layouts, i -> kinds[i % 5]);
    Object[] values = new Object[layouts.length];
    Arrays.setAll(values, i -> new Object[] {(byte) -i, i + 0.5, (long) i << 33, i + 0.25f, -i}[i % 5]);
    FunctionDescriptor type = FunctionDescriptor.of(JAVA_DOUBLE, layouts);
    MethodHandle target = method("weigh", MethodType.methodType(double.class, Object[].class))
        .asCollector(Object[].class, layouts.length).asType(type.toMethodType());
    MethodHandle roundTrip = LINKER.downcallHandle(LINKER.upcallStub(target, type, arena), type);
    for (int n = 0; n < HOT; n++) Check.equal(weigh(values), roundTrip.invokeWithArguments(values));
  }

  static void variadic(int pairs) throws Throwable {
    FunctionDescriptor type = FunctionDescriptor.of(JAVA_DOUBLE, JAVA_INT);
    List<Object> values = new ArrayList<>(List.of(pairs));
    double expected = 0;
    for (long i = 0; i < pairs; i++) {
      type = type.appendArgumentLayouts(JAVA_LONG, JAVA_DOUBLE);
      values.addAll(List.of(i, i / 4.0));
      expected = expected * 2 + i + i / 4.0;
    }
    MethodHandle sum = function("sumOfPairs", type, Linker.Option.firstVariadicArg(1));
    for (int n = 0; n < HOT; n++) Check.equal(expected, sum.invokeWithArguments(values));
  }

  static final MethodHandle FAIL = function("failWith", FunctionDescriptor.of(JAVA_INT, JAVA_INT), ERRNO),
      STORE_SUM = function("storeSum", FunctionDescriptor.ofVoid(Collections.nCopies(7, ADDRESS).toArray(MemoryLayout[]::new)),
          ERRNO, Linker.Option.critical(true));

  static void errnoAndHeapSegments(MemorySegment state, MemorySegment ten, int n) throws Throwable {
    Check.equal(-1, (int) FAIL.invokeExact(state, n));
    Check.equal(n, state.get(JAVA_INT, 0));
    int[] values = {1, n, 0}, errno = {0};
    MemorySegment heap = MemorySegment.ofArray(values);
    STORE_SUM.invokeExact(MemorySegment.ofArray(errno), heap, ten, heap, heap.asSlice(4), ten, heap, heap.asSlice(8));
    Check.that(values[2] == n + 23 && errno[0] == n + 23, "a critical call writes to arrays");
  }

  static final List<Thread> callers = new ArrayList<>();

  static void noteCaller() { callers.add(Thread.currentThread()); }

  static void unknownThreads() throws Throwable {
    MethodHandle call = function("callTwiceOnNewThread", FunctionDescriptor.ofVoid(ADDRESS));
    for (int n = 0; n < 20; n++) {
      try (Arena arena = Arena.ofConfined()) {
        call.invokeExact(LINKER.upcallStub(method("noteCaller", MethodType.methodType(void.class)), FunctionDescriptor.ofVoid(), arena));
      }
      Thread caller = callers.get(0);
      Check.equal(List.of(caller, caller), callers);
      Check.that(caller.isDaemon() && !caller.isAlive(), "the thread is a daemon, and is detached as it ends");
      callers.clear();
    }
  }

  static native void throwAndCall(long callback);

  static void upcallsAtAwkwardTimes() throws Throwable {
    MemorySegment callback =
        LINKER.upcallStub(method("noteCaller", MethodType.methodType(void.class)), FunctionDescriptor.ofVoid(), Arena.global());
    function("callAsThreadEnds", FunctionDescriptor.ofVoid(ADDRESS)).invokeExact(callback);
    Check.that(callers.size() == 2 && callers.stream().noneMatch(Thread::isAlive), "a thread that is ending is detached again");
    Check.thrown(ArithmeticException.class, () -> throwAndCall(callback.address()));
    Check.equal(3, callers.size());
  }

  static volatile double tiny = Double.MIN_NORMAL, sum;

  static void addTiny() { sum = 1 + tiny; }

  static void upcallsInAnotherRoundingMode(Arena arena) throws Throwable {
    MethodHandle call = function("callRoundingUp", FunctionDescriptor.of(JAVA_INT, ADDRESS));
    MemorySegment callback = LINKER.upcallStub(method("addTiny", MethodType.methodType(void.class)), FunctionDescriptor.ofVoid(), arena);
    for (int n = 0; n < HOT; n++) {
      sum = 0;
      Check.that((int) call.invokeExact(callback) == 1, "the caller has its mode back");
      Check.that(sum == 1, "Java rounds to the nearest");
    }
  }

  static void fail() { throw new IllegalStateException("thrown in an upcall"); }

  public static void main(String[] args) throws Throwable {
    try (Arena arena = Arena.ofConfined()) {
      if (args.length > 0) {
        FunctionDescriptor type = FunctionDescriptor.ofVoid();
        LINKER.downcallHandle(LINKER.upcallStub(method("fail", type.toMethodType()), type, arena), type).invokeExact();
        return;
      }
      structsByValue(arena);
      structsInUpcalls(arena, "twiceLongs", LONGS);
      structsInUpcalls(arena, "twiceDoubles", DOUBLES);
      structsInUpcalls(arena, "twiceMixed", MIXED);
      structsInUpcalls(arena, "twiceLarge", LARGE);
      moreArgumentsThanRegisters(arena);
      upcallsInAnotherRoundingMode(arena);
      variadic(2);
      variadic(10);
      MemorySegment state = arena.allocate(Linker.Option.captureStateLayout()), ten = arena.allocateFrom(JAVA_INT, 10);
      for (int n = 0; n < 20 * HOT; n++) errnoAndHeapSegments(state, ten, n);
    }
    unknownThreads();
    upcallsAtAwkwardTimes();
    Launch failed = Launch.vm("--enable-native-access=ALL-UNNAMED", "-cp", Launch.CLASSES,
        "-Djava.library.path=" + System.getProperty("java.library.path"), "ForeignFunctions", "fail");
    Check.equal(1, failed.status());
    Check.contains(failed.err(), "thrown in an upcall");
  }
}
