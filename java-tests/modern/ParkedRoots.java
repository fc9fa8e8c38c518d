// since: 21
/** A heap walk finds the locals of a virtual thread that is not mounted. */
public class ParkedRoots {
  public static void main(String[] args) throws Exception {
    HeapWalks.findsLocalOf(Thread.ofVirtual()::unstarted);
  }
}
