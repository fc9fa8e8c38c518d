#include "vm/launcher/option_table.h"

#include <fmt/core.h>

#include <algorithm>
#include <utility>

namespace vm::launcher {
namespace {

using Value = std::string_view;
using enum OptionForm;

// Lets a table entry be one expression, which may be a Problem, the text of one, or have only an effect.
template <typename F>
Problem problemOf(F effect) {
  using Outcome = decltype(effect());
  if constexpr (std::is_same_v<Outcome, Problem> || std::is_same_v<Outcome, std::string>) {
    return effect();
  } else {
    effect();
    return {};
  }
}

#define DO(...)                                                          \
  []([[maybe_unused]] Options& o, [[maybe_unused]] Value v) {            \
    return problemOf([&]() -> decltype(auto) { return (__VA_ARGS__); }); \
  }

Problem ignore(Options& /*options*/, Value /*value*/) { return {}; }
Problem refuse(Value feature) { return fmt::format("{} not supported by this VM", feature); }

void ask(Options& options, Action action, bool toOutput, Value argument = {}) {
  options.action = action;
  options.reportsToOutput = toOutput;
  options.actionArgument = argument;
}

void addNumberedProperty(Options& options, const std::string& name, Value value) {
  options.setProperty(fmt::format("jdk.module.{}.{}", name, options.repeatCounts[name]++), value);
}

// The VM sets these to describe itself, and to hand the module options to the JDK, which trusts them.
bool isReservedProperty(Value name) {
  constexpr Value kPrefixes[] = {"java.vm.specification.", "jdk.module.addexports", "jdk.module.addmods",
                                 "jdk.module.addopens",    "jdk.module.addreads",   "jdk.module.enable.native.access",
                                 "jdk.module.limitmods",   "jdk.module.patch",      "jdk.module.upgrade.path"};
  constexpr Value kNames[] = {
      "java.vm.info",    "java.vm.name", "java.vm.vendor",          "java.vm.version",
      "jdk.module.path", "jdk.debug",    "sun.management.compiler", "jdk.boot.class.path.append"};
  return std::ranges::count(kNames, name) != 0 ||
         std::ranges::any_of(kPrefixes, [&](Value prefix) { return name.starts_with(prefix); });
}

Problem defineProperty(Options& options, Value text) {
  size_t equals = std::min(text.find('='), text.size());
  Value name = text.substr(0, equals);
  Value value = text.substr(std::min(equals + 1, text.size()));
  if (isReservedProperty(name)) return {};
  if ((name == "java.ext.dirs" || name == "java.endorsed.dirs") && !value.empty() && value != R"("")") {
    return "Java 17 loads no classes from such folders; use -cp or --upgrade-module-path";
  }
  if (name.starts_with("com.sun.management") && !std::exchange(options.startsManagementAgent, true)) {
    addNumberedProperty(options, "addmods", "jdk.management.agent");
  }
  if (name == "java.class.path") {
    options.classPath = value;
  } else {
    options.setProperty(std::string(name), value);
  }
  return {};
}

void setMainModule(Options& options, Value value) {
  options.mode = LaunchMode::Module;
  options.target = value;
  options.setProperty("jdk.module.main", value.substr(0, value.find('/')));
}

Problem patchModule(Options& options, Value value) {
  size_t equals = value.find('=');
  if (equals == value.npos) return "it needs the form MODULE=PATH";
  for (const std::string& path : splitAt(':', value.substr(equals + 1))) {
    options.bootPaths.patches.push_back({std::string(value.substr(0, equals)), path});
  }
  addNumberedProperty(options, "patch", value);
  return {};
}

void setAssertions(Options& options, Value scope, bool enables) {
  constexpr Value kEllipsis = "...";
  bool isPackage = scope.ends_with(kEllipsis);
  if (scope.empty()) {
    options.process.assertions.inApplication = enables;
  } else {
    options.process.assertions.rules.push_back(
        {dotted(scope.substr(0, scope.size() - (isPackage ? kEllipsis.size() : 0))), isPackage, enables});
  }
}

Problem setVerbose(Options& options, Value what) {
  if (what.empty() || what == "class") {
    options.process.logsClasses = true;
  } else if (what == "gc") {
    options.log.lines = true;
  } else if (what == "memory") {
    options.diagnostics.reportsMemory = true;
  } else if (what == "locks") {
    options.diagnostics.reportsLocks = true;
  } else if (what == "hooks") {
    options.reportsListeners = true;
  } else if (what != "jni" && what != "module") {
    return "it takes class, gc, memory, locks or hooks";
  }
  return {};
}

Problem addTrace(Options& options, Value text) {
  trace::Settings& settings = options.traces.emplace_back();
  Problem problem = trace::parseSettings(text, settings);
  if (!settings.hasOutput()) settings.printPath = "";
  return problem;
}

// Of HotSpot's unified logging, the two selections that have a counterpart.
void selectLog(Options& options, Value selection) {
  bool isToFile = selection.find("file=") != selection.npos || selection.find(".log") != selection.npos;
  if (isToFile || selection.find("=off") != selection.npos) return;
  if (selection.starts_with("gc")) options.log.lines = true;
  if (selection.starts_with("class+load")) options.process.logsClasses = true;
}

Problem setSharing(Options& options, std::string_view value) {
  constexpr std::string_view kDumpTo = "dump=";
  if (value == "dump" || value.starts_with(kDumpTo)) {
    options.action = Action::MakeSnapshot;
    options.actionArgument = value.substr(std::min(kDumpTo.size(), value.size()));
  } else if (value == "auto" || value == "on" || value == "off") {
    options.sharing = value == "auto" ? Sharing::IfPossible : value == "on" ? Sharing::Required : Sharing::Off;
  } else {
    return "it takes auto, on, off or dump";
  }
  return {};
}

Problem setVerification(Options& options, Value scope) {
  if (scope != "none" && scope != "remote" && scope != "all" && !scope.empty()) return "it takes none, remote or all";
  options.settings.verification = scope == "none"     ? Verification::None
                                  : scope == "remote" ? Verification::OutsideBootLoader
                                                      : Verification::All;
  return {};
}

Problem setNursery(Options& options, Value text) {
  Problem problem = setSize(options.heap.maxNurseryBytes, text);
  options.heap.initialNurseryBytes = options.heap.maxNurseryBytes;
  return problem;
}

Problem setCollectorThreads(Options& options, Value text) {
  // The collector refuses too many.
  options.heap.threads = std::min<size_t>(parseSize(text).value_or(0), UINT32_MAX);
  return options.heap.threads == 0 ? "it needs a number above zero" : "";
}

void addCompilerOptions(Options& options, Value text) {
  options.interpretsOnly = false;
  if (!text.empty()) options.compilerOptions.append(options.compilerOptions.empty() ? "" : ",").append(text);
}

Problem setProfiling(Options& options, Value text) {
  constexpr std::string_view kFile = "file=";
  if (!text.empty() && (!text.starts_with(kFile) || text == kFile)) return "the only setting is file=PATH";
  options.profilePath = text.substr(std::min(kFile.size(), text.size()));
  return {};
}

void appendBootPath(Options& options, Value path) {
  for (const std::string& entry : splitAt(':', path)) options.bootPaths.appended.push_back(entry);
}

// clang-format off
constexpr Option kStandardOptions[] = {
    {"-cp -classpath --class-path", Separate, "PATH", "folders and jars to load classes from; DIR/* means its jars",
     DO(o.classPath = expandClassPath(v))},
    {"-jar", Flag, "", "run the main class of a jar", DO(o.mode = LaunchMode::Jar)},
    {"-m --module", Separate, "MODULE[/CLASS]", "run the main class of a module", DO(setMainModule(o, v))},
    {"--source", Separate, "VERSION", "run a source file, of this Java version",
     DO(o.expectsSource = true, o.setProperty("jdk.internal.javac.source", v))},
    {"-D", Joined, "NAME=VALUE", "set a system property", defineProperty},
    {"-p --module-path", Separate, "PATH", "where to find modules", DO(o.setProperty("jdk.module.path", v))},
    {"--upgrade-module-path", Separate, "PATH", "modules that replace the JDK's upgradeable ones",
     DO(o.setProperty("jdk.module.upgrade.path", v))},
    {"--add-modules", Separate, "MODULE,...", "further root modules", DO(addNumberedProperty(o, "addmods", v))},
    {"--limit-modules", Separate, "MODULE,...", "hide all other modules", DO(o.setProperty("jdk.module.limitmods", v))},
    {"--add-reads", Separate, "MODULE=OTHER", "let a module read another", DO(addNumberedProperty(o, "addreads", v))},
    {"--add-exports", Separate, "MODULE/PACKAGE=OTHER", "export a package; OTHER may be ALL-UNNAMED",
     DO(addNumberedProperty(o, "addexports", v))},
    {"--add-opens", Separate, "MODULE/PACKAGE=OTHER", "open a package to reflection",
     DO(addNumberedProperty(o, "addopens", v))},
    {"--patch-module", Separate, "MODULE=PATH", "add to or override a module's classes", patchModule},
    {"--enable-native-access", Separate, "MODULE,...", "allow restricted native operations",
     DO(addNumberedProperty(o, "enable.native.access", v))},
    {"--enable-preview", Flag, "", "allow classes that use preview features", DO(o.settings.enablePreview = true)},
    {"-ea -enableassertions", Optional, "CLASS|PACKAGE...", "turn assertions on", DO(setAssertions(o, v, true))},
    {"-da -disableassertions", Optional, "CLASS|PACKAGE...", "turn assertions off", DO(setAssertions(o, v, false))},
    {"-esa -enablesystemassertions", Flag, "", "turn on the JDK's assertions",
     DO(o.process.assertions.inSystem = true)},
    {"-dsa -disablesystemassertions", Flag, "", "turn off the JDK's assertions",
     DO(o.process.assertions.inSystem = false)},
    {"-verbose", Optional, "class|gc|memory|locks|hooks",
     "print each class that is loaded or each collection; or, at exit, native memory, lock contention or listeners", setVerbose},
    {"--list-modules", Flag, "", "list the observable modules", DO(ask(o, Action::ListModules, true))},
    {"-d --describe-module", Separate, "MODULE", "describe a module", DO(ask(o, Action::DescribeModule, true, v))},
    {"--validate-modules", Flag, "", "check the module path for conflicts",
     DO(o.setProperty("jdk.module.validation", "true"), ask(o, Action::ValidateModules, true))},
    {"--show-module-resolution", Flag, "", "trace the resolution of modules",
     DO(o.setProperty("jdk.module.showModuleResolution", "true"))},
    {"--dry-run", Flag, "", "load the main class, but do not run it", DO(o.action = Action::DryRun)},
    {"--disable-@files", Flag, "", "take later words that start with @ as they are", DO(o.expandsFiles = false)},
    {"-version", Flag, "", "print the version; --version prints it to standard output",
     DO(ask(o, Action::Version, false))},
    {"-showversion", Flag, "", "print the version and go on; also --show-version", DO(o.showsVersion = true)},
    {"-? -h -help", Flag, "", "print this; --help prints it to standard output", DO(ask(o, Action::Help, false))},
    {"-X", Flag, "", "list the options for the heap, the compiler and diagnosis; also --help-extra",
     DO(ask(o, Action::ExtraHelp, false))},

    {"--version", Flag, "", "", DO(ask(o, Action::Version, true))},
    {"-fullversion", Flag, "", "", DO(ask(o, Action::FullVersion, false))},
    {"--full-version", Flag, "", "", DO(ask(o, Action::FullVersion, true))},
    {"--show-version", Flag, "", "", DO(o.showsVersion = o.reportsToOutput = true)},
    {"--help", Flag, "", "", DO(ask(o, Action::Help, true))},
    {"--help-extra", Flag, "", "", DO(ask(o, Action::ExtraHelp, true))},
    {"-noverify", Flag, "", "", DO(setVerification(o, "none"))},
    {"-verify", Flag, "", "", DO(setVerification(o, "all"))},
    {"-verifyremote", Flag, "", "", DO(setVerification(o, "remote"))},
    {"-ms", Joined, "", "", DO(setSize(o.heap.initialBytes, v))},
    {"-mx", Joined, "", "", DO(setSize(o.heap.maxBytes, v))},
    {"-ss", Joined, "", "", setStackSize},
    {"-noclassgc", Flag, "", "", DO(o.heap.unloadClasses = false)},
    {"-verbosegc", Flag, "", "", DO(setVerbose(o, "gc"))},
    {"-server -client -debug -noasyncgc -checksource -cs", Flag, "", "", ignore},
    {"--illegal-access= -splash:", Joined, "", "", ignore},
    {"-javaagent:", Joined, "", "", DO(refuse("Java agents are"))},
    {"-agentlib: -agentpath: -Xrun", Joined, "", "", DO(refuse("JVMTI agents, which include debuggers, are"))},
};

constexpr Option kExtraOptions[] = {
    {"-Xms", Joined, "SIZE", "the initial size of the heap, such as 64m", DO(setSize(o.heap.initialBytes, v))},
    {"-Xmx", Joined, "SIZE", "the largest size of the heap", DO(setSize(o.heap.maxBytes, v))},
    {"-Xmn", Joined, "SIZE", "the size of the nursery", setNursery},
    {"-Xmns", Joined, "SIZE", "the initial size of the nursery", DO(setSize(o.heap.initialNurseryBytes, v))},
    {"-Xmnx", Joined, "SIZE", "the largest size of the nursery", DO(setSize(o.heap.maxNurseryBytes, v))},
    {"-Xss", Joined, "SIZE", "the size of a thread's stack", setStackSize},
    {"-Xint", Flag, "", "only interpret", DO(o.interpretsOnly = true)},
    {"-Xjit", Optional, "OPTION,...", "tune the compiler: count=N, sync, verbose and others",
     DO(addCompilerOptions(o, v))},
    {"-Xgcpolicy:", Joined, "NAME", "choose the collector", DO(o.heap.policy = v)},
    {"-Xgc:", Joined, "OPTION,...", "tune the collector: stress=N and others", DO(gc::applyGcOptions(o.heap, v))},
    {"-Xgcthreads", Joined, "COUNT", "the number of threads that collect", setCollectorThreads},
    {"-Xcompactgc", Flag, "", "compact in every global collection", DO(o.heap.compaction = gc::Compaction::Always)},
    {"-Xnocompactgc", Flag, "", "never compact", DO(o.heap.compaction = gc::Compaction::Never)},
    {"-Xnoclassgc", Flag, "", "never unload classes", DO(o.heap.unloadClasses = false)},
    {"-Xdisableexplicitgc", Flag, "", "make System.gc() do nothing", DO(o.heap.allowExplicitCollection = false)},
    {"-Xverbose:gc", Flag, "", "log collections as XML to standard error", DO(o.log.xml = true)},
    {"-Xverbosegclog", Optional, "FILE[,FILES,PAUSES]", "log collections as XML to a file",
     DO(gc::applyLogFileOption(o.log, v))},
    {"-Xcheck:gc", Optional, "OPTION,...", "verify the heap around each collection",
     DO(o.heap.verify = true, v.empty() ? Problem() : gc::applyCheckOptions(o.heap, v))},
    {"-Xcheck:jni", Flag, "", "check every JNI call", DO(o.checksJni = true)},
    {"-Xcheck:memory", Flag, "", "guard each native allocation, and list those not freed at exit",
     DO(o.diagnostics.checksMemory = true)},
    {"-Xfail:", Joined, "KIND=N[+]", "make the Nth allocation, new, mapping, thread or write fail; N+ fails the rest too",
     DO(port::parseFaultPlan(v, o.diagnostics.faults.emplace_back()))},
    {"-Xverify", Optional, "none|remote|all", "which classes to verify; remote leaves out the boot loader's",
     setVerification},
    {"-Xbootclasspath/a:", Joined, "PATH", "append folders and jars to the boot class path", DO(appendBootPath(o, v))},
    {"-Xshare:", Joined, "auto|on|off|dump[=FILE]", "start from the snapshot if possible, always or never; or make one", setSharing},
    {"-Xdump:", Joined, "system|java|heap[:events=E+E,filter=CLASS,file=F,count=N]", "write dumps at gpf, user, uncaught, systhrow or vmstop", DO(applyDumpOption(o.dumps, v))},
    {"-Xagent:", Joined, "PATH[=OPTIONS]", "load an agent that is written against vitrine/agent.h",
     DO(static_cast<void>(o.agents.emplace_back(v)))},
    {"-Xtrace", Optional, "events=E+E,methods=PATTERN,print[=FILE],ring[=SIZE],chrome=FILE",
     "print events, keep them for a core file, or write them for Perfetto", addTrace},
    {"-Xprof", Optional, "file=FILE", "sample the threads, and print the hottest methods and lines at exit", setProfiling},
    {"-Xrs", Flag, "", "leave SIGHUP, SIGINT, SIGTERM and SIGQUIT alone", DO(o.process.handlesSignals = false)},
    {"-Xddr:emit=", Joined, "FILE", "write the description of the VM's structures, and exit",
     DO(ask(o, Action::EmitDdr, true, v))},
    {"-XshowSettings", Optional, "all|properties|locale|vm|system", "print settings and go on",
     DO(o.showSettings = v.empty() ? "-XshowSettings" : "-XshowSettings:" + std::string(v))},
    {"-Xdiag", Flag, "", "explain failures to launch in more detail", DO(o.setProperty("sun.java.launcher.diag", "true"))},
    {"-XX:", Joined, "FLAG", "HotSpot's common flags: honoured, or ignored if they have no meaning here",
     applyHotSpotFlag},

    {"-Xlog", Optional, "", "", DO(selectLog(o, v))},
    {"-Xcomp", Flag, "", "", DO(addCompilerOptions(o, "count=1,sync"))},
    {"-Xbatch", Flag, "", "", DO(addCompilerOptions(o, "sync"))},
    {"-Xmixed", Flag, "", "", DO(addCompilerOptions(o, ""))},
    {"-Xdebug -Xfuture -Xnoagent -Xincgc", Flag, "", "", ignore},
    {"-Xloggc: -Xoss -Xdock: -Xminf -Xmaxf -Xmaxjitcodesize", Joined, "", "", ignore},
};
// clang-format on

#undef DO

}  // namespace

std::span<const Option> standardOptions() { return kStandardOptions; }
std::span<const Option> extraOptions() { return kExtraOptions; }

Problem setSize(size_t& size, Value text) {
  std::optional<size_t> parsed = parseSize(text);
  size = parsed.value_or(0);
  return parsed ? "" : "it needs a size in bytes, which may end in k, m, g or t";
}

Problem setStackSize(Options& options, Value text) {
  constexpr size_t kMinBytes = size_t{128} << 10;
  constexpr size_t kMaxBytes = size_t{1} << 30;
  size_t& bytes = options.settings.stackBytes;
  if (Problem problem = setSize(bytes, text)) return problem;
  if (bytes == 0) bytes = Settings().stackBytes;
  return bytes < kMinBytes || bytes > kMaxBytes ? "a stack's size must be from 128k to 1g" : "";
}

}  // namespace vm::launcher
