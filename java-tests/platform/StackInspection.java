// options: -Djava.security.manager=allow
import java.lang.StackWalker.StackFrame;
import java.security.AccessControlContext;
import java.security.AccessController;
import java.security.Permission;
import java.security.Policy;
import java.security.PrivilegedAction;
import java.security.ProtectionDomain;
import java.util.List;
import java.util.function.Supplier;

/** StackWalker and the security manager, often enough for the frames to be compiled. */
@SuppressWarnings("removal")
public class StackInspection {
  static final StackWalker WALKER = StackWalker.getInstance(StackWalker.Option.RETAIN_CLASS_REFERENCE);

  public static class Callee {
    public static Class<?> caller() {
      return WALKER.getCallerClass();
    }
  }

  static <T> T below(int frames, Supplier<T> bottom) {
    return frames == 0 ? bottom.get() : below(frames - 1, bottom);
  }

  static void walks() throws Exception {
    Check.equal(StackInspection.class, Callee.class.getMethod("caller").invoke(null));
    List<String> names = below(100, () -> WALKER.walk(frames -> frames.map(StackFrame::getMethodName).toList()));
    Check.equal("StackInspection.java", WALKER.walk(frames -> frames.findFirst()).orElseThrow().getFileName());
    Check.equal(104, names.size());
    Check.equal(List.of("below", "walks", "main"), names.subList(101, 104));
    // A deep walk reads the rest of the stack late, here from inside another walk.
    long depth = below(100, () -> WALKER.walk(frames -> frames.count()));
    Check.equal(depth, below(100, () -> WALKER.walk(outer -> WALKER.walk(inner -> outer.count()))));
  }

  static void privileges(AccessControlContext restricted) {
    PrivilegedAction<String> read = () -> System.getProperty("user.home");
    Check.equal(read.run(), AccessController.doPrivileged(read));
    Check.thrown(SecurityException.class, () -> AccessController.doPrivileged(read, restricted));
    PrivilegedAction<String> vouch = () -> AccessController.doPrivileged(read);
    Check.equal(read.run(), AccessController.doPrivileged(vouch, restricted));
  }

  public static void main(String[] args) throws Exception {
    ProtectionDomain powerless = new ProtectionDomain(null, null);
    AccessControlContext restricted = new AccessControlContext(new ProtectionDomain[] {powerless});
    Policy.setPolicy(new Policy() {
      @Override
      public boolean implies(ProtectionDomain domain, Permission permission) {
        return domain != powerless;
      }
    });
    System.setSecurityManager(new SecurityManager());
    for (int i = 0; i < 300; i++) {
      walks();
      privileges(restricted);
    }
  }
}
