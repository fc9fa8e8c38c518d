// Takes the VM from the command line to a booted JDK. program.cpp then runs the program.
#define GC_CREATES_HEAP  // see gc/alignment.h
#include "vm/launcher/launcher.h"

#include "gc/heap.h"
#include "gc/log/verbose_log.h"
#include "gc/policies/create_heap.h"
#include "gc/policies/default_sizes.h"
#include "hooks/hooks.h"
#include "hooks/process_events.h"
#include "options/help.h"
#include "options/parsing.h"
#include "port/file.h"
#include "port/limits.h"
#include "port/signals.h"
#include "port/system.h"
#include "port/time.h"
#include "vm/agent/agents.h"
#include "vm/attach/listener.h"
#include "vm/classes/zip_archive.h"
#include "vm/collector/collector_client.h"
#include "vm/dump/dump_agents.h"
#include "vm/dump/native_diagnostics.h"
#include "vm/flags/fixed_flags.h"
#include "vm/flags/flags.h"
#include "vm/interpreter/interpreter.h"
#include "vm/jdk/boot/boot.h"
#include "vm/jdk/counters/counters.h"
#include "vm/jdk/threads/signals.h"
#include "vm/jni/checker.h"
#include "vm/jni/native_call.h"
#include "vm/jvmti/agent_libraries.h"
#include "vm/jvmti/life_cycle.h"
#include "vm/known/tables/releases.h"
#include "vm/launcher/java_home.h"
#include "vm/launcher/jdk_tools.h"
#include "vm/launcher/process_options.h"
#include "vm/launcher/program.h"
#include "vm/launcher/sharing.h"
#include "vm/linking/initialization.h"
#include "vm/logging/logging.h"
#include "vm/logging/vm_output.h"
#include "vm/model/thread_list.h"
#include "vm/model/vm.h"
#include "vm/profiler/profiler.h"
#include "vm/recorder/recorder.h"
#include "vm/runtime/exceptions.h"
#include "vm/runtime/execution_events.h"
#include "vm/snapshot/resumption.h"
#include "vm/snapshot/snapshot.h"
#include "vm/support/release_file.h"
#include "vm/trace/listener_report.h"
#include "vm/trace/tracer.h"

namespace vm {
namespace launcher {
namespace {

constexpr size_t kMaxManualPageBytes = size_t{1} << 20;
// JMH gives its commands for the compiler only to a VM with "OpenJDK" in its name.
constexpr const char* kVmName = "Vitrine 64-Bit VM for OpenJDK";

struct Launch {
  Options options;
  options::Values values;
  CompilerFactory makeCompiler;
  bool isRestored = false;
};

[[noreturn]] void fail(std::string_view problem) {
  port::writeError(fmt::format("error: {}\n", problem));
  haltVm(1);
}

[[noreturn]] void report(const Options& options, const std::string& text, int status = 0) {
  options.reportsToOutput ? port::writeOutput(text) : port::writeError(text);
  port::exitProcess(status);
}

std::string refreshedManual(const std::string& path) {
  if (Problem problem = options::checkDeclarations(options::registry())) fail(problem.text());
  const OrProblem<std::string> page = port::readFile(path, kMaxManualPageBytes);
  if (page.failed()) fail(fmt::format("-Xmanual: cannot read '{}': {}", path, page.problem().text()));
  const options::NamedTable others[] = {{"refused-flags", flags::refusedFlagsTable()},
                                        {"log-tags", logging::sourcesTable()}};
  const OrProblem<std::string> refreshed = options::refreshManual(*page, others);
  if (refreshed.failed()) fail(fmt::format("{}: {}", path, refreshed.problem().text()));
  return *refreshed;
}

void checkJar(const std::string& path) {
  const OrProblem<port::MappedFile> file = port::MappedFile::open(path);
  if (file.failed()) fail(fmt::format("Unable to access jarfile {}: {}", path, file.problem().text()));
  if (!ZipArchive::hasEndRecord(file->bytes()))
    fail(fmt::format("Invalid or corrupt jarfile {}: it has no zip directory", path));
}

// In the form that Runtime.Version parses: the release of Java, and then the VM's own version.
std::string vmVersion() { return fmt::format("{}+0-vitrine-{}", runningRelease.number, VM_VERSION); }

// The VM's default system properties. They precede the user's in the list, so -D overrides any that is not reserved.
std::vector<Property> vmProperties(const Options& options, bool compiles) {
  const std::string& home = options.bootPaths.javaHome;
  const char* libraryPath = port::environmentVariable("LD_LIBRARY_PATH");
  std::vector<Property> properties = {
      {"java.home", options.javaHome},
      {"java.class.path", options.classPath.value_or("")},
      {"java.library.path", (libraryPath == nullptr ? "" : std::string(libraryPath) + ":") +
                                "/usr/java/packages/lib:/usr/lib/x86_64-linux-gnu/jni:/lib/x86_64-linux-gnu:"
                                "/usr/lib/x86_64-linux-gnu:/usr/lib/jni:/lib:/usr/lib"},
      {"sun.boot.library.path", home + "/lib"},
      {"sun.java.command", options.process.command},
      {"sun.java.launcher", "SUN_STANDARD"},
      {"java.vm.name", kVmName},
      {"java.vm.vendor", "Vitrine"},
      {"java.vm.version", vmVersion()},
      {"java.vm.info", compiles ? "mixed mode" : "interpreted mode"},
      {"java.vm.specification.name", "Java Virtual Machine Specification"},
      {"java.vm.specification.vendor", "Oracle Corporation"},
      {"java.vm.specification.version", std::to_string(runningRelease.number)},
      {"jdk.debug", "release"},
  };
  if (options.isJdkTool) properties.push_back({"application.home", options.javaHome});
  if (compiles) properties.push_back({"sun.management.compiler", "Vitrine JIT"});
  if (!options.bootPaths.appended.empty())
    properties.push_back({"jdk.boot.class.path.append", joinWith(':', options.bootPaths.appended)});
  return properties;
}

void describeProcess(Options& options, bool compiles) {
  Words command = options.programArguments;
  command.insert(command.begin(), options.target);
  if (options.mode == LaunchMode::Source) command.insert(command.begin(), runningRelease.sourceLauncher);
  options.process.command = joinWith(' ', command);
  std::vector<Property> defaults = vmProperties(options, compiles);
  process = options.process;
  process.properties.insert(process.properties.begin(), defaults.begin(), defaults.end());
  process.isProcessorCountFixed = process.processors != 0;
  process.processors = process.currentProcessors();
  process.startMillis = port::wallClockMillis();
  process.startNanos = port::monotonicNanos();
}

void openJdk(const Options& options) {
  const BootPaths& paths = options.bootPaths;
  // The JDK shares the VM's mapping of lib/modules only if the VM has opened that file by its path under java.home.
  BootPaths underJavaHome = paths;
  underJavaHome.javaHome = options.javaHome;
  openBootClassPath(underJavaHome);
  const OrProblem<port::LibraryHandle> library = port::openLibrary((paths.javaHome + "/lib/libjava.so").c_str());
  if (library.failed()) fail(fmt::format("cannot use the JDK in {}: {}", paths.javaHome, library.problem().text()));
  process.jdkHome = paths.javaHome;
  process.javaLibrary = *library;
}

void printFlags(const Options& options) {
  if (options.printsGivenFlags) {
    for (const std::string& argument : options.process.vmArguments) {
      if (argument.starts_with("-XX:")) logging::printVmOutput(fmt::format("VM option '{}'\n", argument.substr(4)));
    }
  }
  if (options.printsChangedFlags) logging::printVmOutput(flags::formatChanged());
  if (options.printsFinalFlags) logging::printVmOutput(flags::formatTable());
}

[[noreturn]] void failToBoot(Thread& thread) {
  if (!thread.hasException()) haltVm(1);
  fail("the class library failed to start: " + describeThrowable(thread.takeException()));
}

[[noreturn]] void makeSnapshot(Thread& thread, const Options& options) {
  const std::string& javaHome = options.bootPaths.javaHome;
  if (prepareJdkForSnapshot(thread, javaHome).failed()) failToBoot(thread);
  if (Problem problem = saveSnapshot(thread, javaHome, options.actionArgument)) fail(problem.text());
  port::exitProcess(0);
}

// A snapshot is shared by all later runs, so it is made with fixed options and the user's options are discarded,
// but for the alignment of objects.
Options optionsForSnapshot(const ChosenJdk& jdk, const std::string& path, size_t alignment) {
  const OrProblem<std::string> file = path.empty() ? defaultSnapshotPath(jdk, alignment) : path;
  if (file.failed()) fail("-Xshare:dump: " + file.problem().text());
  Options options;
  // A snapshot serves every home that links to its JDK, so it is made from the JDK itself.
  options.javaHome = options.bootPaths.javaHome = jdk.path;
  options.action = Action::MakeSnapshot;
  options.actionArgument = *file;
  options.sharing = Sharing::Off;
  options.interpretsOnly = true;
  options.process.properties = {{"user.language", "en"}, {"user.country", "US"}, {"file.encoding", "UTF-8"}};
  return options;
}

void startCompiler(CompilerFactory makeCompiler, const Options& options, options::Values& values) {
  if (options.compilerProblem) fail(options.compilerProblem.text());
  if (Problem problem = options::applySubOptions(values, "-Xjit", isProfileRequested(values) ? "positions" : ""))
    fail(problem.text());
  const OrProblem<Compiler*> compiler = makeCompiler(values);
  if (compiler.failed()) fail(compiler.problem().text());
  theVm.compiler = *compiler;
}

// Java's main thread is a new operating-system thread, because the VM cannot choose the stack size of the process's
// first thread.
void runMainThread(void* argument) {
  auto& [options, values, makeCompiler, isRestored] = *static_cast<Launch*>(argument);
  Thread* thread = newThread(theVm.settings.stackBytes);
  if (thread == nullptr) fail("cannot map the main thread's stack: " + port::mappingErrorText());
  adoptThread(*thread);
  if (makeCompiler != nullptr) startCompiler(makeCompiler, options, values);
  hooks::Hooks::fire(hooks::VmStarted{thread});
  jvmti::beginPrimordialPhase();
  if (Problem problem = isProfileRequested(values) ? startProfiler(values) : Problem())
    fail("-Xprof: " + problem.text());
  if (options.action == Action::MakeSnapshot) makeSnapshot(*thread, options);
  if ((isRestored ? resumeJdk(*thread) : bootJdk(*thread)).failed()) failToBoot(*thread);
  process.hasBooted = true;
  limitFurtherMetadata(theVm.settings.maxMetadataBytes);
  attach::startIfAsked(*thread, values);
  startSignalDispatcher(*thread, attach::answerTool);
  hooks::Hooks::fire(hooks::VmInitialized{thread});
  jvmti::beginLivePhase(*thread);
  if (Problem problem = recorder::startRequestedRecordings(*thread, values))
    fail("-XX:StartFlightRecording: " + problem.text());
  endVm(*thread, runProgram(*thread, options));
}

// Agents and traces start before any class is loaded, because the events that have no listener by then may be disabled.
void startObservers(const options::Values& values) {
  if (Problem problem = logging::start(values)) fail(problem.text());
  if (Problem problem = agent::loadRequested(values)) fail(problem.text());
  if (Problem problem = jvmti::loadRequestedAgents(values)) fail(problem.text());
  for (const trace::Settings& settings : values.get<trace::Requests>().traces) {
    if (const auto tracer = trace::start(settings); tracer.failed()) fail("-Xtrace: " + tracer.problem().text());
  }
  trace::startListenerReport(values);
  disableUnwantedEvents();
}

[[noreturn]] void startVm(Launch& launch) {
  Options& options = launch.options;
  const options::Values& values = launch.values;
  if (options.mode == LaunchMode::Jar) checkJar(options.target);
  applyProcessOptions(values);
  describeProcess(options, launch.makeCompiler != nullptr);
  flags::adopt(values);
  theVm.settings = values.get<Settings>();
  theVm.classes = &classServices();
  theVm.interpreter = &interpreterServices();
  theVm.jni = &jniServices();
  recorder::install(values);
  jni::configureChecking(values);
  attach::configure(values);
  catchQuitSignal();
  unblockInheritedSignals();

  startDumpAgents(values);
  openJdk(options);
  // Agents may set properties, which count as the user's do in deciding whether the snapshot can serve.
  const auto launcherProperties = std::ssize(process.properties);
  startObservers(values);
  options.process.properties.insert(options.process.properties.end(), process.properties.begin() + launcherProperties,
                                    process.properties.end());
  using hooks::Hooks;
  auto logSettings = values.get<gc::LogSettings>();
  logSettings.arguments = process.vmArguments;
  std::unique_ptr<gc::VerboseLog> log = gc::startVerboseLog(logSettings);
  hooks::Subscription closeLog = Hooks::on<hooks::VmExiting>([&](const hooks::VmExiting&) {
    if (log != nullptr) log->close();
  });

  const OrProblem<std::unique_ptr<gc::Heap>> heap = gc::createHeap(gc::settingsFrom(values), collectorClient());
  if (heap.failed()) fail(heap.problem().text());
  theVm.heap = heap->get();
  gc::showChosenSizes(theVm.heap->settings(), launch.values);
  printFlags(options);
  if (options.sharing != Sharing::Off) {
    Problem problem = restoreFromSnapshot(options, values);
    launch.isRestored = !problem;
    if (!launch.isRestored && options.sharing == Sharing::Required)
      fail("-Xshare:on: the snapshot cannot be used: " + problem.text());
  }

  if (options.action != Action::MakeSnapshot) counters::configure(values, attach::isEnabled());

  if (!port::startThread(runMainThread, &launch, nativeStackBytesFor(theVm.settings.stackBytes)))
    fail("cannot start the main thread: " + port::mappingErrorText());
  // The main thread ends the process. This function must not return, because its locals own the heap and the
  // subscriptions.
  counters::keepUpToDate();
  for (port::Parker forever;;) forever.park();
}

}  // namespace
}  // namespace launcher

void launch(int argc, char** argv, CompilerFactory makeCompiler, std::string_view ddrBlob) {
  using namespace launcher;
  port::prepareProcessWideBarrier();
  port::surviveFailedWrites();
  std::string_view name = argv[0];
  name.remove_prefix(name.rfind('/') + 1);
  Words words(argv + 1, argv + argc);
  // The JDK comes first, because its release decides which options exist. As in any JDK, the installed commands (java,
  // javac and so on) use their own home, whatever JAVA_HOME says.
  const OrProblem<ChosenJdk> jdk = chooseJdk(!isJdkTool(name) && name != "java");
  std::optional<ParsedOptions> asTool = parseToolOptions(name, words);
  auto [options, values, problem, notes] = asTool ? std::move(*asTool) : parseOptions(words, port::environmentVariable);
  if (!notes.empty()) port::writeError(notes);
  // Without a JDK, the options have been checked against a release that the user did not ask for.
  if (problem) fail(jdk.failed() ? jdk.problem().text() : problem.text());
  if (Problem failure = logging::directVmOutput(values)) fail(failure.text());
  startNativeDiagnostics(values);

  if (options.action == Action::Help) report(options, helpText());
  if (options.action == Action::ExtraHelp) report(options, extraHelpText());
  if (logging::isHelpRequested(values)) report({.reportsToOutput = true}, logging::helpText());
  if (options.action == Action::InitialFlags) {
    flags::adopt(options::Values::defaults());
    report(options, flags::formatTable());
  }
  if (options.action == Action::RefreshManual) report(options, refreshedManual(options.actionArgument));
  if (options.action == Action::EmitDdr) {
    const Problem failure = port::writeFile(options.actionArgument, ddrBlob);
    if (!failure) port::exitProcess(0);
    fail(fmt::format("-Xddr:emit: cannot write '{}': {}", options.actionArgument, failure.text()));
  }
  bool needsTarget = options.action == Action::Run || options.action == Action::DryRun;
  if (needsTarget && options.mode == LaunchMode::None && options.showSettings.empty()) report(options, helpText(), 1);

  if (jdk.failed()) fail(jdk.problem().text());
  options.javaHome = jdk->javaHome;
  options.bootPaths.javaHome = jdk->path;
  if (options.action == Action::MakeSnapshot) {
    const unsigned alignment = values.get<gc::Settings>().objectAlignment;
    options = optionsForSnapshot(*jdk, options.actionArgument, alignment);
    values = {};
    values.edit<gc::Settings>().objectAlignment = alignment;
  }
  if (options.action == Action::FullVersion) {
    std::string version = releaseValue(options.javaHome, "JAVA_RUNTIME_VERSION");
    report(options, options.reportsToOutput ? fmt::format("openjdk {}\n", version)
                                            : fmt::format("openjdk full version \"{}\"\n", version));
  }
  if (options.action == Action::InternalVersion) report(options, fmt::format("{} ({})\n", kVmName, vmVersion()));
  CompilerFactory factory = options.interpretsOnly ? nullptr : makeCompiler;
  Launch launch{std::move(options), std::move(values), factory};
  startVm(launch);
}

}  // namespace vm
