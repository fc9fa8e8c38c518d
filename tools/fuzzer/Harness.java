import java.io.IOException;
import java.io.InputStream;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;

/** What every generated program inherits: its rounds and its checksum. `main` runs the classes that it is given. */
public abstract class Harness {
  private static final int ROUNDS = 480;
  /** Until this round inputs are tame, so that the compiler speculates on what later turns out false. */
  private static final int TAME_ROUNDS = 200;

  private static final int ROUNDS_PER_SET_OF_INPUTS = 10;
  private static final int PROGRAMS_PER_COLLECTION = 4;
  private static final long[] CORNERS = {
    0, 1, -1, 127, -128, 65535, Integer.MAX_VALUE, Integer.MIN_VALUE, 1L << 32, Long.MAX_VALUE, Long.MIN_VALUE
  };

  /** Zero while inputs are tame; then 0 to 7. */
  public int late;

  private long checksum;
  private long random = 1;

  public abstract void round(int x, long y);

  public abstract void makeInputs();

  /** Adds to the checksum what the rounds have done to the inputs. */
  public abstract void mixInputs();

  /** Runs once, after the rounds. */
  public void finish() throws Throwable {}

  public final void mix(long value) {
    checksum = (checksum ^ value ^ checksum >>> 29) * 0x9E3779B97F4A7C15L;
  }

  public final void mix(double value) {
    mix(Double.doubleToLongBits(value));
  }

  public final void caught(Throwable exception) {
    if (exception instanceof VirtualMachineError error) throw error;
    mix(exception.getClass().getName().length());
  }

  public final int next() {
    random = random * 6364136223846793005L + 1442695040888963407L;
    return (int) (random >> 32);
  }

  private long input() {
    return late > 1 && next() < 0 ? CORNERS[(next() >>> 1) % CORNERS.length] : next() >> (next() & 31);
  }

  private long run() {
    for (int i = 0; i < ROUNDS; i++) {
      if (i % ROUNDS_PER_SET_OF_INPUTS == 0) {
        late = i < TAME_ROUNDS ? 0 : i / ROUNDS_PER_SET_OF_INPUTS % 8;
        makeInputs();
      }
      try {
        round((int) input(), input());
      } catch (RuntimeException e) {
        caught(e);
      }
      if ((i + 1) % ROUNDS_PER_SET_OF_INPUTS == 0) mixInputs();
    }
    try {
      finish();
    } catch (Throwable e) {
      caught(e);
    }
    return checksum;
  }

  /** Gives a program its own copy of its classes and of the Zoo, all of which are unloaded after it has run. */
  private static final class ProgramLoader extends ClassLoader {
    private final String program;

    ProgramLoader(String program) {
      this.program = program;
    }

    @Override
    protected Class<?> loadClass(String name, boolean resolve) throws ClassNotFoundException {
      if (!name.startsWith(program) && !name.startsWith("Zoo")) return super.loadClass(name, resolve);
      Class<?> loaded = findLoadedClass(name);
      if (loaded != null) return loaded;
      try (InputStream file = getSystemResourceAsStream(name + ".class")) {
        if (file == null) throw new ClassNotFoundException(name);
        byte[] bytes = file.readAllBytes();
        return defineClass(name, bytes, 0, bytes.length);
      } catch (IOException e) {
        throw new ClassNotFoundException(name, e);
      }
    }
  }

  /** With the property `threads`, programs run side by side, so that each meets the safepoints of the others. */
  public static void main(String[] names) throws Exception {
    ExecutorService pool = Executors.newFixedThreadPool(Integer.getInteger("threads", 1));
    List<Future<Long>> checksums = new ArrayList<>();
    for (String name : names) {
      boolean collects = checksums.size() % PROGRAMS_PER_COLLECTION == PROGRAMS_PER_COLLECTION - 1;
      checksums.add(pool.submit(() -> {
        if (collects) System.gc();
        return ((Harness) new ProgramLoader(name).loadClass(name).getConstructor().newInstance()).run();
      }));
    }
    pool.shutdown();
    for (Future<Long> checksum : checksums) System.out.println(Long.toHexString(checksum.get()));
  }
}
