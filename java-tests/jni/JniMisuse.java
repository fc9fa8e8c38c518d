// modes: default
/** -Xcheck:jni names each mistake. */
public class JniMisuse {
  static final int ABORTED = 128 + 6;
  static int number;

  static native void commit(int mistake, int[] array);

  static Launch attempt(int mistake) throws Exception {
    String libraries = "-Djava.library.path=" + System.getProperty("java.library.path");
    ProcessBuilder builder = Launch.builder("-Xcheck:jni", "--enable-native-access=ALL-UNNAMED", libraries,
        "-cp", Launch.CLASSES, "JniMisuse", "" + mistake);
    builder.command().addAll(0, java.util.List.of("sh", "-c", "ulimit -c 0; exec \"$@\"", "sh"));
    return Launch.of(builder);
  }

  public static void main(String[] args) throws Exception {
    if (args.length > 0) {
      System.loadLibrary("jni_tests");
      commit(Integer.parseInt(args[0]), new int[2]);
      if (args[0].equals("10")) commit(10, new int[2]); // a call that ends a native method needs no check
      return;
    }
    attempt(0)
        .fails(ABORTED, "GetArrayLength: 0x")
        .fails(ABORTED, "is not a live reference")
        .fails(ABORTED, "at JniMisuse.main");
    attempt(1).fails(ABORTED, "GetStaticLongField: the field JniMisuse.number has type int");
    attempt(2).fails(ABORTED, "GetStringLength: it needs a java.lang.String, but got a [I");
    attempt(3).fails(ABORTED, "GetByteArrayRegion: it needs an array of byte, but got a int[]");
    attempt(4).fails(ABORTED, "wrote past the end of the buffer");
    attempt(5).fails(ABORTED, "DeleteGlobalRef: the reference is of another kind");
    attempt(6).fails(0, "GetArrayLength was called with an exception pending");
    attempt(7).fails(0, "GetArrayLength was called inside a critical region");
    attempt(8).fails(0, "without checking exceptions when required to from CallIntMethod: GetArrayLength came next");
    attempt(9).fails(0, "JNI local refs: 35, exceeds capacity: 34");
    Check.equal("", attempt(10).prints("").err());
  }
}
