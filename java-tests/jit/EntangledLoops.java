// options: -Xjit:count=10,sync,verify
// modes: default
import java.util.Random;
import org.objectweb.asm.Label;
import org.objectweb.asm.Opcodes;

/** Random jumps between blocks give loops with several entries. Each block counts its visits in a local of its own. */
public class EntangledLoops implements Opcodes {
  static final int STEPS = 20_000;
  static final int FIRST_COUNTER = 2;

  /** `targets[block]` is where to go if a random number is negative, and if it is not. */
  static int simulate(int[][] targets) {
    int[] visits = new int[targets.length];
    for (int block = 0, random = 1, left = STEPS; left > 0; left--) {
      visits[block]++;
      random = random * 1103515245 + 12345;
      block = targets[block][random < 0 ? 0 : 1];
    }
    int hash = 0;
    for (int count : visits) hash = hash * 31 + count;
    return hash;
  }

  static int run(int[][] targets) throws Throwable {
    return Forge.run(V1_5, 2, FIRST_COUNTER + targets.length, code -> {
      Label[] blocks = new Label[targets.length];
      Label end = new Label();
      for (int local = 0; local < FIRST_COUNTER + targets.length; local++) {
        code.visitLdcInsn(local == 0 ? 1 : local == 1 ? STEPS : 0);
        code.visitVarInsn(ISTORE, local);
      }
      java.util.Arrays.setAll(blocks, block -> new Label());
      for (int block = 0; block < targets.length; block++) {
        code.visitLabel(blocks[block]);
        code.visitIincInsn(FIRST_COUNTER + block, 1);
        code.visitIincInsn(1, -1);
        code.visitVarInsn(ILOAD, 1);
        code.visitJumpInsn(IFLE, end);
        code.visitVarInsn(ILOAD, 0);
        code.visitLdcInsn(1103515245);
        code.visitInsn(IMUL);
        code.visitLdcInsn(12345);
        Forge.emit(code, IADD, DUP);
        code.visitVarInsn(ISTORE, 0);
        code.visitJumpInsn(IFLT, blocks[targets[block][0]]);
        code.visitJumpInsn(GOTO, blocks[targets[block][1]]);
      }
      code.visitLabel(end);
      code.visitInsn(ICONST_0);
      for (int block = 0; block < targets.length; block++) {
        code.visitLdcInsn(31);
        code.visitInsn(IMUL);
        code.visitVarInsn(ILOAD, FIRST_COUNTER + block);
        code.visitInsn(IADD);
      }
      code.visitInsn(IRETURN);
    });
  }

  /** Compiled while the inner loop runs, which the outer one enters at two places. Only one way in counts. */
  static int countOneWayIn() throws Throwable {
    Forge forge = new Forge().add(V1_5, "T", "java/lang/Object", w -> Forge.method(w, ACC_PUBLIC | ACC_STATIC, "count", "(II)I", 2, 2, code -> {
      Label outer = new Label(), inner = new Label(), side = new Label(), counted = new Label(), end = new Label();
      java.util.function.BiConsumer<Integer, Label> jumpIfClear = (mask, target) -> {
        code.visitVarInsn(ILOAD, 0);
        code.visitLdcInsn(mask);
        code.visitInsn(IAND);
        code.visitJumpInsn(IFEQ, target);
      };
      code.visitLabel(outer);
      jumpIfClear.accept(1024, counted);
      code.visitJumpInsn(GOTO, side);
      code.visitLabel(inner);
      code.visitIincInsn(0, -1);
      jumpIfClear.accept(-1, end);
      jumpIfClear.accept(1023, outer);
      code.visitLabel(side);
      code.visitJumpInsn(GOTO, inner);
      code.visitLabel(counted);
      code.visitIincInsn(1, 1);
      code.visitJumpInsn(GOTO, inner);
      code.visitLabel(end);
      code.visitVarInsn(ILOAD, 1);
      code.visitInsn(IRETURN);
    }));
    return (int) forge.loadClass("T").getMethod("count", int.class, int.class).invoke(null, 1_000_000, 0);
  }

  public static void main(String[] args) throws Throwable {
    Check.equal(489, countOneWayIn());
    Random random = new Random(1);
    for (int round = 0; round < 200; round++) {
      int[][] targets = new int[3 + random.nextInt(5)][];
      for (int block = 0; block < targets.length; block++) {
        int next = (block + 1) % targets.length;
        targets[block] = new int[] {random.nextInt(3) == 0 ? next : random.nextInt(targets.length), next};
      }
      Check.equal(simulate(targets), run(targets));
    }
  }
}
