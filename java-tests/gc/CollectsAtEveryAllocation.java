// options: -Xgc:stress=1 -Xmx16m
// modes: int
// stdout: booted
/** From the first mirror on, start-up holds no reference across an allocation. */
public class CollectsAtEveryAllocation {
  public static void main(String[] args) {
    System.out.println("booted");
  }
}
