import static org.objectweb.asm.Opcodes.*;

import java.lang.module.Configuration;
import java.lang.module.ModuleDescriptor;
import java.lang.module.ModuleFinder;
import java.lang.module.ModuleReader;
import java.lang.module.ModuleReference;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import org.objectweb.asm.ClassWriter;
import org.objectweb.asm.MethodVisitor;
import org.objectweb.asm.Type;

/** Readability and exports in a layer, as resolution sees them. Module `a` has package a, and `b` has b. */
public class ModuleAccess {
  /** Makes any class a.X or b.X on demand, with an initialiser that names b.Target. */
  static class Generator extends ClassLoader {
    @Override
    protected Class<?> findClass(String name) {
      ClassWriter writer = new ClassWriter(ClassWriter.COMPUTE_MAXS);
      writer.visit(V11, ACC_PUBLIC, name.replace('.', '/'), null, "java/lang/Object", null);
      MethodVisitor code = writer.visitMethod(ACC_STATIC, "<clinit>", "()V", null, null);
      code.visitLdcInsn(Type.getObjectType("b/Target"));
      code.visitInsn(RETURN);
      code.visitMaxs(0, 0);
      byte[] bytes = writer.toByteArray();
      return defineClass(name, bytes, 0, bytes.length);
    }
  }

  static ModuleReference reference(String name) {
    return new ModuleReference(ModuleDescriptor.newModule(name).packages(Set.of(name)).build(), null) {
      @Override
      public ModuleReader open() {
        throw new UnsupportedOperationException();
      }
    };
  }

  static ModuleLayer.Controller defineLayer(ClassLoader loader) {
    ModuleFinder finder = new ModuleFinder() {
      final Set<ModuleReference> all = Set.of(reference("a"), reference("b"));

      public Optional<ModuleReference> find(String name) {
        return all.stream().filter(module -> module.descriptor().name().equals(name)).findAny();
      }

      public Set<ModuleReference> findAll() {
        return all;
      }
    };
    Configuration modules = ModuleLayer.boot().configuration().resolve(finder, ModuleFinder.of(), Set.of("a", "b"));
    return ModuleLayer.defineModules(modules, List.of(ModuleLayer.boot()), name -> loader);
  }

  static void refused(String user, ClassLoader loader, String cause) {
    Check.contains(Check.thrown(IllegalAccessError.class, () -> Class.forName(user, true, loader)).getMessage(), cause);
  }

  public static void main(String[] args) throws Exception {
    for (int round = 0; round < 3; round++) {
      Generator loader = new Generator();
      ModuleLayer.Controller controller = defineLayer(loader);
      Module a = controller.layer().findModule("a").orElseThrow();
      Module b = controller.layer().findModule("b").orElseThrow();
      refused("a.First", loader, "module a does not read module b");
      controller.addReads(a, b);
      refused("a.Second", loader, "module b does not export b to module a");
      controller.addExports(b, "b", a);
      Check.equal(a, Class.forName("a.Third", true, loader).getModule());
      refused("Unnamed", loader, "module b does not export b to unnamed module");
      controller.addExports(b, "b", loader.getUnnamedModule());
      Class.forName("UnnamedAgain", true, loader);
      Check.thrown(LayerInstantiationException.class, () -> defineLayer(loader));
      System.gc();
    }
    java.lang.reflect.Proxy.newProxyInstance(null, new Class<?>[] {Runnable.class}, (proxy, method, values) -> null);
    Check.that(!java.util.Arrays.asList(Package.getPackages()).contains(null), "every package is defined");
    Check.equal("java.base", int[].class.getModule().getName());
    Check.equal("java.lang", String.class.getPackage().getName());
  }
}
