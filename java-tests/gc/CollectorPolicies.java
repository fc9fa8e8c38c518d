// modes: default
import java.lang.ref.WeakReference;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.IdentityHashMap;
import java.util.List;
import java.util.Map;
import javax.xml.parsers.DocumentBuilderFactory;
import org.w3c.dom.Document;

/** Runs one workload under each policy, compiled, with the heap verified and logged. */
public class CollectorPolicies {
  record Link(Link next, int[] payload) {}

  static void workload() {
    Map<Object, Integer> byIdentity = new IdentityHashMap<>();
    Link[] chains = new Link[500];
    for (int i = 0; i < 400_000; i++) {
      int index = i % chains.length;
      chains[index] = new Link(i / chains.length % 10 == 0 ? null : chains[index], new int[] {i, 0, 0, 0, 0, 0});
      if (i % 1000 == 0) byIdentity.put(chains[index], i);
    }
    WeakReference<Object> weak = new WeakReference<>(new Object());
    List<long[]> hoard = new ArrayList<>();
    try {
      while (true) hoard.add(new long[4000]);
    } catch (OutOfMemoryError expected) {
      int count = hoard.size();
      hoard.clear();
      Check.equal(true, count > 300);
    }
    Check.equal(null, weak.get());
    for (Object key : byIdentity.keySet().toArray()) Check.equal(((Link) key).payload[0], byIdentity.get(key));
    for (Link chain : chains) {
      int length = 1;
      for (Link link = chain; link.next != null; link = link.next, length++) {
        Check.equal(link.payload[0] - chains.length, link.next.payload[0]);
      }
      Check.equal(10, length);
    }
  }

  public static void main(String[] args) throws Exception {
    if (args.length > 0) {
      workload();
      return;
    }
    for (String policy : List.of("gencon", "optthruput", "semispace", "immix", "refcount")) {
      Path log = Path.of(policy + ".xml");
      Process child = new ProcessBuilder(System.getProperty("test.vm"), "-Xmx16m", "-Xgcpolicy:" + policy,
          "-Xcheck:gc:abort", "-Xjit:sync", "-Xverbosegclog:" + log, "-cp", System.getProperty("java.class.path"),
          "CollectorPolicies", "workload").inheritIO().start();
      Check.equal(0, child.waitFor());
      Document xml = DocumentBuilderFactory.newInstance().newDocumentBuilder().parse(Files.newInputStream(log));
      Check.equal(1, xml.getElementsByTagName("allocation-unsatisfied").getLength());
      Check.equal(policy.equals("gencon"), xml.getElementsByTagName("scavenger-info").getLength() > 0);
    }
  }
}
