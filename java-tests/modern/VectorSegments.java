// since: 25
// modes: default
// javac: --add-modules=jdk.incubator.vector
// options: --add-modules=jdk.incubator.vector -Xjit:count=2,sync
import static java.lang.foreign.ValueLayout.JAVA_INT;

import java.lang.foreign.Arena;
import java.lang.foreign.MemorySegment;
import java.nio.ByteOrder;
import java.nio.channels.FileChannel;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;
import java.util.stream.IntStream;
import jdk.incubator.vector.IntVector;
import jdk.incubator.vector.VectorMask;
import jdk.incubator.vector.VectorOperators;
import jdk.incubator.vector.VectorSpecies;

/** Vectors over memory segments: by the API and by the vectoriser, in the heap, outside it and in a truncated file. */
public class VectorSegments {
  static final VectorSpecies<Integer> INTS = IntVector.SPECIES_256;
  static final ByteOrder ORDER = ByteOrder.nativeOrder();
  static final int COUNT = 2048;

  static int sumByApi(MemorySegment numbers) {
    IntVector sums = IntVector.zero(INTS);
    for (long at = 0; at < numbers.byteSize(); at += INTS.vectorByteSize()) {
      sums = sums.add(IntVector.fromMemorySegment(INTS, numbers, at, ORDER));
    }
    return sums.reduceLanes(VectorOperators.ADD);
  }

  static int sumByLoop(MemorySegment numbers) {
    int sum = 0;
    for (long i = 0, count = numbers.byteSize() / 4; i < count; i++) sum += numbers.getAtIndex(JAVA_INT, i);
    return sum;
  }

  /** Moves the multiples of 3 to the front, and returns how many there are. */
  static int keepMultiples(MemorySegment numbers) {
    int kept = 0;
    for (long at = 0; at < numbers.byteSize(); at += INTS.vectorByteSize()) {
      IntVector some = IntVector.fromMemorySegment(INTS, numbers, at, ORDER);
      VectorMask<Integer> chosen = some.mul(0xaaaaaaab).compare(VectorOperators.ULE, 0x55555555);
      some.compress(chosen).intoMemorySegment(numbers, 4L * kept, ORDER, chosen.compress());
      kept += chosen.trueCount();
    }
    return kept;
  }

  static void check(MemorySegment numbers) {
    for (long i = 0; i < COUNT; i++) numbers.setAtIndex(JAVA_INT, i, (int) i);
    Check.equal(COUNT * (COUNT - 1) / 2, sumByApi(numbers));
    Check.equal(COUNT * (COUNT - 1) / 2, sumByLoop(numbers));
    int[] multiples = IntStream.iterate(0, i -> i < COUNT, i -> i + 3).toArray();
    Check.equal(multiples, numbers.asSlice(0, 4L * keepMultiples(numbers)).toArray(JAVA_INT));
  }

  public static void main(String[] args) throws Exception {
    try (Arena arena = Arena.ofConfined();
        FileChannel file = FileChannel.open(Path.of("numbers"), StandardOpenOption.CREATE, StandardOpenOption.READ, StandardOpenOption.WRITE)) {
      MemorySegment mapped = file.map(FileChannel.MapMode.READ_WRITE, 0, 4 * COUNT, arena);
      for (int round = 0; round < 80; round++) check(mapped);
      file.truncate(2 * COUNT);
      Check.thrown(InternalError.class, () -> sumByApi(mapped));
      Check.thrown(InternalError.class, () -> sumByLoop(mapped));
      for (int round = 0; round < 80; round++) check(round % 2 == 0 ? arena.allocate(JAVA_INT, COUNT) : MemorySegment.ofArray(new int[COUNT]));
    }
  }
}
