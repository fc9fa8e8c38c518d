// modes: default int jit
// options: -Xcheck:gc -Xmx16m
import java.lang.reflect.Array;
import java.util.ArrayList;
import java.util.List;

/** SampledObjectAlloc and VMObjectAlloc, with callbacks that do what is hardest on the code that is allocating. */
public class AllocationEvents {
  static class Cell {
    Object content;
  }

  static class Shape {
    int corners() {
      return 0;
    }
  }

  static class Square extends Shape {
    @Override int corners() {
      return 4;
    }
  }

  static volatile Object sink;
  static Object young = "";
  static volatile Object garbage;
  static Shape shape = new Shape();
  static int samples;
  static boolean changesShape;

  static Cell makeCell(Object content) {
    Cell cell = new Cell();
    cell.content = content;
    return cell;
  }

  /** Escape analysis would move the allocation out of makeCell, to the path on which the cell escapes. */
  static void makeCells(int count) {
    for (int i = 0; i < count; i++) {
      Cell cell = makeCell(new int[] {i});
      if (i % 4 == 0) sink = cell;
    }
  }

  static void samplesNameTheAllocatingMethod() {
    makeCells(200_000);
    HeapAgent.receiver = (object, method, bytes) -> {
      if (object instanceof Cell) Check.equal("makeCell", method);
      if (object instanceof int[] array && method.equals("makeCells")) Check.equal(1, array.length);
      samples += object instanceof Cell ? 1 : 0;
    };
    HeapAgent.sampleEvery(16 << 10);
    HeapAgent.enable(HeapAgent.SAMPLED_OBJECT_ALLOC, true);
    makeCells(300_000);
    Check.that(samples > 150 && samples < 600, "about 290 samples of 4.8 MB: " + samples);
  }

  static Object[] wrap() {
    return new Object[] {young};
  }

  /** Compiled code stores into a new array without a card mark, but here the array has become old in the callback. */
  static void callbackMayPromoteTheObject() {
    samples = 0;
    HeapAgent.receiver = (object, method, bytes) -> {
      if (!method.equals("wrap") || ++samples < 1000) return;
      HeapAgent.collect();
      young = new int[] {42};
    };
    while (samples < 1000) sink = wrap();
    young = null;
    for (int i = 0; i < 1000; i++) garbage = new byte[16 << 10];
    Check.equal(42, ((int[]) ((Object[]) sink)[0])[0]);
  }

  static int allocateThenCall() {
    sink = new long[3];
    return shape.corners();
  }

  static void callbackMayInvalidateItsCaller() {
    HeapAgent.receiver = (object, method, bytes) -> {
      if (changesShape && object instanceof long[]) shape = Holder.SQUARE;
    };
    for (int i = 0; i < 100_000; i++) allocateThenCall();
    HeapAgent.sampleEvery(0);
    changesShape = true;
    Check.equal(4, allocateThenCall());
  }

  /** Keeps Square from being loaded until the callback asks for it. */
  static class Holder {
    static final Shape SQUARE = new Square();
  }

  static void everyObjectIsSampledAtInterval0() {
    List<Object> seen = new ArrayList<>();
    HeapAgent.receiver = (object, method, bytes) -> {
      if (!(object instanceof short[] array)) return;
      seen.add(array.length + ":" + array[0]);
      HeapAgent.collect();
    };
    short[] original = new short[2];
    original[0] = 7;
    sink = original;
    sink = new short[5];
    HeapAgent.enable(HeapAgent.SAMPLED_OBJECT_ALLOC, false);
    sink = new short[9];
    Check.equal(List.of("2:0", "5:0"), seen);
    Check.equal((short) 7, original[0]);
  }

  static void makeThroughNatives(char[] original) {
    sink = original.clone();
    sink = Array.newInstance(char.class, 2);
    sink = Array.newInstance(char.class, 2, 3);
    sink = new char[4];
  }

  static void nativesAreReportedFromHotCode() {
    char[] original = {'a'};
    for (int i = 0; i < 30_000; i++) makeThroughNatives(original);
    int[] byLength = new int[5];
    HeapAgent.receiver = (object, method, bytes) -> {
      if (object instanceof char[] chars && chars.length < 5) byLength[chars.length] += chars.length == 1 ? chars[0] : 1;
    };
    HeapAgent.enable(HeapAgent.VM_OBJECT_ALLOC, true);
    for (int i = 0; i < 10_000; i++) makeThroughNatives(original);
    HeapAgent.enable(HeapAgent.VM_OBJECT_ALLOC, false);
    Check.equal("[0, 970000, 10000, 20000, 0]", java.util.Arrays.toString(byLength));
  }

  public static void main(String[] args) {
    samplesNameTheAllocatingMethod();
    callbackMayPromoteTheObject();
    callbackMayInvalidateItsCaller();
    everyObjectIsSampledAtInterval0();
    nativesAreReportedFromHotCode();
  }
}
