// From the command line to a booted JDK. program.cpp goes on from there.
#include "vm/launcher/launcher.h"

#include "gc/heap.h"
#include "gc/policies/create_heap.h"
#include "hooks/class_events.h"
#include "hooks/hooks.h"
#include "hooks/process_events.h"
#include "port/file.h"
#include "port/signals.h"
#include "port/system.h"
#include "port/time.h"
#include "vm/agent/agents.h"
#include "vm/classes/zip_archive.h"
#include "vm/collector/collector_client.h"
#include "vm/interpreter/interpreter.h"
#include "vm/jdk/boot/boot.h"
#include "vm/jdk/threads/signals.h"
#include "vm/jni/checker.h"
#include "vm/jni/native_call.h"
#include "vm/launcher/java_home.h"
#include "vm/launcher/jdk_tools.h"
#include "vm/launcher/program.h"
#include "vm/launcher/sharing.h"
#include "vm/linking/initialization.h"
#include "vm/model/thread_list.h"
#include "vm/profiler/profiler.h"
#include "vm/runtime/announcements.h"
#include "vm/runtime/exceptions.h"
#include "vm/snapshot/resumption.h"
#include "vm/snapshot/snapshot.h"
#include "vm/trace/listener_report.h"
#include "vm/trace/tracer.h"

namespace vm {
namespace launcher {
namespace {

struct Launch {
  Options options;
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

void checkJar(const std::string& path) {
  std::optional<port::MappedFile> file = port::MappedFile::open(path);
  if (!file) fail(fmt::format("Unable to access jarfile {}: {}", path, port::lastErrorText()));
  if (!ZipArchive::hasEndRecord(file->bytes()))
    fail(fmt::format("Invalid or corrupt jarfile {}: it has no zip directory", path));
}

// These come first, so that -D can replace those that are not reserved.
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
      {"java.vm.name", "Vitrine 64-Bit VM"},
      {"java.vm.vendor", "Vitrine"},
      {"java.vm.version", VM_VERSION},
      {"java.vm.info", compiles ? "mixed mode" : "interpreted mode"},
      {"java.vm.specification.name", "Java Virtual Machine Specification"},
      {"java.vm.specification.vendor", "Oracle Corporation"},
      {"java.vm.specification.version", std::string(kJavaVersion)},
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
  options.process.command = joinWith(' ', command);
  std::vector<Property> defaults = vmProperties(options, compiles);
  process = options.process;
  process.properties.insert(process.properties.begin(), defaults.begin(), defaults.end());
  if (process.processors == 0) process.processors = port::processorCount();
  process.startMillis = port::wallClockMillis();
  process.startNanos = port::monotonicNanos();
}

void openJdk(const BootPaths& paths) {
  openBootClassPath(paths);
  std::string error;
  process.javaLibrary = port::openLibrary((paths.javaHome + "/lib/libjava.so").c_str(), &error);
  if (!error.empty()) fail(fmt::format("cannot use the JDK in {}: {}", paths.javaHome, error));
}

void logClassLoad(const hooks::ClassLoaded& event) {
  if (!process.logsClasses) return;
  double seconds = static_cast<double>(port::monotonicNanos() - process.startNanos) / port::kNanosPerSecond;
  port::writeOutput(
      fmt::format("[{:.3f}s][info][class,load] {} source: {}\n", seconds, event.type->externalName(), event.source));
}

void exitOnOutOfMemory(const hooks::OutOfMemory& event) {
  constexpr int kStatus = 3;
  port::writeOutput(fmt::format("Terminating due to java.lang.OutOfMemoryError: {}\n", event.message));
  haltVm(kStatus);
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

// No other option may leave a mark on a snapshot.
Options optionsForSnapshot(const std::string& path) {
  Options options;
  options.action = Action::MakeSnapshot;
  options.actionArgument = path.empty() ? installedSnapshotPath() : path;
  options.sharing = Sharing::Off;
  options.interpretsOnly = true;
  options.process.properties = {{"user.language", "en"}, {"user.country", "US"}, {"file.encoding", "UTF-8"}};
  return options;
}

// The process's first thread has a stack of a size that we did not choose, so `main` runs on this one.
void runMainThread(void* argument) {
  auto& [options, makeCompiler, isRestored] = *static_cast<Launch*>(argument);
  Thread* thread = newThread(theVm.settings.stackBytes);
  if (thread == nullptr) fail("there is no memory for the main thread's stack");
  adoptThread(*thread);
  if (makeCompiler != nullptr) {
    std::string error;
    theVm.compiler = makeCompiler((options.profilePath ? "positions," : "") + options.compilerOptions, error);
    if (theVm.compiler == nullptr) fail(fmt::format("-Xjit:{}: {}", options.compilerOptions, error));
  }
  hooks::Hooks::fire(hooks::VmStarted{thread});
  if (Problem problem = options.profilePath ? startProfiler(*options.profilePath) : Problem())
    fail("-Xprof: " + problem.text());
  if (options.action == Action::MakeSnapshot) makeSnapshot(*thread, options);
  if ((isRestored ? resumeJdk(*thread) : bootJdk(*thread)).failed()) failToBoot(*thread);
  process.hasBooted = true;
  limitFurtherMetadata(theVm.settings.maxMetadataBytes);
  startSignalDispatcher(*thread);
  hooks::Hooks::fire(hooks::VmInitialized{thread});
  haltVm(runProgram(*thread, options));
}

void startObservers(const Options& options) {
  for (const std::string& request : options.agents) {
    if (Problem problem = agent::load(request)) fail(fmt::format("-Xagent:{}: {}", request, problem.text()));
  }
  for (const trace::Settings& settings : options.traces) {
    if (Problem problem = trace::start(settings)) fail("-Xtrace: " + problem.text());
  }
  if (options.reportsListeners) trace::reportListenersAtExit();
  disableUnwantedEvents();
}

[[noreturn]] void startVm(Launch& launch) {
  Options& options = launch.options;
  if (options.mode == LaunchMode::Jar) checkJar(options.target);
  describeProcess(options, launch.makeCompiler != nullptr);
  theVm.settings = options.settings;
  theVm.classes = &classServices();
  theVm.interpreter = &interpreterServices();
  theVm.jni = &jniServices();
  jni::isChecking = options.checksJni;

  startDumpAgents(options.dumps);
  startObservers(options);
  using hooks::Hooks;
  if (std::exchange(options.log.lines, false)) process.collectionLog = gc::startVerboseLog({.lines = true});
  std::unique_ptr<gc::VerboseLog> log = gc::startVerboseLog(options.log);
  hooks::Subscription closeLog = Hooks::on<hooks::VmExiting>([&](const hooks::VmExiting&) { log->close(); });
  hooks::Subscription exhaustion = Hooks::on<hooks::OutOfMemory>(exitOnOutOfMemory);
  if (!options.exitsOnOutOfMemory) exhaustion.cancel();

  gc::HeapOrError made = gc::createHeap(options.heap, collectorClient());
  if (made.heap == nullptr) fail(made.error);
  theVm.heap = made.heap.get();
  if (options.sharing != Sharing::Off) {
    Problem problem = restoreFromSnapshot(options);
    launch.isRestored = !problem;
    if (!launch.isRestored && options.sharing == Sharing::Required)
      fail("-Xshare:on: the snapshot cannot be used: " + problem.text());
  }
  hooks::Subscription classLog = Hooks::on<hooks::ClassLoaded>(logClassLoad);
  openJdk(options.bootPaths);

  if (!port::startThread(runMainThread, &launch, nativeStackBytesFor(theVm.settings.stackBytes)))
    fail("cannot start the main thread");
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
  std::optional<ParsedOptions> asTool = parseToolOptions(name, words);
  auto [options, problem, notes] = asTool ? std::move(*asTool) : parseOptions(words, port::environmentVariable);
  if (!notes.empty()) port::writeError(notes);
  if (problem) fail(problem.text());
  startNativeDiagnostics(options.diagnostics);

  if (options.action == Action::Help) report(options, helpText());
  if (options.action == Action::ExtraHelp) report(options, extraHelpText());
  if (options.action == Action::EmitDdr) {
    if (port::writeFile(options.actionArgument, ddrBlob)) port::exitProcess(0);
    fail(fmt::format("-Xddr:emit: cannot write '{}': {}", options.actionArgument, port::lastErrorText()));
  }
  bool needsTarget = options.action == Action::Run || options.action == Action::DryRun;
  if (needsTarget && options.mode == LaunchMode::None && options.showSettings.empty()) report(options, helpText(), 1);

  if (options.action == Action::MakeSnapshot) options = optionsForSnapshot(options.actionArgument);
  // Like any JDK's, the installed commands belong to their own home whatever JAVA_HOME says.
  if (Problem noJdk = chooseJdk(options, !asTool && name != "java")) fail(noJdk.text());
  if (options.action == Action::FullVersion) {
    std::string version = releaseValue(options.javaHome, "JAVA_RUNTIME_VERSION");
    report(options, options.reportsToOutput ? fmt::format("openjdk {}\n", version)
                                            : fmt::format("openjdk full version \"{}\"\n", version));
  }
  CompilerFactory factory = options.interpretsOnly ? nullptr : makeCompiler;
  Launch launch{std::move(options), factory};
  startVm(launch);
}

}  // namespace vm
