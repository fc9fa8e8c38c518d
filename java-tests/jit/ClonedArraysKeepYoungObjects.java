// options: -Xjit:sync,count=10 -Xgc:stress=7 -Xcheck:gc
// modes: default
// other-jdks: slow
/**
 * Escape analysis delays the allocation of an array until it is cloned, which puts allocations between that of the
 * clone and the copy into it. The clone may be old by then, so the copy needs its card marks.
 */
public class ClonedArraysKeepYoungObjects {
  static class Holder {
    Object[] elements;
  }

  record Cell(int value) {}

  static Object[] cloneIf(boolean isWanted, int first) {
    Holder holder = new Holder();
    holder.elements = new Object[] {new Cell(first), new Cell(first + 1), new Cell(first + 2)};
    return isWanted ? holder.elements.clone() : null;
  }

  public static void main(String[] args) {
    Object[][] kept = new Object[64][];
    for (int i = 0; i < 2000; i++) {
      Object[] old = kept[i % kept.length];
      for (int j = 0; old != null && j < old.length; j++) Check.equal(i - kept.length + j, ((Cell) old[j]).value());
      kept[i % kept.length] = cloneIf(true, i);
      for (int j = 0; j < 3; j++) cloneIf(false, i);
    }
  }
}
