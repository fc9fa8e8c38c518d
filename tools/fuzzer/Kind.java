import java.util.Arrays;

/** The types that programs name. Each has a specimen in the Zoo, in this order. */
enum Kind {
  BASE(ZooBase.class),
  MID(ZooMid.class),
  LEFT(ZooLeft.class),
  RIGHT(ZooRight.class),
  FAR(ZooFar.class),
  STRANGER(ZooStranger.class),
  MARKED(ZooMarked.class),
  SIZED(ZooSized.class),
  BASES(ZooBase[].class),
  MIDS(ZooMid[].class),
  LEFTS(ZooLeft[].class),
  RIGHTS(ZooRight[].class),
  MARKEDS(ZooMarked[].class),
  STRANGERS(ZooStranger[].class),
  OBJECTS(Object[].class),
  INTS(int[].class),
  BYTES(byte[].class),
  BOOLEANS(boolean[].class),
  TABLE(int[][].class),
  TEXT(String.class),
  NUMBER(Number.class),
  /** Its specimen is null. */
  OBJECT(Object.class);

  final Class<?> type;

  Kind(Class<?> type) {
    this.type = type;
  }

  static Kind of(Class<?> type) {
    return Arrays.stream(values()).filter(kind -> kind.type == type).findFirst().orElseThrow();
  }

  boolean is(Kind other) {
    return other.type.isAssignableFrom(type);
  }

  /** This kind and those below it. */
  Kind[] subkinds() {
    return Arrays.stream(values()).filter(kind -> kind.is(this)).toArray(Kind[]::new);
  }

  /** The argument of Zoo.choose: mostly this kind and those below it, so that tests for it usually pass. */
  int inputs(Templates random) {
    Kind[] likely = subkinds();
    Kind[] chosen = {random.pick(likely), random.pick(likely), random.pick(likely), random.pick(likely)};
    if (random.below(3) != 0) chosen[0] = random.pick(values());
    if (random.below(3) == 0) chosen[1] = OBJECT;
    return Arrays.stream(chosen).mapToInt(Kind::ordinal).reduce(0, (packed, each) -> packed << 8 | each);
  }
}
