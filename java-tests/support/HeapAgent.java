import java.util.List;

/** JVMTI's tags, heap walks, and events of memory and code, through agents/heap_agent.c. */
public final class HeapAgent {
  static {
    System.loadLibrary("heap_agent");
  }

  // The numbers of the specification.
  static final int COMPILED_METHOD_LOAD = 68, COMPILED_METHOD_UNLOAD = 69, DYNAMIC_CODE_GENERATED = 70;
  static final int COLLECTION_START = 81, COLLECTION_FINISH = 82, OBJECT_FREE = 83;
  static final int VM_OBJECT_ALLOC = 84, SAMPLED_OBJECT_ALLOC = 86;
  static final int WITHOUT_TAGGED = 4, WITHOUT_UNTAGGED = 8, WITHOUT_CLASS_TAGGED = 16, WITHOUT_CLASS_UNTAGGED = 32;

  /** Gets each object that an allocation event reports, with the name of the method in the top frame. */
  interface Receiver {
    void receive(Object object, String method, long bytes);
  }

  static Receiver receiver;

  static void received(Object object, String method, long bytes) {
    receiver.receive(object, method, bytes);
  }

  static native void enable(int event, boolean isOn);
  static native long count(int event);
  static native void collect();

  static native void tag(Object object, long tag);
  static native long tagOf(Object object);
  static native long tagInOtherEnvironment(Object object);
  static native Object[] withTag(long tag);
  static native long sumOfFreedTags();

  // A walk gives a line for each callback that is about a tagged object. The agent does not follow a reference to the
  // tag NOT_FOLLOWED, aborts at the tag ABORTS, and changes the tag REPLACED to REPLACEMENT.
  static final long NOT_FOLLOWED = 901, ABORTS = 902, REPLACED = 903, REPLACEMENT = 904;

  static native String follow(Object startOrNull, int filter, Class<?> onlyClass);
  static native String iterate(int filter, Class<?> onlyClass);
  static native String followAsOfOld(Object startOrNull);
  static native String iterateAsOfOld(Class<?> typeOrNull);
  /** The error codes of a fixed list of bad calls. */
  static native String misuse();

  static native void sampleEvery(int bytes);

  /** From now on, the events of compiled methods count only if they are about a method of this name. */
  static native void watchCode(String method);
  static native void generate(int event);
  /** The names of the methods that were inlined in watched code, and any fault that the agent has found in the events. */
  static native String codeNotes();

  static List<String> sorted(String lines) {
    return lines.lines().sorted().toList();
  }
}
