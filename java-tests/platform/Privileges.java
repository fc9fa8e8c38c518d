// options: -Djava.security.manager=allow
// until: 21
import java.security.AccessControlContext;
import java.security.AccessController;
import java.security.Permission;
import java.security.Policy;
import java.security.PrivilegedAction;
import java.security.ProtectionDomain;

/** The security manager inspects the stack, often enough for the frames to be compiled. */
@SuppressWarnings("removal")
public class Privileges {
  static final ProtectionDomain POWERLESS = new ProtectionDomain(null, null);

  static void privileges(AccessControlContext restricted) {
    PrivilegedAction<String> read = () -> System.getProperty("user.home");
    Check.equal(read.run(), AccessController.doPrivileged(read));
    Check.thrown(SecurityException.class, () -> AccessController.doPrivileged(read, restricted));
    // Escape analysis must not hide a new context from the walk of the stack.
    Check.thrown(SecurityException.class, () -> AccessController.doPrivileged(read,
        new AccessControlContext(new ProtectionDomain[] {POWERLESS})));
    PrivilegedAction<String> vouch = () -> AccessController.doPrivileged(read);
    Check.equal(read.run(), AccessController.doPrivileged(vouch, restricted));
  }

  public static void main(String[] args) throws Exception {
    AccessControlContext restricted = new AccessControlContext(new ProtectionDomain[] {POWERLESS});
    Policy.setPolicy(new Policy() {
      @Override
      public boolean implies(ProtectionDomain domain, Permission permission) {
        return domain != POWERLESS;
      }
    });
    System.setSecurityManager(new SecurityManager());
    for (int i = 0; i < 300; i++) {
      StackInspection.walks();
      privileges(restricted);
    }
  }
}
