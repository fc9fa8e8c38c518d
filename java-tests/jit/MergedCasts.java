// options: -Xjit:sync,verify
// modes: default
/** A value that two ways cast to different subclasses: loads from it must stay behind the casts, however it travels. */
public class MergedCasts {
  static class Base {
    int[] data = new int[3];
  }

  static class Left extends Base {}

  static class Right extends Base {}

  static class Other {
    int notAReference = 0x7ffffff0;
  }

  static class Holder {
    Base base;
  }

  static Holder shared = new Holder();
  static boolean never;

  static int throughEliminatedObject(Object any) {
    int sum = 0;
    for (int i = 0; i < 10; i++) {
      Base base;
      if (any instanceof Left left) base = left;
      else if (any instanceof Right right) base = right;
      else continue;
      Holder holder = new Holder();
      holder.base = base;
      sum += holder.base.data.length;
    }
    return sum;
  }

  static int throughField(Object any) {
    int sum = 0;
    Holder holder = shared;
    for (int i = 0; i < 10; i++) {
      Base base;
      if (any instanceof Left left) base = left;
      else if (any instanceof Right right) base = right;
      else continue;
      holder.base = base;
      sum += holder.base.data.length;
    }
    return sum;
  }

  static int throughLoop(Object any) {
    int sum = 0;
    for (int i = 0; i < 5; i++) {
      Base base;
      if (any instanceof Left left) base = left;
      else if (any instanceof Right right) base = right;
      else continue;
      for (int j = 0; j < 2; j++) {
        sum += base.data.length;
        if (never) base = new Left();
      }
    }
    return sum;
  }

  // The two ways are one value only once its second load has been removed.
  static int throughLateMerge(Object[] cell) {
    int sum = 0;
    Object any = cell[0];
    for (int i = 0; i < 10; i++) {
      Base base;
      if (any instanceof Left left) base = left;
      else if (cell[0] instanceof Right right) base = right;
      else continue;
      sum += base.data.length;
    }
    return sum;
  }

  public static void main(String[] args) {
    Object[] objects = {new Left(), new Right(), new Left(), new Right(), new Other()};
    for (int i = 0; i < 100_000; i++) {
      Object any = objects[i % 5];
      int expected = any instanceof Base ? 30 : 0;
      Check.equal(expected, throughEliminatedObject(any));
      Check.equal(expected, throughField(any));
      Check.equal(expected, throughLoop(any));
      Check.equal(expected, throughLateMerge(new Object[] {any}));
    }
  }
}
