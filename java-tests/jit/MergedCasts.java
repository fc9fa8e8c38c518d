// options: -Xjit:sync,verify
// modes: default
/** A value that two paths cast to different subclasses: loads from it must stay behind the casts, however it travels. */
public class MergedCasts {
  static class Top {}

  static class Base extends Top {
    int[] data = new int[3];
  }

  static final class Left extends Base {}

  static final class Right extends Base {}

  static class Other extends Top {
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

  // The two paths have one value only once its second load has been removed.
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

  // The verifier has the array for a Base[], a class that need not even exist.
  static int throughArray(Object[] array) {
    int sum = 0;
    if (array[0] == null) return -1;
    for (int i = 0; i < 10; i++) {
      Base[] bases;
      if (array instanceof Left[] lefts) bases = lefts;
      else if (array instanceof Right[] rights) bases = rights;
      else continue;
      sum += bases[0].data.length;
    }
    return sum;
  }

  // Only the store check says that what comes back out is a Base.
  static int throughStoreCheck(Base[] first, Base[] second, Top top) {
    int sum = 0;
    for (int i = 0; i < 10; i++) {
      try {
        ((Object[]) first)[0] = top;
        sum += first[0].data.length;
      } catch (ArrayStoreException expected) {
        // The sum shows it.
      }
      Base[] swapped = first;
      first = second;
      second = swapped;
    }
    return sum;
  }

  public static void main(String[] args) {
    Object[] objects = {new Left(), new Right(), new Left(), new Right(), new Other()};
    Object[][] arrays = {new Left[] {new Left()}, new Right[] {new Right()}, new Other[] {new Other()}};
    for (int i = 0; i < 30_000; i++) {
      Check.equal(i % 3 == 2 ? 0 : 30, throughArray(arrays[i % 3]));
      Check.equal(i % 50 == 4 ? 0 : 30, throughStoreCheck(new Left[1], new Base[1], (Top) objects[i % 50 == 4 ? 4 : 0]));
    }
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
