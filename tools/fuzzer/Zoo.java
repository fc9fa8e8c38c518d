import java.lang.invoke.MethodHandle;
import java.lang.invoke.MethodHandles;
import java.lang.invoke.MethodType;

/**
 * The inputs of typed and bytecode programs: objects and arrays of many classes. Each program loads its own copy of all
 * the classes in this file. Where one class has a reference, a stranger has bits that are no address, so reading a field
 * of the wrong class crashes.
 */
public abstract class Zoo extends Harness {
  static final int KINDS = 22;

  /** In the order of Kind. */
  final Object[] specimens = new Object[KINDS];

  ZooBase kept;
  Object seen;
  int field;

  @Override
  public final void makeInputs() {
    ZooBase base = new ZooBase(1);
    ZooLeft left = new ZooLeft();
    ZooRight right = new ZooRight();
    ZooFar far = new ZooFar();
    ZooStranger stranger = new ZooStranger();
    ZooMid mid = late > 4 ? ZooLate.make() : new ZooMid(2);
    base.link = left.link = right;
    right.link = far.link = mid.link = left;
    Object[] all = {
      base, mid, left, right, far, stranger, left, far,
      new ZooBase[] {base, far}, new ZooMid[] {mid, left}, new ZooLeft[] {left, left}, new ZooRight[] {right, right},
      new ZooMarked[] {stranger, left}, new ZooStranger[] {stranger, stranger}, new Object[] {left, "text"},
      new int[] {-8, -8}, new byte[] {-8, 7}, new boolean[] {true, false}, new int[][] {{1, 2}, {3, 4}}, "text", 1000, null
    };
    System.arraycopy(all, 0, specimens, 0, KINDS);
    kept = new ZooBase(9);
    kept.link = mid;
  }

  @Override
  public final void mixInputs() {
    for (Object specimen : specimens) {
      if (specimen instanceof ZooBase base) mix(base.tag + base.small + (base.flag ? 1 : 0) + base.wide + base.data[0]);
      if (specimen instanceof Object[] array) mix(array[0] == null ? 0 : array[0].getClass().getName().length());
    }
    mix(field + kept.tag);
  }

  /** A specimen of one of the four kinds that are the bytes of `kinds`. Once inputs are hostile, now and then any. */
  final Object choose(int kinds) {
    int dice = next() >>> 8;
    return specimens[late > 2 && (dice & 28) == 0 ? (dice >> 5) % KINDS : kinds >> (dice & 3) * 8 & 255];
  }

  void disturb() {
    field++;
    kept.link = kept.link == specimens[2] ? (ZooBase) specimens[4] : (ZooBase) specimens[2];
  }

  static Object same(Object any) {
    return any;
  }

  static int widen(byte small) {
    return small;
  }

  static int increment(int i) {
    return i + 1;
  }

  static double scale(float factor, long count) {
    return factor * count;
  }

  static MethodHandle handle(Class<?> holder, String name, Class<?> result, Class<?>... parameters) {
    try {
      MethodType type = MethodType.methodType(result, parameters);
      MethodHandles.Lookup lookup = MethodHandles.lookup();
      return holder == Zoo.class ? lookup.findStatic(holder, name, type) : lookup.findVirtual(holder, name, type);
    } catch (ReflectiveOperationException e) {
      throw new IllegalStateException(e);
    }
  }
}

interface ZooMarked {
  int mark();

  default int twice() {
    return mark() * 2;
  }
}

interface ZooSized extends ZooMarked {
  @Override
  default int twice() {
    return 11;
  }
}

class ZooBase {
  int[] data = {3, 4};
  ZooBase link;
  Object held;
  long wide;
  int tag;
  byte small;
  boolean flag;

  ZooBase(int tag) {
    this.tag = tag;
  }

  int value(int x) {
    return x + tag;
  }
}

class ZooMid extends ZooBase {
  String name = "mid";

  ZooMid(int tag) {
    super(tag);
  }
}

final class ZooLeft extends ZooMid implements ZooMarked {
  long[] extra = {5};

  ZooLeft() {
    super(3);
  }

  @Override
  public int mark() {
    return extra.length;
  }
}

final class ZooRight extends ZooMid {
  int first = -8, second = -8;

  ZooRight() {
    super(4);
  }
}

/** Loaded only once inputs are hostile, which invalidates what the compiler assumed about ZooMid. */
class ZooLate extends ZooMid {
  ZooLate() {
    super(5);
  }

  static ZooMid make() {
    return new ZooLate();
  }

  @Override
  int value(int x) {
    return x ^ name.length();
  }
}

class ZooFar extends ZooBase implements ZooSized {
  int first = -8, second = -8, third = -8;

  ZooFar() {
    super(6);
  }

  @Override
  public int mark() {
    return tag;
  }
}

final class ZooStranger implements ZooMarked {
  long first = -8, second = -8, third = -8, fourth = -8, fifth = -8, sixth = -8;

  @Override
  public int mark() {
    return 13;
  }
}
