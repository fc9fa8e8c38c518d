#include "jit/commands.h"

#include <fmt/core.h>

#include <algorithm>

#include "options/option.h"
#include "port/file.h"
#include "vm/flags/tuning_flags.h"
#include "vm/model/class.h"
#include "vm/model/members.h"
#include "vm/support/text.h"

namespace jit {
namespace {

// By Command.
constexpr std::string_view kNames[] = {"exclude", "compileonly", "inline", "dontinline", "blackhole", "print"};
// These set one of HotSpot's own tunings for a method, as does the name of any flag that tunes HotSpot.
constexpr std::string_view kTuningCommands[] = {"option", "memlimit", "vectorize", "backgroundcompilation"};
constexpr std::string_view kSpace = " \t";
constexpr size_t kMostFileBytes = size_t{1} << 20;

std::string_view trimmed(std::string_view text) {
  text.remove_prefix(std::min(text.find_first_not_of(kSpace), text.size()));
  return text.substr(0, text.find_last_not_of(kSpace) + 1);
}

bool matches(std::string_view pattern, std::string_view name) {
  const bool isOpenAtStart = pattern.starts_with('*');
  pattern.remove_prefix(isOpenAtStart ? 1 : 0);
  const bool isOpenAtEnd = pattern.ends_with('*');
  pattern.remove_suffix(isOpenAtEnd ? 1 : 0);
  if (isOpenAtStart) return isOpenAtEnd ? name.find(pattern) != name.npos : name.ends_with(pattern);
  return isOpenAtEnd ? name.starts_with(pattern) : name == pattern;
}

bool hasInnerStar(std::string_view name) {
  return name.size() > 2 && name.substr(1, name.size() - 2).find('*') != name.npos;
}

Problem addLines(Commands& commands, std::string_view text) {
  for (int number = 1; !text.empty(); ++number) {
    std::string_view line = text.substr(0, text.find_first_of("\r\n"));
    text.remove_prefix(line.size());
    text.remove_prefix(text.starts_with("\r\n") ? 2 : std::min<size_t>(1, text.size()));
    if (Problem problem = commands.add(vm::takeUntil(line, '#')))
      return fmt::format("line {}: {}", number, problem.text());
  }
  return {};
}

Problem addCommand(Commands& commands, std::string_view line) { return commands.add(line); }

// `java` runs on without the file, and start scripts rely on that.
Problem addFile(Commands& commands, std::string_view path) {
  constexpr std::string_view kByteOrderMark = "\xef\xbb\xbf";
  if (path.empty()) return {};
  if (!port::fileExists(std::string(path))) {
    port::warn(fmt::format("-XX:CompileCommandFile: there is no file {}", path));
    return {};
  }
  const OrProblem<std::string> text = port::readFile(std::string(path), kMostFileBytes);
  if (text.failed()) return text.problem();
  return addLines(commands,
                  std::string_view(*text).substr(text->starts_with(kByteOrderMark) ? kByteOrderMark.size() : 0));
}

Problem addCompileOnly(Commands& commands, std::string_view patterns) {
  while (!patterns.empty()) {
    std::string pattern(vm::takeUntil(patterns, ','));
    if (pattern.find_first_of(".:") == pattern.npos) pattern += ".*";  // a class alone stands for all its methods
    if (Problem problem = commands.add(Command::CompileOnly, pattern)) return problem;
  }
  return {};
}

// clang-format off
VM_OPTION options::Declaration kOptions[] = {
    {"-XX", "CompileCommand=<COMMAND,METHOD>", options::handler<addCommand>,
     "exclude, compileonly, inline, dontinline, blackhole or print these methods",
     {.notes = "See [commands for the compiler](jit.md#commands-for-the-compiler)"}},
    {"-XX", "CompileCommandFile=<FILE>", options::handler<addFile>, "read such commands from a file, one on each line"},
    {"-XX", "CompileOnly=<METHOD,...>", options::handler<addCompileOnly>, "as the command compileonly"},
};
// clang-format on

}  // namespace

Problem Commands::add(std::string_view line) {
  line = trimmed(line);
  const std::string_view word = line.substr(0, line.find_first_of(", \t"));
  const std::string name = vm::inLowerCase(word);
  isQuiet_ |= name == "quiet";
  if (line.empty() || name == "quiet") return {};
  const auto* known = std::ranges::find(kNames, name);
  if (known == std::end(kNames)) {
    if (std::ranges::count(kTuningCommands, name) != 0 || vm::flags::isTuningFlag(word)) return {};
    return fmt::format(
        "there is no command '{}'; there are exclude, compileonly, inline, dontinline, blackhole, print and quiet",
        word);
  }
  std::string_view pattern = line.substr(std::min(word.size() + 1, line.size()));
  // A command may end in the value of its switch.
  if (pattern.ends_with(",false")) return {};
  if (pattern.ends_with(",true")) pattern = pattern.substr(0, pattern.rfind(','));
  if (Problem problem = add(static_cast<Command>(known - kNames), pattern)) return problem;
  const Rule& rule = rules_.back();
  if (!isQuiet_) {
    confirmations_ += fmt::format("CompileCommand: {0} {1}.{2}{3} bool {0} = true\n", name, rule.className,
                                  rule.methodName, rule.descriptorStart);
  }
  return {};
}

// A method is written java.lang.String::length, or java/lang/String.length with a dot, a space or a comma.
Problem Commands::add(Command command, std::string_view pattern) {
  const size_t open = std::min(pattern.find('('), pattern.size());
  std::string_view names = trimmed(pattern.substr(0, open));
  if (names.ends_with(',')) names.remove_suffix(1);
  const size_t colons = names.find("::");
  const size_t split = colons != names.npos ? colons : names.find_last_of("., \t");
  if (split == names.npos || split == 0)
    return fmt::format("'{}' is no method; write java.lang.String::length, with * at either end of a name", pattern);
  Rule rule{command, std::string(trimmed(names.substr(0, split))),
            std::string(names.substr(split + (colons != names.npos ? 2 : 1))),
            std::string(trimmed(pattern.substr(open)))};
  std::ranges::replace(rule.className, '.', '/');
  std::ranges::replace(rule.descriptorStart, '.', '/');
  if (rule.methodName.empty()) return fmt::format("'{}' lacks the method's name", pattern);
  if (hasInnerStar(rule.className) || hasInnerStar(rule.methodName))
    return fmt::format("'{}' has a * in the middle of a name, where only either end may have one", pattern);
  rules_.push_back(std::move(rule));
  given_ |= 1U << static_cast<int>(command);
  return {};
}

bool Commands::search(Command command, const vm::Method& method) const {
  return std::ranges::any_of(rules_, [&](const Rule& rule) {
    return rule.command == command && matches(rule.methodName, method.name->text()) &&
           matches(rule.className, method.holder->name->text()) &&
           method.descriptor->text().starts_with(rule.descriptorStart);
  });
}

}  // namespace jit
