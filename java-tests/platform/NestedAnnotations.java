import java.lang.annotation.Retention;
import java.lang.annotation.RetentionPolicy;
import java.lang.invoke.MethodHandles;
import java.util.ArrayDeque;
import java.util.Deque;
import org.objectweb.asm.AnnotationVisitor;
import org.objectweb.asm.ClassWriter;
import org.objectweb.asm.Opcodes;

/** Annotations nested far deeper than any stack end in a Java error, and only when they are read. */
public class NestedAnnotations {
  @Retention(RetentionPolicy.RUNTIME)
  @interface Box {}

  public static void main(String[] args) throws Exception {
    ClassWriter writer = new ClassWriter(0);
    writer.visit(Opcodes.V11, 0, "DeeplyAnnotated", null, "java/lang/Object", null);
    Deque<AnnotationVisitor> open = new ArrayDeque<>();
    open.push(writer.visitAnnotation(Box.class.descriptorString(), true));
    for (int i = 0; i < 200_000; i++) open.push(open.peek().visitAnnotation("inner", Box.class.descriptorString()));
    open.forEach(AnnotationVisitor::visitEnd);
    Class<?> type = MethodHandles.lookup().defineClass(writer.toByteArray());
    Check.thrown(StackOverflowError.class, type::getAnnotations);
  }
}
