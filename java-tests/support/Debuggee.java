import com.sun.jdi.Bootstrap;
import com.sun.jdi.ReferenceType;
import com.sun.jdi.StackFrame;
import com.sun.jdi.ThreadReference;
import com.sun.jdi.Value;
import com.sun.jdi.VirtualMachine;
import com.sun.jdi.event.BreakpointEvent;
import com.sun.jdi.event.ClassPrepareEvent;
import com.sun.jdi.event.Event;
import com.sun.jdi.event.EventSet;
import com.sun.jdi.event.LocatableEvent;
import com.sun.jdi.event.StepEvent;
import com.sun.jdi.event.VMDeathEvent;
import com.sun.jdi.event.VMStartEvent;
import com.sun.jdi.request.ClassPrepareRequest;
import com.sun.jdi.request.EventRequest;
import com.sun.jdi.request.EventRequestManager;
import com.sun.jdi.request.StepRequest;
import java.io.BufferedReader;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.spi.ToolProvider;

/** A VM under a debugger. It runs the class {@code Program}, in whose source a line may end with {@code //label}. */
public final class Debuggee implements AutoCloseable {
  private static final Path SOURCE = Path.of("Program.java");
  private static final Path ERRORS = Path.of("debuggee.err");

  public final VirtualMachine vm;
  public final EventRequestManager requests;
  public final ReferenceType program;
  /** The thread of the last event. */
  public ThreadReference thread;

  private final Process process;
  private final BufferedReader output;

  public static void compile(String source) throws Exception {
    Files.writeString(SOURCE, source);
    Check.equal(0, ToolProvider.findFirst("javac").get().run(System.out, System.err, "-g", SOURCE.toString()));
  }

  public Debuggee(String... options) throws Exception {
    List<String> arguments = new ArrayList<>(List.of(options));
    arguments.addAll(List.of("-agentlib:jdwp=transport=dt_socket,server=y,address=127.0.0.1:0", "-cp", ".", "Program"));
    process = Launch.builder(arguments.toArray(String[]::new)).redirectError(ERRORS.toFile()).start();
    output = process.inputReader();
    var connector = Bootstrap.virtualMachineManager().attachingConnectors().stream()
        .filter(each -> each.name().endsWith("SocketAttach")).findAny().get();
    var settings = connector.defaultArguments();
    settings.get("hostname").setValue("127.0.0.1");
    settings.get("port").setValue(output.readLine().replaceAll(".*: ", ""));
    vm = connector.attach(settings);
    requests = vm.eventRequestManager();
    await(VMStartEvent.class);
    ClassPrepareRequest prepared = requests.createClassPrepareRequest();
    prepared.addClassFilter("Program");
    program = runTo(prepared, ClassPrepareEvent.class).referenceType();
  }

  public <E extends Event> E await(Class<E> kind) throws InterruptedException {
    while (true) {
      EventSet events = vm.eventQueue().remove();
      for (Event event : events) {
        if (event instanceof LocatableEvent located) thread = located.thread();
        if (kind.isInstance(event)) return kind.cast(event);
      }
      events.resume();
    }
  }

  /** Runs until the request has given one event. */
  public <E extends Event> E runTo(EventRequest request, Class<E> kind) throws InterruptedException {
    request.enable();
    vm.resume();
    E event = await(kind);
    requests.deleteEventRequest(request);
    return event;
  }

  public static int lineOf(String label) throws Exception {
    List<String> lines = Files.readAllLines(SOURCE);
    return 1 + lines.indexOf(lines.stream().filter(line -> line.endsWith("//" + label)).findAny().get());
  }

  public EventRequest breakpoint(String label) throws Exception {
    return requests.createBreakpointRequest(program.locationsOfLine(lineOf(label)).get(0));
  }

  public void runTo(String label) throws Exception {
    runTo(breakpoint(label), BreakpointEvent.class);
  }

  /** Takes one step of a {@link StepRequest}'s depth, which must end at the label. */
  public void step(int depth, String label) throws Exception {
    StepEvent step = runTo(requests.createStepRequest(thread, StepRequest.STEP_LINE, depth), StepEvent.class);
    Check.equal(lineOf(label), step.location().lineNumber());
  }

  public Value local(int depth, String name) throws Exception {
    StackFrame frame = thread.frame(depth);
    return frame.getValue(frame.visibleVariableByName(name));
  }

  public void setLocal(int depth, String name, Value value) throws Exception {
    StackFrame frame = thread.frame(depth);
    frame.setValue(frame.visibleVariableByName(name), value);
  }

  /** Lets the program end. */
  public Launch finish() throws Exception {
    vm.resume();
    await(VMDeathEvent.class);
    String out = output.lines().reduce("", (text, line) -> text + line + "\n");
    return new Launch(process.waitFor(), out, Files.readString(ERRORS));
  }

  @Override
  public void close() {
    process.destroyForcibly();
  }
}
