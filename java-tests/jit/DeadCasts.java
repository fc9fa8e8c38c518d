// options: -Xjit:sync,verify
// modes: default
/** An eliminated object reaches code for other classes that is not yet known to be dead. That code must not mark it. */
public class DeadCasts {
  static class Small {
    int value;
  }

  static class Narrow {
    byte value;
  }

  static class Large {
    long first, second, third;
  }

  static class Holder {
    Object held;
  }

  static Small escaped;
  static int others;

  static void poke(Object any) {
    if (any instanceof Narrow narrow) narrow.value = 1;
    else if (any instanceof Large large) large.second = large.third = 1;
    else others++;
  }

  static void make(int value) {
    Small small = new Small();
    small.value = value;
    Holder holder = new Holder();
    holder.held = small;
    poke(holder.held);
    if (value % 4 == 0) escaped = small;
  }

  static boolean matches(Object key, Object value) {
    return key instanceof Class<?> type && type.isInstance(value);
  }

  // The dead code reads a class out of what is really an array.
  static boolean takesArrayForMirror() {
    Holder holder = new Holder();
    holder.held = new int[3];
    return matches(holder.held, new Small());
  }

  public static void main(String[] args) {
    for (int i = 0; i < 20_000; i++) Check.equal(i % 3 == 0, matches(i % 3 == 0 ? Small.class : i % 3 == 1 ? "" : new int[0], new Small()));
    for (int i = 0; i < 20_000; i++) Check.that(!takesArrayForMirror(), "an array matches nothing");
    for (int i = 0; i < 20_000; i++) poke(i % 3 == 0 ? new Small() : i % 3 == 1 ? new Narrow() : new Large());
    for (int i = 1000; i < 200_000; i++) {
      make(i);
      Check.equal(i & ~3, escaped.value);
    }
  }
}
