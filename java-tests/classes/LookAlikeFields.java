// modes: default
// options: --add-exports=java.base/jdk.internal.misc=ALL-UNNAMED
import java.lang.reflect.AccessibleObject;
import jdk.internal.misc.Unsafe;

/** Tools find the hidden field AccessibleObject.override from the first field of a class that looks like that one. */
public class LookAlikeFields {
  static class Lone {
    static long unrelated;
    boolean first;
  }

  static class Pair {
    boolean first;
    volatile Object cache;
  }

  static class Crowd {
    boolean first;
    Object left = "left";
    boolean second = true;
    Object right = "right";
  }

  static class Heir extends Crowd {
    byte added = -1;
  }

  public static void main(String[] args) {
    Unsafe unsafe = Unsafe.getUnsafe();
    Check.equal(12L, unsafe.objectFieldOffset(AccessibleObject.class, "override"));
    for (Class<?> type : new Class<?>[] {Lone.class, Pair.class, Crowd.class}) Check.equal(12L, unsafe.objectFieldOffset(type, "first"));
    Heir heir = new Heir();
    System.gc();
    Check.equal("false left true right -1", heir.first + " " + heir.left + " " + heir.second + " " + heir.right + " " + heir.added);
  }
}
