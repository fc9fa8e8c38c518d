// modes: default
import java.util.List;

/** Tags follow their objects through each kind of collection, and are reported once when those die. */
public class ObjectTags {
  static final int COUNT = 20_000;
  static final Object[] objects = new Object[COUNT];
  static Object sink;

  static void makeGarbage(int megabytes) {
    for (int i = 0; i < megabytes * 64; i++) sink = new byte[16 << 10];
  }

  static void checkTags() {
    for (int i = 0; i < objects.length; i++) {
      if (objects[i] != null) Check.equal(i + 1L, HeapAgent.tagOf(objects[i]));
    }
  }

  static void tagsSurviveAndDie(boolean collects) {
    for (int i = 0; i < COUNT; i++) {
      HeapAgent.tag(objects[i] = i % 3 == 0 ? new int[i % 40] : new Object(), i + 1);
      if (i % 4000 == 0) makeGarbage(4);
    }
    checkTags();
    Check.equal(0L, HeapAgent.tagInOtherEnvironment(objects[0]));
    Check.equal(List.of(objects[41]), List.of(HeapAgent.withTag(42)));

    HeapAgent.tag(objects[1], 0);
    Check.equal(0, HeapAgent.withTag(2).length);
    objects[1] = null;
    long sum = 0;
    for (int i = 0; i < COUNT; i += 2) {
      objects[i] = null;
      sum += i + 1;
    }
    HeapAgent.collect();
    Check.equal(collects ? COUNT / 2L : 0L, HeapAgent.count(HeapAgent.OBJECT_FREE));
    Check.equal(collects ? sum : 0, HeapAgent.sumOfFreedTags());
    checkTags();
    Check.equal(0L, HeapAgent.tagOf(new Object()));
  }

  static void tagPassingClass() throws Exception {
    HeapAgent.tag(new Forge().add(52, "Passing", "java/lang/Object", writer -> {}).loadClass("Passing"), -7);
  }

  /** A debugger learns of unloading in this way, and calls no function that would hurry the event. */
  static void unloadedClassIsReported() throws Exception {
    long before = HeapAgent.sumOfFreedTags();
    tagPassingClass();
    System.gc();
    while (HeapAgent.count(HeapAgent.OBJECT_FREE) == COUNT / 2) Thread.sleep(1);
    Check.equal(before - 7, HeapAgent.sumOfFreedTags());
  }

  public static class UnderPolicy {
    public static void main(String[] args) throws Exception {
      boolean collects = !args[0].equals("nogc");
      HeapAgent.enable(HeapAgent.OBJECT_FREE, true);
      HeapAgent.enable(HeapAgent.COLLECTION_START, true);
      HeapAgent.enable(HeapAgent.COLLECTION_FINISH, true);
      tagsSurviveAndDie(collects);
      if (collects) unloadedClassIsReported();
      Check.equal(collects, HeapAgent.count(HeapAgent.COLLECTION_FINISH) > 0);
      Check.equal(HeapAgent.count(HeapAgent.COLLECTION_START), HeapAgent.count(HeapAgent.COLLECTION_FINISH));
      Check.equal(COUNT / 2 - 1 + (collects ? 0L : COUNT / 2), HeapAgent.iterateAsOfOld(null).lines().count());
    }
  }

  public static void main(String[] args) throws Exception {
    for (String policy : List.of("gencon", "optthruput", "semispace", "immix", "refcount", "nogc")) {
      Launch.vm("-Xgcpolicy:" + policy, policy.equals("nogc") ? "-Xmx128m" : "-Xmx16m", "-Xcheck:gc",
          "-Djava.library.path=" + System.getProperty("java.library.path"), "-cp", Launch.CLASSES,
          UnderPolicy.class.getName(), policy).prints("");
    }
  }
}
