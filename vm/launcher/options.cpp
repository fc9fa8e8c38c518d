#include "vm/launcher/options.h"

#include <fmt/core.h>

#include <algorithm>
#include <deque>

#include "port/file.h"
#include "port/system.h"
#include "vm/launcher/option_table.h"

namespace vm::launcher {
namespace {

constexpr size_t kMaxArgumentFileBytes = size_t{16} << 20;
constexpr std::string_view kCommandLine = "the command line";

struct Argument {
  std::string text;
  std::string origin;
  bool mayBeFile = false;
};

struct Match {
  const Option* option = nullptr;
  size_t nameLength = 0;
  std::optional<std::string_view> value;  // nothing if it is the next word
};

template <typename F>
void forEachName(F visit) {
  for (std::span<const Option> table : {standardOptions(), extraOptions()}) {
    for (const Option& option : table) {
      for (std::string_view rest = option.names; !rest.empty();) visit(option, takeUntil(rest, ' '));
    }
  }
}

// The longest name wins, so that -Xmns is not -Xmn.
Match findOption(std::string_view text) {
  Match best;
  forEachName([&](const Option& option, std::string_view name) {
    if (!text.starts_with(name) || name.size() <= best.nameLength) return;
    std::string_view rest = text.substr(name.size());
    bool isSeparate = option.form == OptionForm::Separate;
    if (rest.empty() && isSeparate) {
      best = {&option, name.size(), std::nullopt};
    } else if (rest.empty() || option.form == OptionForm::Joined) {
      best = {&option, name.size(), rest};
    } else if ((option.form == OptionForm::Optional && rest[0] == ':') ||
               (isSeparate && name[1] == '-' && rest[0] == '=')) {
      best = {&option, name.size(), rest.substr(1)};
    }
  });
  return best;
}

std::string nearestOption(std::string_view text) {
  // Compared with the same value after it, a name is as near as its own misspelling makes it.
  size_t valueStart = std::min(text.find_first_of("=0123456789"), text.size());
  Words candidates;
  forEachName([&](const Option& option, std::string_view name) {
    if (option.help.empty() || name.starts_with("-X") != text.starts_with("-X")) return;
    bool takesValue = option.form == OptionForm::Joined && !name.ends_with('=');
    size_t start = name.ends_with(':') && text.find(':') != text.npos ? text.find(':') + 1 : valueStart;
    candidates.push_back(std::string(name).append(takesValue ? text.substr(start) : ""));
    if (option.form == OptionForm::Optional && text.find(':') != text.npos) {
      candidates.push_back(std::string(name).append(text.substr(text.rfind(':'))));
    }
  });
  return std::string(nearestWord(text, {candidates.begin(), candidates.end()}));
}

class Parser {
 public:
  explicit Parser(Environment environment) : environment_(environment) {}

  ParsedOptions parse(const Words& commandLine) {
    // It holds for the options before it too.
    options_.ignoresUnknownOptions = std::ranges::count(commandLine, "-XX:+IgnoreUnrecognizedVMOptions") != 0;
    readVariable("JAVA_TOOL_OPTIONS", "", false);
    readVariable("JDK_JAVA_OPTIONS", "NOTE: ", true);
    for (const std::string& word : commandLine) waiting_.push_back({word, std::string(kCommandLine), true});
    readCommandLine();
    readVariable("_JAVA_OPTIONS", "", false);
    if (!problem_) finish();
    return {std::move(options_), problem_, notes_};
  }

 private:
  void fail(Problem problem) {
    if (!problem_) problem_ = std::move(problem);
    waiting_.clear();
  }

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

  void expandFile(const std::string& path) {
    std::optional<std::string> text = port::readFile(path, kMaxArgumentFileBytes);
    if (!text) return fail(fmt::format("cannot read the argument file {}: {}", path, port::lastErrorText()));
    if (text->find('\0') != std::string::npos)
      return fail(fmt::format("the argument file {} is not text, or is in UTF-16; save it as UTF-8", path));
    Words words = splitArgumentFile(*text);
    for (size_t i = words.size(); i-- > 0;) waiting_.push_front({words[i], "@" + path});
  }

  void readVariable(const char* name, std::string_view notePrefix, bool allowsFiles) {
    const char* text = environment_(name);
    if (text == nullptr) return;
    notes_ += fmt::format("{}Picked up {}: {}\n", notePrefix, name, text);
    std::optional<Words> words = splitVariable(text);
    if (!words) return fail(fmt::format("{} has a quote that is not closed", name));
    for (const std::string& word : *words) waiting_.push_back({word, name, allowsFiles});
    while (std::optional<Argument> argument = next()) {
      auto before = std::pair(options_.mode, options_.action);
      apply(*argument);
      if (before != std::pair(options_.mode, options_.action))
        fail(fmt::format("{} is not allowed in {}", argument->text, name));
    }
  }

  void readCommandLine() {
    while (options_.target.empty()) {
      std::optional<Argument> argument = next();
      if (!argument) break;
      if (!argument->text.starts_with('-')) {
        setTarget(argument->text);
        break;
      }
      apply(*argument);
    }
    for (Argument& argument : waiting_) options_.programArguments.push_back(std::move(argument.text));
    waiting_.clear();
  }

  void setTarget(const std::string& target) {
    options_.target = target;
    if (options_.mode != LaunchMode::None) return;
    bool isSource = options_.expectsSource || (target.ends_with(".java") && port::fileExists(target));
    options_.mode = isSource ? LaunchMode::Source : LaunchMode::Class;
    if (isSource) apply({"--add-modules=ALL-DEFAULT"});
  }

  void apply(const Argument& argument) {
    std::string spelling = argument.text;
    std::string source = argument.origin == kCommandLine ? "" : " (from " + argument.origin + ")";
    Match match = findOption(argument.text);
    if (match.option == nullptr) {
      if (options_.ignoresUnknownOptions && spelling.starts_with("-X")) return;
      if (findOption(spelling + ":").option != nullptr && spelling.find(':') == std::string::npos)
        return fail(fmt::format("{}{} needs a value after a colon; -X lists the forms", spelling, source));
      return fail(fmt::format("unknown option {}{}\n  help: the nearest known option is {}; -help and -X list them all",
                              spelling, source, nearestOption(spelling)));
    }
    std::optional<Argument> following = match.value ? std::nullopt : next();
    if (!match.value && !following)
      return fail(fmt::format("{}{} needs {} after it", spelling, source, match.option->valueName));
    std::string_view value = match.value ? *match.value : following->text;
    if (following) spelling += " " + following->text;
    if (Problem problem = match.option->apply(options_, value))
      return fail(fmt::format("{}{}: {}", spelling, source, problem.text()));
    recordVmArgument(*match.option, argument.text, value);
  }

  // As the JDK reports them: without those that only choose what to launch.
  void recordVmArgument(const Option& option, const std::string& text, std::string_view value) {
    std::string_view name = option.names.substr(option.names.rfind(' ') + 1);
    for (std::string_view launching : {"--class-path", "-jar", "--module", "--source", "-showversion", "-client"}) {
      if (name == launching) return;
    }
    options_.process.vmArguments.push_back(option.form == OptionForm::Separate ? fmt::format("{}={}", name, value)
                                                                               : text);
  }

  void finish() {
    if (options_.mode == LaunchMode::Jar) {
      if (options_.target.empty()) return fail("-jar needs the path of a jar after it");
      options_.classPath = options_.target;
    } else if (const char* path = environment_("CLASSPATH"); path != nullptr && !options_.classPath) {
      options_.classPath = expandClassPath(path);
    }
    auto shareOfMemory = [](double percent) {
      return static_cast<size_t>(static_cast<double>(port::physicalMemoryBytes()) * percent / 100);
    };
    gc::Settings& heap = options_.heap;
    if (heap.maxBytes == 0 && options_.maxHeapPercent > 0) heap.maxBytes = shareOfMemory(options_.maxHeapPercent);
    if (heap.initialBytes == 0 && options_.initialHeapPercent > 0) {
      heap.initialBytes =
          std::min(shareOfMemory(options_.initialHeapPercent), heap.maxBytes == 0 ? SIZE_MAX : heap.maxBytes);
    }
    options_.log.arguments = options_.process.vmArguments;
  }

  Environment environment_;
  Options options_;
  Problem problem_;
  std::string notes_;
  std::deque<Argument> waiting_;
};

std::string describe(std::span<const Option> table) {
  constexpr size_t kHelpColumn = 30;
  std::string text;
  for (const Option& option : table) {
    if (option.help.empty()) continue;
    std::string usage = "  ";
    for (char c : option.names) usage += c == ' ' ? ", " : std::string(1, c);
    if (option.form == OptionForm::Separate) usage += ' ';
    usage +=
        option.form == OptionForm::Optional ? fmt::format("[:{}]", option.valueName) : std::string(option.valueName);
    if (usage.size() + 2 > kHelpColumn) {
      text += usage + "\n";
      usage.clear();
    }
    text += fmt::format("{:{}}{}\n", usage, kHelpColumn, option.help);
  }
  return text;
}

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
         describe(standardOptions());
}

std::string extraHelpText() { return describe(extraOptions()); }

}  // namespace vm::launcher
