// options: -Xgc:stress=3,fvtest=forcePoisonEvacuate
// modes: int
// stdout: booted
/** The boot survives collections from its very first allocations. */
public class CollectsDuringBoot {
  public static void main(String[] args) {
    System.out.println("booted");
  }
}
