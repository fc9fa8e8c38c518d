// modes: default
// other-jdks: slow
/** The compiler's diagnostic options, and a code cache that fills up. */
public class CompilerOptions {
  static String errorsWith(String options, String main) throws Exception {
    Launch launch = Launch.vm("-Xjit:" + options, "-cp", Launch.CLASSES, main);
    Check.that(launch.status() == 0, options + ": " + launch.err());
    return launch.err();
  }

  public static void main(String[] args) throws Exception {
    String log = errorsWith("sync,verbose,trace-osr,stats,dump=Deoptimization.fill", "Deoptimization");
    Check.contains(log, "optimised Deoptimization.everyType");
    Check.contains(log, "OSR at bci");
    Check.contains(log, "rebuilt as object");
    Check.contains(log, "after escape");
    Check.contains(log, "chunks queried");
    Check.contains(errorsWith("sync,count=1,verbose,code-cache=64", "Deoptimization"), "the code cache is full");
    Check.that(!errorsWith("sync,tier=1,verbose", "Deoptimization").contains("optimised"), "tier=1 stays quick");
    for (String main : new String[] {"Deoptimization", "CompiledLoops"}) {
      Check.equal("", errorsWith("sync,count=10,verify,stress-deopt,positions", main));
    }
    Check.contains(Launch.vm("-Xjit:count=many", "Deoptimization").err(), "count needs a whole number");
  }
}
