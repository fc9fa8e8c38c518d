// Parses the command line, the environment variables and the argument files into the launcher's settings.
#pragma once

#include <map>

#include "options/values.h"
#include "port/problem.h"
#include "vm/classes/boot_class_path.h"
#include "vm/launcher/arguments.h"
#include "vm/runtime/process.h"

namespace vm::launcher {

// The numbers must match the launch modes of sun.launcher.LauncherHelper.
enum class LaunchMode : uint8_t { None, Class, Jar, Module, Source };

enum class Action : uint8_t {
  Run,
  DryRun,
  Help,
  ExtraHelp,
  EmitDdr,
  RefreshManual,
  MakeSnapshot,
  Version,
  FullVersion,
  InternalVersion,
  InitialFlags,
  ListModules,
  DescribeModule,
  ValidateModules
};

enum class Sharing : uint8_t { Off, IfPossible, Required };

// The launcher's own settings. Every other subsystem finds its settings in the options::Values.
struct Options {
  Action action = Action::Run;
  std::string actionArgument;
  bool reportsToOutput = false;  // as --help and --version do; -help and -version write to standard error
  bool showsVersion = false;
  std::string showSettings;

  LaunchMode mode = LaunchMode::None;
  std::string target;  // the class, jar, module or source file
  Words programArguments;
  std::optional<std::string> classPath;
  BootPaths bootPaths;
  std::string javaHome;  // as programs see it: the JDK of bootPaths, or a home of links to its files
  bool isJdkTool = false;

  Process process;
  Sharing sharing = Sharing::IfPossible;
  bool interpretsOnly = false;
  Problem compilerProblem;  // the first error in the sub-options of -Xjit
  bool startsManagementAgent = false;
  bool leavesSignals = false;
  bool printsFinalFlags = false;
  bool printsChangedFlags = false;
  bool printsGivenFlags = false;
  Words optionFiles;  // named by -XX:VMOptionsFile, and not yet read
  Words flagFiles;    // likewise, by -XX:Flags

  bool expandsFiles = true;
  bool expectsSource = false;
  bool ignoresUnknownOptions = false;
  std::map<std::string, int> repeatCounts;  // how often each module option has been used, to number its properties

  void setProperty(std::string name, std::string_view value) {
    process.properties.push_back({std::move(name), std::string(value)});
  }
  // The JDK reads a repeatable module option from numbered properties: jdk.module.addopens.0, jdk.module.addopens.1,
  // and so on.
  void addNumberedProperty(const std::string& name, std::string_view value) {
    setProperty("jdk.module." + name + "." + std::to_string(repeatCounts[name]++), value);
  }
};

// Looks up an environment variable, and returns null if it is not set.
using Environment = const char* (*)(const char* name);

struct ParsedOptions {
  Options options;
  options::Values values;
  Problem problem;
  std::string notes;  // to be printed on standard error, whether or not there is a problem
};

// Accepts the options of the running release.
ParsedOptions parseOptions(const Words& commandLine, Environment environment);

std::string helpText();
std::string extraHelpText();

}  // namespace vm::launcher
