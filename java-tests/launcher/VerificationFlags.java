// modes: default
import java.nio.file.Files;
import java.nio.file.Path;
import org.objectweb.asm.Opcodes;

/** Asking for the boot loader's classes to be verified has all classes verified, whatever the other flag says. */
public class VerificationFlags implements Opcodes {
  public static void main(String[] args) throws Exception {
    Files.write(Path.of("Unsound.class"), new Forge().add(V17, "Unsound", "java/lang/Object", writer -> {
      Forge.method(writer, ACC_STATIC, "unused", "()I", 1, 0, code -> Forge.emit(code, FCONST_0, IRETURN));
      Forge.method(writer, ACC_PUBLIC | ACC_STATIC, "main", "([Ljava/lang/String;)V", 0, 1, code -> code.visitInsn(RETURN));
    }).files.get("Unsound"));
    String local = "-XX:+BytecodeVerificationLocal";
    String notRemote = "-XX:-BytecodeVerificationRemote";
    Launch.vm(notRemote, "-cp", ".", "Unsound").prints("");
    Launch.vm(local, notRemote, "-cp", ".", "Unsound").fails(1, "VerifyError");
    Launch.vm(notRemote, local, "-cp", ".", "Unsound").fails(1, "VerifyError");
  }
}
