import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.stream.Collectors;
import java.util.stream.IntStream;

/** Strings, collections, boxes and lambdas. */
public class WordIndex {
  static long index(int words) {
    Map<String, List<Integer>> positions = IntStream.range(0, words).boxed()
        .collect(Collectors.groupingBy(i -> "w" + Integer.toString(i * 7919 % 1009, 36)));
    return new TreeMap<>(positions).toString().hashCode();
  }

  public static void main(String[] args) {
    Bench.measure(() -> index(10_000));
  }
}
