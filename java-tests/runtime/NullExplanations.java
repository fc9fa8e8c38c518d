/** NullPointerException says what was null. */
public class NullExplanations {
  static NullExplanations[] all = new NullExplanations[2];
  NullExplanations next;
  long[] values;

  static String nothing(Object unused) { return null; }

  static void explains(String message, Check.Action action) {
    Check.equal(message, Check.thrown(NullPointerException.class, action).getMessage());
  }

  public static void main(String[] args) {
    NullExplanations object = new NullExplanations();
    explains("Cannot read field \"values\" because \"object.next\" is null", () -> object.values = object.next.values);
    explains("Cannot store to long array because \"object.values\" is null", () -> object.values[0] = 1);
    explains("Cannot assign field \"next\" because \"NullExplanations.all[1]\" is null", () -> all[1].next = object);
    explains("Cannot invoke \"String.length()\" because the return value of \"NullExplanations.nothing(Object)\" is null",
        () -> nothing(object).length());
    explains(null, () -> { throw new NullPointerException(); });

    // A class file can nest indexes deeply enough to overflow the native stack, so the message stops at 16.
    int[] z = {0};
    explains("Cannot read field \"next\" because \"NullExplanations.all[" + "z[".repeat(16) + "..." + "]".repeat(17) + "\" is null",
        () -> object.next = all[z[z[z[z[z[z[z[z[z[z[z[z[z[z[z[z[z[z[0]]]]]]]]]]]]]]]]]]].next);
  }
}
