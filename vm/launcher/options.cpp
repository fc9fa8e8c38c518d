#include "vm/launcher/options.h"

#include <fmt/core.h>

#include <algorithm>
#include <deque>
#include <utility>

#include "options/help.h"
#include "options/parsing.h"
#include "port/file.h"
#include "port/system.h"
#include "vm/flags/parsing.h"
#include "vm/jvmti/agent_libraries.h"
#include "vm/launcher/release_options.h"

namespace vm::launcher {
namespace {

constexpr size_t kMaxArgumentFileBytes = size_t{16} << 20;
constexpr std::string_view kCommandLine = "the command line";
constexpr std::string_view kShebangLine = "the #! line";

struct Argument {
  std::string text;
  std::string origin;
  bool mayBeFile = false;
};

// The kernel passes all that follows the interpreter in a script's #! line as one word.
bool isShebangLine(const Argument& argument) {
  return argument.origin == kCommandLine && argument.text.starts_with("--source") &&
         argument.text.find_first_of(" \t") != std::string::npos;
}

std::string describeSource(const std::string& origin) { return origin == kCommandLine ? "" : " (from " + origin + ")"; }

Problem describeUnknown(const std::string& spelling, const std::string& source) {
  if (options::findOption(spelling + ":").option != nullptr && spelling.find(':') == std::string::npos)
    return fmt::format("{}{} needs a value after a colon; -X lists the forms", spelling, source);
  return fmt::format("unknown option {}{}\n  help: the nearest known option is {}; -help and -X list them all",
                     spelling, source, options::nearestOption(spelling));
}

class Parser {
 public:
  explicit Parser(Environment environment) : environment_(environment) {}

  ParsedOptions parse(const Words& commandLine) {
    // A later option overrides an earlier option, so the sources are read from the lowest precedence to the highest.
    readVariable("JAVA_TOOL_OPTIONS", "", false);
    readVariable("JDK_JAVA_OPTIONS", "NOTE: ", true);
    for (const std::string& word : commandLine) waiting_.push_back({word, std::string(kCommandLine), true});
    readCommandLine();
    readVariable("_JAVA_OPTIONS", "", false);
    if (const std::optional<flags::Refusal> refusal = flags::firstRefusal(values_); refusal && !unknownOption_)
      unknownOption_ =
          fmt::format("-XX:{}{}: {}", refusal->use.text, describeSource(refusal->use.origin), refusal->reason);
    if (unknownOption_ && !options_.ignoresUnknownOptions) fail(unknownOption_);
    if (!problem_) finish();
    return {std::move(options_), std::move(values_), problem_, notes_};
  }

 private:
  void fail(Problem problem) {
    if (!problem_) problem_ = std::move(problem);
    waiting_.clear();
  }

  // -XX:+IgnoreUnrecognizedVMOptions also covers the options that precede it, so an unknown option is refused only when
  // all sources have been read.
  void skipUnknown(const Argument& argument, Problem problem) {
    if (!argument.text.starts_with('-')) return fail(std::move(problem));
    if (!unknownOption_) unknownOption_ = std::move(problem);
    options_.process.vmArguments.push_back(argument.text);
  }

  // Returns the next argument, expanding @files as it goes. A leading @@ stands for a literal @.
  std::optional<Argument> next() {
    while (!waiting_.empty() && !problem_) {
      Argument argument = std::move(waiting_.front());
      waiting_.pop_front();
      if (!argument.mayBeFile || !options_.expandsFiles || !argument.text.starts_with('@') || argument.text == "@")
        return argument;
      argument.text.erase(0, 1);
      if (argument.text.starts_with('@')) return argument;
      expandFile(argument.text);
    }
    return std::nullopt;
  }

  Words wordsOfFile(std::string_view kind, const std::string& path) {
    const OrProblem<std::string> text = port::readFile(path, kMaxArgumentFileBytes);
    if (text.failed()) {
      fail(fmt::format("cannot read the {} file {}: {}", kind, path, text.problem().text()));
    } else if (text->find('\0') != std::string::npos) {
      fail(fmt::format("the {} file {} is not text, or is in UTF-16; save it as UTF-8", kind, path));
    }
    return problem_ ? Words() : splitArgumentFile(*text);
  }

  void expandFile(const std::string& path) {
    const Words words = wordsOfFile("argument", path);
    for (size_t i = words.size(); i-- > 0;) waiting_.push_front({words[i], "@" + path});
  }

  void readVariable(const char* name, std::string_view notePrefix, bool allowsFiles) {
    const char* text = environment_(name);
    if (text == nullptr) return;
    notes_ += fmt::format("{}Picked up {}: {}\n", notePrefix, name, text);
    std::optional<Words> words = splitVariable(text);
    if (!words) return fail(fmt::format("{} has a quote that is not closed", name));
    for (const std::string& word : *words) waiting_.push_back({word, name, allowsFiles});
    applyAllWaiting(name);
  }

  void readCommandLine() {
    while (options_.target.empty()) {
      std::optional<Argument> argument = next();
      if (!argument) break;
      if (!argument->text.starts_with('-')) {
        setTarget(argument->text);
        break;
      }
      isShebangLine(*argument) ? splitShebangLine(argument->text) : apply(*argument);
    }
    for (Argument& argument : waiting_) options_.programArguments.push_back(std::move(argument.text));
    waiting_.clear();
  }

  void splitShebangLine(const std::string& line) {
    const std::optional<Words> words = splitVariable(line);
    if (!words) return fail(fmt::format("{} has a quote that is not closed", line));
    for (size_t i = words->size(); i-- > 0;) waiting_.push_front({(*words)[i], std::string(kShebangLine), true});
  }

  void setTarget(const std::string& target) {
    options_.target = target;
    if (options_.mode != LaunchMode::None) return;
    bool isSource = options_.expectsSource || (target.ends_with(".java") && port::fileExists(target));
    options_.mode = isSource ? LaunchMode::Source : LaunchMode::Class;
    // `java` adds this option, and programs can see it. It is only recorded: without a main module those
    // are the root modules anyway, and a module option would rule out the snapshot.
    if (isSource) options_.process.vmArguments.emplace_back("--add-modules=ALL-DEFAULT");
  }

  void apply(const Argument& argument) {
    std::string spelling = argument.text;
    std::string source = describeSource(argument.origin);
    if (Problem problem = checkOptionSuitsRelease(spelling)) return skipUnknown(argument, problem);
    options::Match match = options::findOption(argument.text);
    if (match.option == nullptr) return skipUnknown(argument, describeUnknown(spelling, source));
    std::optional<Argument> following = match.value ? std::nullopt : next();
    if (!match.value && !following)
      return fail(fmt::format("{}{} needs {} after it", spelling, source, match.option->spelling.valueName));
    std::string_view value = match.value ? *match.value : following->text;
    if (following) spelling += " " + following->text;
    values_.setOrigin(argument.origin);
    if (Problem problem = match.option->set(values_, value)) {
      problem = fmt::format("{}{}: {}", spelling, source, problem.text());
      return flags::isForeignFlag(argument.text) ? skipUnknown(argument, problem) : fail(problem);
    }
    if (options_.optionFiles.empty()) recordVmArgument(match.option->spelling, argument.text, value);
    for (const std::string& path : std::exchange(options_.optionFiles, {})) readOptionsFile(argument, path, "");
    for (const std::string& path : std::exchange(options_.flagFiles, {})) readOptionsFile(argument, path, "-XX:");
  }

  // The file's options take the place of the one that names it.
  void readOptionsFile(const Argument& naming, const std::string& path, const std::string& prefix) {
    if (naming.origin.starts_with("-XX:"))
      return fail(fmt::format("{} is not allowed in {}", naming.text, naming.origin));
    std::deque<Argument> later = std::exchange(waiting_, {});
    for (const std::string& word : wordsOfFile("options", path)) waiting_.push_back({prefix + word, naming.text});
    applyAllWaiting(naming.text);
    if (!problem_) waiting_ = std::move(later);
  }

  // For a source other than the command line, which alone may choose what to launch.
  void applyAllWaiting(std::string_view source) {
    while (std::optional<Argument> argument = next()) {
      const auto before = std::pair(options_.mode, options_.action);
      apply(*argument);
      if (before != std::pair(options_.mode, options_.action))
        fail(fmt::format("{} is not allowed in {}", argument->text, source));
    }
  }

  // Records an option for RuntimeMXBean.getInputArguments, which leaves out the options that only choose what to
  // launch.
  void recordVmArgument(const options::Spelling& spelling, const std::string& text, std::string_view value) {
    std::string_view name = spelling.canonicalName();
    for (std::string_view launching : {"--class-path", "-jar", "--module", "--source", "-showversion"}) {
      if (name == launching) return;
    }
    options_.process.vmArguments.push_back(spelling.form == options::Form::Separate ? fmt::format("{}={}", name, value)
                                                                                    : text);
  }

  void finish() {
    if (options_.expectsSource && (options_.mode == LaunchMode::Jar || options_.mode == LaunchMode::Module))
      return fail(fmt::format("{} is not allowed with --source", options_.mode == LaunchMode::Jar ? "-jar" : "-m"));
    if (options_.mode == LaunchMode::Jar) {
      if (options_.target.empty()) return fail("-jar needs the path of a jar after it");
      options_.classPath = options_.target;
    } else if (const char* path = environment_("CLASSPATH"); path != nullptr && !options_.classPath) {
      options_.classPath = expandClassPath(path);
    }
    // An empty class path also means the working folder, but programs can see which of the two `java` has chosen.
    const bool isClassOrSource = options_.mode == LaunchMode::Class || options_.mode == LaunchMode::Source;
    if (!options_.classPath && isClassOrSource && !options_.expectsSource) options_.classPath = ".";
    // java.instrument is one of the default root modules, and naming it when they apply would rule out the snapshot.
    const bool hasDefaultRoots =
        options_.mode != LaunchMode::Module && options_.process.property("jdk.module.limitmods") == nullptr;
    if (!hasDefaultRoots && jvmti::hasJavaAgent(values_)) options_.addNumberedProperty("addmods", "java.instrument");
    if (options_.startsManagementAgent) options_.addNumberedProperty("addmods", "jdk.management.agent");
    options_.process.handlesSignals = !options_.leavesSignals;
  }

  Environment environment_;
  options::Values values_;
  Options& options_ = values_.edit<Options>();
  Problem problem_;
  Problem unknownOption_;  // the first
  std::string notes_;
  std::deque<Argument> waiting_;
};

}  // namespace

ParsedOptions parseOptions(const Words& commandLine, Environment environment) {
  return Parser(environment).parse(commandLine);
}

std::string helpText() {
  return "Usage: vm [options] CLASS [arguments]\n"
         "       vm [options] -jar FILE [arguments]\n"
         "       vm [options] -m MODULE[/CLASS] [arguments]\n"
         "       vm [options] FILE.java [arguments]\n\n"
         "Options, which may also come from @FILE, JAVA_TOOL_OPTIONS and JDK_JAVA_OPTIONS:\n" +
         options::helpText({options::Topic::Standard});
}

std::string extraHelpText() {
  using enum options::Topic;
  return options::helpText({Memory, Execution, Diagnosis, HotSpot});
}

}  // namespace vm::launcher
