// modes: default
// unsanitized: the heap starts at a higher address there
import java.lang.ref.WeakReference;
import java.lang.reflect.Field;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.concurrent.atomic.AtomicReferenceArray;
import sun.misc.Unsafe;

/**
 * Live objects, young and old, above the addresses that narrower references reach. Huge arrays fill the space below
 * them, and take no memory because nothing touches them.
 */
public class HighAddresses {
  static final long GIB = 1L << 30;

  public static class Job {
    static final int NODES = 40_000;
    static final Unsafe UNSAFE = unsafe();
    static final List<long[]> fillers = new ArrayList<>();
    static long alignment;
    static Object garbage;

    static final class Node {
      final int number;
      final byte[] digits;
      int hash;
      Node young;

      Node(int number) {
        this.number = number;
        digits = Integer.toString(number).getBytes();
      }
    }

    static Unsafe unsafe() {
      try {
        Field field = Unsafe.class.getDeclaredField("theUnsafe");
        field.setAccessible(true);
        return (Unsafe) field.get(null);
      } catch (ReflectiveOperationException e) {
        throw new AssertionError(e);
      }
    }

    static long addressOf(Object object) {
      return Integer.toUnsignedLong(UNSAFE.getInt(new Object[] {object}, (long) Unsafe.ARRAY_OBJECT_BASE_OFFSET)) * alignment;
    }

    /** Returns the end of the last filler. */
    static long fillUpTo(long limit) {
      long end = 4 * GIB;
      while (end < limit) {
        long[] filler = new long[(int) Math.min((limit - end) / 8 + 1, Integer.MAX_VALUE - 8)];
        filler[filler.length - 1] = filler.length;
        fillers.add(filler);
        end = addressOf(filler) + 8L * filler.length;
      }
      return end;
    }

    /** Every object that was young is promoted at its second scavenge. */
    static void scavengeTwice() {
      for (int round = 0; round < 2; round++) {
        WeakReference<Object> canary = new WeakReference<>(new Object());
        while (!canary.refersTo(null)) garbage = new byte[1000];
      }
    }

    static void check(Node node, int number) {
      Check.that(node.number == number && Arrays.equals(node.digits, Integer.toString(number).getBytes()), "a node is whole");
      synchronized (node) {
        Check.that(node.hash == node.hashCode(), "a node keeps its hash");
      }
    }

    static Node hashedNode(int number) {
      Node node = new Node(number);
      node.hash = node.hashCode();
      return node;
    }

    public static void main(String[] args) {
      alignment = Long.parseLong(args[0]);
      long limit = Long.parseLong(args[1]) * GIB;
      long fillersEnd = fillUpTo(limit);
      AtomicReferenceArray<Node> nodes = new AtomicReferenceArray<>(NODES);
      for (int i = 0; i < NODES; i++) Check.that(nodes.compareAndSet(i, null, hashedNode(i)), "the slot was empty");
      scavengeTwice();

      // Only the cards of these old nodes lead to the young ones.
      int highOld = 0;
      int highYoung = 0;
      for (int i = 0; i < NODES; i++) {
        Node node = nodes.get(i);
        node.young = hashedNode(-i);
        if (addressOf(node) > fillersEnd && addressOf(node) < fillersEnd + GIB) highOld++;
        if (addressOf(node.young) > fillersEnd + GIB) highYoung++;
      }
      Check.that(highOld > NODES / 2 && highYoung > NODES / 2, highOld + " old and " + highYoung + " young nodes lie high");
      scavengeTwice();
      WeakReference<Node> kept = new WeakReference<>(nodes.get(NODES - 1));
      WeakReference<Node> dropped = new WeakReference<>(nodes.getAndSet(0, hashedNode(0)));
      System.gc();
      Check.that(kept.get() == nodes.get(NODES - 1) && dropped.get() == null, "only the dead node is cleared");
      for (int i = 1; i < NODES; i++) {
        check(nodes.get(i), i);
        check(nodes.get(i).young, -i);
      }
      for (long[] filler : fillers) Check.equal((long) filler.length, filler[filler.length - 1]);
      System.out.print("whole");
    }
  }

  static void run(String alignment, String limit, String... options) throws Exception {
    List<String> command = new ArrayList<>(List.of(options));
    command.addAll(List.of("-Xmn8m", "-Xnocompactgc", "-Xgc:scvTenureAge=1", "-Xjit:count=100,sync,verify"));
    command.addAll(List.of("-cp", Launch.CLASSES, Job.class.getName(), alignment, limit));
    Launch.vm(command.toArray(String[]::new)).prints("whole");
  }

  public static void main(String[] args) throws Exception {
    run("16", "32", "-Xmx50g");
    run("32", "64", "-Xmx120g");
  }
}
