// A debugger sees and changes the same things whether the frames are interpreted, optimised or inlined, and the compiler
// stays at work meanwhile.
// modes: default
import com.sun.jdi.ClassType;
import com.sun.jdi.ObjectReference;
import com.sun.jdi.event.ClassUnloadEvent;
import com.sun.jdi.event.ExceptionEvent;
import com.sun.jdi.event.MethodExitEvent;
import com.sun.jdi.event.ModificationWatchpointEvent;
import com.sun.jdi.event.StepEvent;
import com.sun.jdi.request.ClassUnloadRequest;
import com.sun.jdi.request.MethodExitRequest;
import com.sun.jdi.request.StepRequest;
import java.util.HashSet;
import java.util.Set;

public class DebuggingCompiledCode {
  static final String SOURCE = """
      public class Program {
        static class Cell { int value; }
        static final int ANSWER = 42;
        static int calls, watched;
        static volatile boolean isWarm, hasHeard;

        static void stop() {
          if (isWarm) {
            calls += 0; //stop
          }
        }
        static int inner(int n) {
          Cell cell = new Cell();
          cell.value = n;
          String unused = "kept";
          synchronized (new Cell()) {
            stop();
          }
          return cell.value; //afterStop
        }
        static long outer(int n, long wide) {
          int result = inner(n + 1); //inOuter
          return result + wide; //afterInner
        }
        static int counted(int n) {
          calls++;
          return n * 2; //counted
        }
        static int caller(int n) { return counted(n) + 1; }
        static int nested(int n) {
          if (n > 0) return nested(n - 1) + 1;
          return 0; //innermost
        }
        static int divide(int n) {
          try {
            return 10 / n; //divide
          } catch (ArithmeticException e) { //caught
            return -1; //handled
          }
        }
        static int initial() {
          int one = 1; //initialising
          return one; //initialised
        }
        static class Lazy { static int value = initial(); }
        static void write(int n) { watched = n; }
        static int loop() {
          float ratio = 1.5f;
          int sum = 0;
          for (int i = 0; i < 300_000; i++) {
            double half = i / 2.0;
            if (i == 299_999) stop();
            sum += i & 1;
          }
          return sum;
        }
        static void warmUp() {
          for (int i = 0; i < 5000; i++) {
            outer(i, i);
            caller(i);
            divide(i % 3);
            write(i);
          }
        }
        public static void main(String[] args) throws Exception {
          warmUp();
          isWarm = true; //warm
          calls = Lazy.value;
          System.out.println(outer(1, 1L << 40));
          calls = 0;
          System.out.println(caller(3) + " " + calls + " " + caller(4));
          calls = nested(3);
          System.out.println(divide(0));
          write(77);
          System.out.println(caller(5) + " " + loop());
          isWarm = false;
          System.err.println("again");
          warmUp();
          new java.net.URLClassLoader(new java.net.URL[] {new java.io.File(".").toURI().toURL()}, null).loadClass("Program$Cell").getFields();
          for (; !hasHeard; Thread.sleep(20)) System.gc();
        }
      }
      """;

  static void changeLocalsOfOlderFrames(Debuggee debuggee) throws Exception {
    debuggee.runTo("stop");
    Check.equal("\"kept\"", debuggee.local(1, "unused").toString());
    Check.equal(1, debuggee.thread.ownedMonitors().size());
    ObjectReference cell = (ObjectReference) debuggee.local(1, "cell");
    Check.equal(cell, debuggee.local(1, "cell"));
    Check.equal("2", cell.getValue(cell.referenceType().fieldByName("value")).toString());
    cell.setValue(cell.referenceType().fieldByName("value"), debuggee.vm.mirrorOf(500));
    Check.equal("1099511627776", debuggee.local(2, "wide").toString());
    debuggee.setLocal(2, "wide", debuggee.vm.mirrorOf(7L));
    debuggee.runTo("afterStop");
    debuggee.step(StepRequest.STEP_OVER, "inOuter");
    debuggee.step(StepRequest.STEP_OVER, "afterInner");
  }

  static void popAndReturnEarly(Debuggee debuggee) throws Exception {
    debuggee.runTo("counted");
    debuggee.setLocal(0, "n", debuggee.vm.mirrorOf(10));
    debuggee.thread.popFrames(debuggee.thread.frame(0));
    debuggee.runTo("counted");
    Check.equal("10", debuggee.local(0, "n").toString());
    debuggee.runTo("counted");
    debuggee.thread.forceEarlyReturn(debuggee.vm.mirrorOf(-100));
  }

  static void stepAfterEachEarlyReturn(Debuggee debuggee) throws Exception {
    debuggee.runTo("innermost");
    StepRequest steps = debuggee.requests.createStepRequest(debuggee.thread, StepRequest.STEP_MIN, StepRequest.STEP_INTO);
    steps.enable();
    Set<Long> places = new HashSet<>();
    for (int i = 0; i < 3; i++) {
      debuggee.thread.forceEarlyReturn(debuggee.vm.mirrorOf(0));
      debuggee.vm.resume();
      places.add(debuggee.await(StepEvent.class).location().codeIndex());
    }
    debuggee.requests.deleteEventRequest(steps);
    Check.equal(1, places.size());
  }

  static void hearOfExceptionsFieldsAndReturns(Debuggee debuggee) throws Exception {
    var type = debuggee.vm.classesByName("java.lang.ArithmeticException").get(0);
    var thrown = debuggee.runTo(debuggee.requests.createExceptionRequest(type, true, true), ExceptionEvent.class);
    Check.equal(Debuggee.lineOf("divide"), thrown.location().lineNumber());
    Check.equal(Debuggee.lineOf("caught"), thrown.catchLocation().lineNumber());
    debuggee.step(StepRequest.STEP_OVER, "caught");
    debuggee.step(StepRequest.STEP_OVER, "handled");
    var watch = debuggee.requests.createModificationWatchpointRequest(debuggee.program.fieldByName("watched"));
    Check.equal("77", debuggee.runTo(watch, ModificationWatchpointEvent.class).valueToBe().toString());
    for (String expected : new String[] {"write <void value>", "counted 10", "caller 11"}) {
      MethodExitRequest exits = debuggee.requests.createMethodExitRequest();
      exits.addClassFilter(debuggee.program);
      MethodExitEvent exit = debuggee.runTo(exits, MethodExitEvent.class);
      Check.equal(expected, exit.method().name() + " " + exit.returnValue());
    }
  }

  static void changeARunningLoop(Debuggee debuggee) throws Exception {
    debuggee.runTo("stop");
    Check.equal("1.5 149999.5", debuggee.local(1, "ratio") + " " + debuggee.local(1, "half"));
    debuggee.setLocal(1, "sum", debuggee.vm.mirrorOf(41));
  }

  static void hearOfUnloading(Debuggee debuggee) throws Exception {
    ClassUnloadRequest unloads = debuggee.requests.createClassUnloadRequest();
    unloads.addClassFilter("Program$Cell");
    Check.equal("Program$Cell", debuggee.runTo(unloads, ClassUnloadEvent.class).className());
    ((ClassType) debuggee.program).setValue(debuggee.program.fieldByName("hasHeard"), debuggee.vm.mirrorOf(true));
  }

  static String debug(String option) throws Exception {
    try (Debuggee debuggee = new Debuggee(option)) {
      Check.equal("42", debuggee.program.getValue(debuggee.program.fieldByName("ANSWER")).toString());
      debuggee.runTo("warm");
      debuggee.runTo("initialising");
      debuggee.step(StepRequest.STEP_OVER, "initialised");
      changeLocalsOfOlderFrames(debuggee);
      popAndReturnEarly(debuggee);
      stepAfterEachEarlyReturn(debuggee);
      hearOfExceptionsFieldsAndReturns(debuggee);
      changeARunningLoop(debuggee);
      hearOfUnloading(debuggee);
      return debuggee.finish().prints("507\n21 2 -99\n-1\n11 42\n").err();
    }
  }

  public static void main(String[] args) throws Exception {
    Debuggee.compile(SOURCE);
    debug("-Xint");
    String log = debug("-Xjit:count=20,sync,verify,verbose");
    Check.contains(log.substring(0, log.indexOf("again\n")), "Program.outer");
    // The method that had a breakpoint is inlined again.
    Check.contains(log.substring(log.indexOf("again\n")), "optimised Program.caller(I)I (7+12 bytecodes");
  }
}
