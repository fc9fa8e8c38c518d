import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.stream.LongStream;

/** Compares the modes of the VM with `java`, and shrinks what differs. Verdicts have the form that tools/test counts. */
public final class Fuzzer {
  private static final int BATCH_SIZE = 100;
  private static final int TRIED_AT_ONCE = 6;
  private static final List<String> REFERENCE = List.of("java", "-XX:TieredStopAtLevel=1", "-XX:+UseSerialGC");
  // Where `disturb` is excluded, it is a call that changes memory behind the optimiser's back. Where the check of a
  // handle's type is, the compiler cannot see that a call of the wrong type is dead.
  private static final List<String> MODES =
      List.of(
          "-Xint",
          "-Xjit:tier=1,count=2,sync,verify",
          "-Xjit:count=4,sync,verify,exclude=disturb",
          "-Xjit:count=2,hot=1,sync,verify,exclude=disturb",
          "-Xjit:count=1,sync,stress-deopt,strip=20,positions",
          "-Xjit:count=2,sync,verify -XX:UseAVX=2",
          "-Xjit:count=3,sync,strip=9,exclude=disturb,exclude=checkExactType -Xgc:stress=500 -XX:ObjectAlignmentInBytes=32",
          "-Xjit:count=3,hot=4,threads=3 -Xgc:stress=3000 -Xcheck:gc:abort,interval=16 -Dthreads=4");

  private static final Path VM = Path.of(System.getProperty("vm")).toAbsolutePath();
  private static final Path FOLDER = Path.of(System.getProperty("folder"));

  private static final long STEP = Long.getLong("step", 0);

  private static long methods;

  public static void main(String[] args) throws Exception {
    if (args.length != 2 || STEP < 1 || !args[0].matches("\\d{1,18}") || !args[1].matches("[1-9]\\d{0,8}")) {
      refuse("usage: [VM=BINARY] [STEP=N] tools/fuzz FIRST_SEED COUNT [FOLDER]");
    }
    if (!Files.isExecutable(VM)) refuse("there is no VM at " + VM + "; build it, or set VM");
    long first = Long.parseLong(args[0]);
    long count = Long.parseLong(args[1]);
    long end = first + count * STEP;
    int failures = 0;
    for (long seed = first; seed < end; seed += BATCH_SIZE * STEP) failures += check(seed, Math.min(seed + BATCH_SIZE * STEP, end));
    System.out.printf("%d of %d programs agreed; they have %d generated methods%n", count - failures, count, methods);
    System.exit(failures == 0 ? 0 : 1);
  }

  private static void refuse(String message) {
    System.err.println(message);
    System.exit(2);
  }

  private static List<String> command(String mode) {
    List<String> command = new ArrayList<>(List.of(VM.toString()));
    command.addAll(List.of(mode.split(" ")));
    return command;
  }

  /** Returns how many of these seeds fail. Only the first is shrunk: the others usually have the same cause. */
  private static int check(long first, long end) throws Exception {
    long start = System.currentTimeMillis();
    List<Program> programs = LongStream.iterate(first, seed -> seed < end, seed -> seed + STEP).mapToObj(Program::of).toList();
    methods += programs.stream().mapToInt(Program::methods).sum();
    List<String> expected;
    List<List<String>> results = new ArrayList<>();
    try (Batch batch = new Batch(programs.stream().map(program -> sourceOf(program, Set.of())).toList())) {
      expected = batch.run(REFERENCE);
      for (int i = 0; i < expected.size(); i++) {
        if (expected.get(i).startsWith(Batch.DIED)) refuse("the generator is at fault: on java, seed " + (first + i * STEP) + " " + expected.get(i));
      }
      for (String mode : MODES) results.add(batch.run(command(mode)));
    }
    long millisEach = (System.currentTimeMillis() - start) / programs.size();
    int failures = 0;
    for (int i = 0; i < programs.size(); i++) {
      String failedMode = null;
      for (int mode = 0; mode < MODES.size(); mode++) {
        String result = results.get(mode).get(i);
        if (result.equals(expected.get(i))) continue;
        System.out.printf("%s: expected %s, got %s%n", MODES.get(mode), expected.get(i), result);
        if (failedMode == null) failedMode = MODES.get(mode);
      }
      System.out.printf("[%s] seed %d (%d ms)%n", failedMode == null ? "       OK " : "  FAILED  ", first + i * STEP, millisEach);
      if (failedMode == null) continue;
      String name = "Seed" + (first + i * STEP);
      Program program = programs.get(i);
      Path file = save(name, sourceOf(program, Set.of()), failedMode);
      System.out.printf("wrote %s%n", file);
      if (failures++ > 0) continue;
      Set<Statement> removed = shrink(program, failedMode);
      save(name, sourceOf(program, removed), failedMode);
      int before = program.text().optionalLeft(Set.of()).size();
      int after = program.text().optionalLeft(removed).size();
      System.out.printf("shrunk from %d to %d statements: %s%n", before, after, file);
    }
    return failures;
  }

  private static Batch.Source sourceOf(Program program, Set<Statement> removed) {
    return new Batch.Source(program.text().source(removed), program.language());
  }

  private static Path save(String name, Batch.Source source, String mode) throws Exception {
    Path file = Files.createDirectories(FOLDER).resolve(name + source.language().extension);
    return Files.writeString(file, "// options: " + mode + "\n" + source.text().replace(Program.NAME, name));
  }

  /** Takes the largest untried statements, a few at a time, and returns as many as the failure can do without. */
  private static Set<Statement> shrink(Program program, String mode) throws Exception {
    Set<Statement> removed = Set.of();
    if (stillFailing(program, List.of(removed), mode).isEmpty()) {
      System.out.println("not shrunk: it does not fail alone, so run the same seeds again to see it");
      return removed;
    }
    Set<Statement> needed = new HashSet<>();
    while (true) {
      List<Statement> left = program.text().optionalLeft(removed);
      left.removeAll(needed);
      if (left.isEmpty()) return removed;
      left.sort(Comparator.comparingInt(statement -> -statement.source(Set.of()).length()));
      List<Statement> tried = left.subList(0, Math.min(left.size(), TRIED_AT_ONCE));
      // Each candidate removes one more than the last, so the one after the last to fail lacks something needed.
      List<Set<Statement>> growing = new ArrayList<>();
      for (int i = 1; i <= tried.size(); i++) growing.add(union(removed, tried.subList(0, i)));
      List<Set<Statement>> failing = stillFailing(program, growing, mode);
      int harmless = failing.isEmpty() ? 0 : growing.indexOf(failing.get(failing.size() - 1)) + 1;
      if (harmless > 0) removed = growing.get(harmless - 1);
      if (harmless < tried.size()) needed.add(tried.get(harmless));
    }
  }

  private static Set<Statement> union(Set<Statement> a, List<Statement> b) {
    Set<Statement> both = new HashSet<>(a);
    both.addAll(b);
    return both;
  }

  private static List<Set<Statement>> stillFailing(Program program, List<Set<Statement>> removals, String mode)
      throws Exception {
    List<Set<Statement>> failing = new ArrayList<>();
    if (removals.isEmpty()) return failing;
    try (Batch batch = new Batch(removals.stream().map(removed -> sourceOf(program, removed)).toList())) {
      List<String> expected = batch.run(REFERENCE);
      List<String> results = batch.run(command(mode));
      for (int i = 0; i < removals.size(); i++) if (!results.get(i).equals(expected.get(i))) failing.add(removals.get(i));
    }
    return failing;
  }
}
