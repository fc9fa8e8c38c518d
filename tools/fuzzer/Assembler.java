import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.HashMap;
import java.util.Locale;
import java.util.Map;
import jdk.internal.org.objectweb.asm.ClassWriter;
import jdk.internal.org.objectweb.asm.Label;
import jdk.internal.org.objectweb.asm.MethodVisitor;
import jdk.internal.org.objectweb.asm.Opcodes;

/**
 * Makes a class file of Java 5, which needs no stack maps and may have subroutines. The text is a list of instructions,
 * with commas or line ends between them. Beside the JVM's own there are `class NAME SUPERCLASS`, `method NAME DESCRIPTOR`,
 * `try START END HANDLER TYPE` (`any` for all) and `LABEL:`. A member is `CLASS NAME DESCRIPTOR`, and a table switch
 * counts from 0 and ends with its default.
 */
final class Assembler implements Opcodes {
  private final ClassWriter writer = new ClassWriter(ClassWriter.COMPUTE_MAXS);
  private final Map<String, Label> labels = new HashMap<>();
  private MethodVisitor code;

  /** The arguments are the folder for the classes, and then the files. */
  public static void main(String[] args) throws IOException {
    for (String file : Arrays.asList(args).subList(1, args.length)) {
      String name = Path.of(file).getFileName().toString().replace(".asm", ".class");
      Files.write(Path.of(args[0], name), assemble(Files.readString(Path.of(file))));
    }
  }

  static byte[] assemble(String text) {
    Assembler assembler = new Assembler();
    text.lines()
        .filter(line -> !line.startsWith("//"))
        .flatMap(line -> Arrays.stream(line.split(",")))
        .filter(instruction -> !instruction.isBlank())
        .forEach(instruction -> assembler.add(instruction.strip().split(" ")));
    assembler.endMethod();
    return assembler.writer.toByteArray();
  }

  private Label label(String name) {
    return labels.computeIfAbsent(name, unused -> new Label());
  }

  private void endMethod() {
    if (code != null) code.visitMaxs(0, 0);
    labels.clear();
  }

  private void add(String[] words) {
    switch (words[0]) {
      case "class" -> writer.visit(V1_5, ACC_PUBLIC | ACC_SUPER, words[1], null, words[2], null);
      case "method" -> {
        endMethod();
        code = writer.visitMethod(ACC_PUBLIC, words[1], words[2], null, null);
      }
      case "try" -> code.visitTryCatchBlock(label(words[1]), label(words[2]), label(words[3]), words[4].equals("any") ? null : words[4]);
      case "ldc" -> code.visitLdcInsn(Integer.valueOf(words[1]));
      case "iinc" -> code.visitIincInsn(Integer.parseInt(words[1]), Integer.parseInt(words[2]));
      case "tableswitch" -> {
        Label[] cases = Arrays.stream(words, 1, words.length - 1).map(this::label).toArray(Label[]::new);
        code.visitTableSwitchInsn(0, cases.length - 1, label(words[words.length - 1]), cases);
      }
      default -> {
        if (words[0].endsWith(":")) code.visitLabel(label(words[0].replace(":", "")));
        else add(opcodeOf(words[0]), words);
      }
    }
  }

  private static int opcodeOf(String mnemonic) {
    try {
      return Opcodes.class.getField(mnemonic.toUpperCase(Locale.ROOT)).getInt(null);
    } catch (ReflectiveOperationException e) {
      throw new IllegalArgumentException("no instruction is named " + mnemonic);
    }
  }

  private void add(int opcode, String[] words) {
    if (words.length == 1) code.visitInsn(opcode);
    else if (opcode >= GETSTATIC && opcode <= PUTFIELD) code.visitFieldInsn(opcode, words[1], words[2], words[3]);
    else if (words.length == 4) code.visitMethodInsn(opcode, words[1], words[2], words[3], opcode == INVOKEINTERFACE);
    else if ((opcode >= IFEQ && opcode <= JSR) || opcode >= IFNULL) code.visitJumpInsn(opcode, label(words[1]));
    else if (opcode <= ASTORE || opcode == RET) code.visitVarInsn(opcode, Integer.parseInt(words[1]));
    else code.visitTypeInsn(opcode, words[1]);
  }
}
