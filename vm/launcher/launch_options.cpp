// The options that the launcher itself acts on: what to run, the class and module paths, and system properties.
#include <fmt/core.h>

#include <algorithm>
#include <utility>

#include "gc/settings.h"
#include "options/parsing.h"
#include "vm/launcher/options.h"

namespace vm::launcher {
namespace {

using Value = std::string_view;
using options::field;
using options::handler;
using enum options::Topic;

template <typename F>
Problem problemOf(F effect) {
  if constexpr (std::is_same_v<decltype(effect()), Problem>) {
    return effect();
  } else {
    effect();
    return {};
  }
}

// Binds an option to one expression, in which `o` is the Options and `v` the option's value. The expression may be a
// Problem, or have only an effect.
#define DO(...)                                                                                                 \
  options::Binding {                                                                                            \
    options::Type::Custom, [](const options::Declaration&, options::Values& values, [[maybe_unused]] Value v) { \
      [[maybe_unused]] Options& o = values.edit<Options>();                                                     \
      return problemOf([&]() -> decltype(auto) { return (__VA_ARGS__); });                                      \
    }                                                                                                           \
  }

Problem ignore(Options& /*options*/, Value /*value*/) { return {}; }

void setAction(Options& options, Action action, bool toOutput, Value argument = {}) {
  options.action = action;
  options.reportsToOutput = toOutput;
  options.actionArgument = argument;
}

Problem defineProperty(Options& options, Value text) {
  size_t equals = std::min(text.find('='), text.size());
  Value name = text.substr(0, equals);
  Value value = text.substr(std::min(equals + 1, text.size()));
  if (isReservedProperty(name)) return {};
  if ((name == "java.ext.dirs" || name == "java.endorsed.dirs") && !value.empty() && value != R"("")") {
    return "Java no longer loads classes from such folders; use -cp or --upgrade-module-path";
  }
  if (name.starts_with("com.sun.management")) options.startsManagementAgent = true;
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
  options.addNumberedProperty("patch", value);
  return {};
}

Problem setNativeAccess(Options& options, Value choice) {
  if (choice != "allow" && choice != "warn" && choice != "deny") return "it takes allow, warn or deny";
  options.setProperty("jdk.module.illegal.native.access", choice);
  return {};
}

Problem setUnsafeAccess(Options& options, Value choice) {
  if (choice != "allow" && choice != "warn" && choice != "debug" && choice != "deny")
    return "it takes allow, warn, debug or deny";
  options.setProperty("sun.misc.unsafe.memory.access", choice);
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

Problem setVerbose(options::Values& values, Value what) {
  return options::applySubOptions(values, "-verbose", what.empty() ? "class" : what, "");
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

// An error in the list is reported only if the compiler is started, because a later -Xint makes the list irrelevant.
void addCompilerOptions(options::Values& values, Value list) {
  Options& options = values.edit<Options>();
  options.interpretsOnly = false;
  const Problem problem = options::applySubOptions(values, "-Xjit", list);
  if (problem && !options.compilerProblem) options.compilerProblem = fmt::format("-Xjit:{}: {}", list, problem.text());
}

// HotSpot's default is -1. That and 0 leave the count to the system.
Problem setProcessors(const options::Declaration& /*option*/, options::Values& values, Value text) {
  constexpr options::Range kProcessors{0, 1 << 16};
  const OrProblem<uint64_t> count = options::parseNumber(text == "-1" ? "0" : text, kProcessors);
  if (!count.failed()) values.edit<Options>().process.processors = values.edit<gc::Settings>().processors = *count;
  return count.problem();
}

std::string showProcessors(const options::Declaration& /*option*/, const options::Values& values) {
  const unsigned count = values.get<gc::Settings>().processors;
  return count == 0 ? "-1" : std::to_string(count);
}

// A number that the JDK takes as a system property.
struct PropertyFlag {
  const char* property;
  const char* byDefault;
};

constexpr PropertyFlag kMaxDirectMemory{"sun.nio.MaxDirectMemorySize", "0"};
constexpr PropertyFlag kLargestCachedInteger{"java.lang.Integer.IntegerCache.high", "127"};

template <const PropertyFlag& Flag>
constexpr options::Binding flagAsProperty = {
    options::Type::Size,
    [](const options::Declaration& /*option*/, options::Values& values, Value text) {
      const OrProblem<size_t> number = options::parseSize(text);
      if (!number.failed()) values.edit<Options>().setProperty(Flag.property, std::to_string(*number));
      return number.problem();
    },
    [](const options::Declaration& option, const options::Values& values) {
      const options::Values::Use* use = values.lastUseOf(option);
      return use != nullptr ? use->text : std::string(Flag.byDefault);
    }};

Problem addModuleOption(Options& options, const std::string& name, Value value) {
  if (value.empty()) return "it needs a value";
  options.addNumberedProperty(name, value);
  return {};
}

Problem setModuleOption(Options& options, std::string property, Value value) {
  if (value.empty()) return "it needs a value";
  options.setProperty(std::move(property), value);
  return {};
}

void appendBootPath(Options& options, Value path) {
  for (const std::string& entry : splitAt(':', path)) options.bootPaths.appended.push_back(entry);
}

// clang-format off
VM_OPTION options::Declaration kOptions[] = {
    {Standard, "-cp|-classpath|--class-path <PATH>", DO(o.classPath = expandClassPath(v)),
     "folders and jars to load classes from; DIR/* means its jars"},
    {Standard, "-jar", DO(o.mode = LaunchMode::Jar), "run the main class of a jar"},
    {Standard, "-m|--module <MODULE[/CLASS]>", DO(setMainModule(o, v)), "run the main class of a module"},
    {Standard, "--source <VERSION>", DO(o.expectsSource = true, o.setProperty("jdk.internal.javac.source", v)),
     "run a source file, of this Java version"},
    {Standard, "-D<NAME=VALUE>", handler<defineProperty>, "set a system property",
     {.notes = "One that describes the VM (`java.vm.name`) or carries a module option (`jdk.module.path`) is ignored. "
               "`java.ext.dirs` and `java.endorsed.dirs` are refused"}},
    {Standard, "-p|--module-path <PATH>", DO(setModuleOption(o, "jdk.module.path", v)), "where to find modules"},
    {Standard, "--upgrade-module-path <PATH>", DO(setModuleOption(o, "jdk.module.upgrade.path", v)),
     "modules that replace the JDK's upgradeable ones"},
    {Standard, "--add-modules <MODULE,...>", DO(addModuleOption(o, "addmods", v)), "further root modules"},
    {Standard, "--limit-modules <MODULE,...>", DO(setModuleOption(o, "jdk.module.limitmods", v)), "hide all other modules"},
    {Standard, "--add-reads <MODULE=OTHER>", DO(addModuleOption(o, "addreads", v)), "let a module read another"},
    {Standard, "--add-exports <MODULE/PACKAGE=OTHER>", DO(addModuleOption(o, "addexports", v)),
     "export a package; OTHER may be ALL-UNNAMED"},
    {Standard, "--add-opens <MODULE/PACKAGE=OTHER>", DO(addModuleOption(o, "addopens", v)),
     "open a package to reflection"},
    {Standard, "--patch-module <MODULE=PATH>", handler<patchModule>, "add to or override a module's classes"},
    {Standard, "--enable-native-access <MODULE,...>", DO(addModuleOption(o, "enable.native.access", v)),
     "allow restricted native operations"},
    {Standard, "--illegal-native-access=<allow|warn|deny>", handler<setNativeAccess>,
     "what other modules' native operations do (JDK 25)"},
    {Standard, "--sun-misc-unsafe-memory-access=<allow|warn|debug|deny>",
     handler<setUnsafeAccess>, "what sun.misc.Unsafe's accesses do (JDK 25)"},
    {Standard, "-ea|-enableassertions[:<CLASS|PACKAGE...>]", DO(setAssertions(o, v, true)), "turn assertions on"},
    {Standard, "-da|-disableassertions[:<CLASS|PACKAGE...>]", DO(setAssertions(o, v, false)), "turn assertions off"},
    {Standard, "-esa|-enablesystemassertions", DO(o.process.assertions.inSystem = true),
     "turn on the JDK's assertions"},
    {Standard, "-dsa|-disablesystemassertions", DO(o.process.assertions.inSystem = false),
     "turn off the JDK's assertions"},
    {Standard, "-verbose[:<WHAT>]", handler<setVerbose>, "report on one subject", {.defaultText = "class"}},
    {Standard, "--list-modules", DO(setAction(o, Action::ListModules, true)), "list the observable modules"},
    {Standard, "-d|--describe-module <MODULE>", DO(setAction(o, Action::DescribeModule, true, v)), "describe a module"},
    {Standard, "--validate-modules",
     DO(o.setProperty("jdk.module.validation", "true"), setAction(o, Action::ValidateModules, true)),
     "check the module path for conflicts"},
    {Standard, "--show-module-resolution", DO(o.setProperty("jdk.module.showModuleResolution", "true")),
     "trace the resolution of modules"},
    {Standard, "--dry-run", DO(o.action = Action::DryRun), "load the main class, but do not run it"},
    {Standard, "--disable-@files", field<&Options::expandsFiles>, "take later words that start with @ as they are"},
    {Standard, "-version", DO(setAction(o, Action::Version, false)),
     "print the version; --version prints it to standard output"},
    {Standard, "-showversion", field<&Options::showsVersion>, "print the version and go on; also --show-version"},
    {Standard, "-?|-h|-help", DO(setAction(o, Action::Help, false)),
     "list the standard options; --help lists them on standard output"},
    {Standard, "-X", DO(setAction(o, Action::ExtraHelp, false)),
     "list the options for the heap, the compiler and diagnosis; also --help-extra"},

    {Execution, "-Xint", field<&Options::interpretsOnly>, "only interpret", {.hotspotName = "-UseCompiler"}},
    {Execution, "-Xjit[:<OPTION,...>]", DO(addCompilerOptions(values, v)), "use the compiler, and tune it",
     {.notes = "It may be given more than once. See [its sub-options](jit.md)"}},
    {Execution, "-Xbootclasspath/a:<PATH>", DO(appendBootPath(o, v)), "append folders and jars to the boot class path"},
    {Execution, "-Xshare:<auto|on|off|dump[=FILE]>", handler<setSharing>,
     "start from the snapshot if possible, always or never; or make one",
     {.defaultText = "auto", .notes = "See [start-up](startup.md)"}},
    {Execution, "-Xrs", field<&Options::leavesSignals>, "leave SIGHUP, SIGINT, SIGTERM and SIGQUIT alone",
     {.hotspotName = "+ReduceSignalUsage"}},

    {Diagnosis, "-Xddr:emit=<FILE>", DO(setAction(o, Action::EmitDdr, true, v)),
     "write the description of the VM's structures, and exit", {.notes = "See [the DDR blob](ddr.md)"}},
    {Diagnosis, "-Xmanual:<FILE>", DO(setAction(o, Action::RefreshManual, true, v)),
     "print a page of the manual with its tables of options written anew, and exit"},
    {Diagnosis, "-XshowSettings[:<all|properties|locale|security|vm|system>]",
     DO(o.showSettings = v.empty() ? "-XshowSettings" : "-XshowSettings:" + std::string(v)),
     "print settings and go on"},
    {Diagnosis, "-Xdiag", DO(o.setProperty("sun.java.launcher.diag", "true")),
     "explain failures to launch in more detail"},

    {"-XX", "MaxDirectMemorySize=<SIZE>", flagAsProperty<kMaxDirectMemory>, "limit the memory of direct buffers",
     {.defaultText = "as -Xmx"}},
    {"-XX", "ActiveProcessorCount=<N>", {options::Type::Number, setProcessors, showProcessors},
     "the number of processors that the program and the collector see",
     {.defaultText = "those of the machine or container"}},
    {"-XX", "AutoBoxCacheMax=<N>", flagAsProperty<kLargestCachedInteger>, "the largest Integer that boxing shares",
     {.defaultText = "127"}},
    {"-XX", "+ManagementServer", field<&Options::startsManagementAgent>, "start the JMX agent"},
    {"-XX", "VMOptionsFile=<FILE>", field<&Options::optionFiles>, "read more options from a file, as from a variable"},
    {"-XX", "Flags=<FILE>", field<&Options::flagFiles>, "read flags, written without their -XX:, from a file"},
    {"-XX", "+PrintFlagsFinal", field<&Options::printsFinalFlags>, "print the table of flags at start-up"},
    {"-XX", "+PrintFlagsInitial", DO(v == "+" ? setAction(o, Action::InitialFlags, true) : void()),
     "print the table with the defaults, and exit"},
    {"-XX", "+PrintCommandLineFlags", field<&Options::printsChangedFlags>, "print the flags that are not at their defaults"},
    {"-XX", "+PrintVMOptions", field<&Options::printsGivenFlags>, "print each -XX: option that is given"},
    {"-XX", "+IgnoreUnrecognizedVMOptions", field<&Options::ignoresUnknownOptions>,
     "ignore unknown options, those that the JDK's release lacks, and flags that are refused"},

    {Compatibility, "--version", DO(setAction(o, Action::Version, true)), "as -version, on standard output"},
    {Compatibility, "--show-version", DO(o.showsVersion = o.reportsToOutput = true),
     "as -showversion, on standard output"},
    {Compatibility, "-fullversion", DO(setAction(o, Action::FullVersion, false)),
     "print the JDK's version in one line"},
    {Compatibility, "--full-version", DO(setAction(o, Action::FullVersion, true)), "the same, on standard output"},
    {Compatibility, "--help", DO(setAction(o, Action::Help, true)), "as -help, on standard output"},
    {Compatibility, "--help-extra", DO(setAction(o, Action::ExtraHelp, true)), "as -X, on standard output"},
    {Compatibility, "-verbosegc", DO(setVerbose(values, "gc")), "as -verbose:gc"},
    {Compatibility, "-Xinternalversion", DO(setAction(o, Action::InternalVersion, true)),
     "print the VM's name and version"},
    {Compatibility, "-Xmaxjitcodesize<SIZE>", DO(options::applyOption(values, fmt::format("-XX:ReservedCodeCacheSize={}", v))),
     "as -XX:ReservedCodeCacheSize"},
    {Compatibility, "-Xcomp", DO(addCompilerOptions(values, "count=1,sync")), "as -Xjit:count=1,sync"},
    {Compatibility, "-Xbatch", DO(addCompilerOptions(values, "sync")), "as -Xjit:sync"},
    {Compatibility, "-Xmixed", DO(addCompilerOptions(values, "")), "as -Xjit"},
    {Compatibility, "-server|-client|-debug|-noasyncgc|-checksource|-cs|-Xdebug|-Xfuture|-Xnoagent|-Xincgc",
     handler<ignore>, "ignored"},
    {Compatibility, "--illegal-access=|-splash:|-Xoss|-Xdock:|-Xminf|-Xmaxf<VALUE>",
     handler<ignore>, "ignored"},
};
// clang-format on

#undef DO

}  // namespace
}  // namespace vm::launcher
