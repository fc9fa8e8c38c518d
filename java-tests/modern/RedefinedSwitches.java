// since: 25
// modes: default
import java.lang.management.ManagementFactory;

/** Each version of a class gets a hidden class for its pattern switch, which must go when that version does. */
public class RedefinedSwitches {
  static class Sorter1 {
    static int kindOf(Object value) {
      return switch (value) {
        case String text -> 1;
        case Integer number -> 2;
        default -> 3;
      };
    }
  }

  static class Sorter2 {
    static int kindOf(Object value) {
      return switch (value) {
        case String text -> 1;
        case Integer number -> 20;
        default -> 3;
      };
    }
  }

  public static class Subject {
    public static void main(String[] args) throws Exception {
      for (int i = 0; i < 20; i++) {
        Instrumented.redefine(Sorter1.class, i % 2 == 0 ? Sorter2.class : Sorter1.class);
        Check.equal(i % 2 == 0 ? 20 : 2, Sorter1.kindOf(i));
      }
      for (int i = 0; i < 3; i++) System.gc();
      long unloaded = ManagementFactory.getClassLoadingMXBean().getUnloadedClassCount();
      Check.that(unloaded >= 19, "the old switches' classes are unloaded: " + unloaded);
    }
  }

  public static void main(String[] args) throws Exception {
    Instrumented.run(Subject.class);
  }
}
