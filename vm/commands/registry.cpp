#include "vm/commands/registry.h"

#include <fmt/format.h>

#include <algorithm>

#include "options/parsing.h"
#include "port/memory.h"

// The linker defines these for a section whose name is an identifier.
extern const vm::commands::Command commandsStart[] asm("__start_vm_commands");
extern const vm::commands::Command commandsEnd[] asm("__stop_vm_commands");

namespace vm::commands {
namespace {

// The JDK's tools and JDK Mission Control know these words.
const char* nameOf(Type type) {
  constexpr const char* kNames[] = {"BOOLEAN", "INT", "MEMORY SIZE", "STRING", "FILE"};
  return kNames[static_cast<size_t>(type)];
}

Problem unknownCommand(std::string_view name, Source source) {
  std::vector<std::string_view> names;
  for (const Command* command : commandsFor(source)) names.emplace_back(command->name);
  return fmt::format("Unknown diagnostic command '{}'. The nearest is {}, and help lists them all.", name,
                     options::nearestWord(name, names));
}

Result<Answer> run(Thread& thread, const Command& command, const Arguments& arguments) {
  // A Java thread that calls the bean always obeys a debugger. Only the attach listener may go on without it.
  const bool mayIgnore = arguments.source() == Source::Attach;
  const SuspensionScope suspension(thread, mayIgnore ? command.details.suspension : Suspension::Obeyed);
  const port::MemoryScope memory(port::MemoryCategory::Tools);
  const HandleScope scope(thread);
  return command.run(thread, arguments);
}

Result<Answer> parseAndRun(Thread& thread, const Command& command, const std::vector<Word>& words,
                           std::string_view rawText, Source source) {
  OrProblem<Arguments::Values> values = matchParameters(command, words);
  if (values.failed()) return Answer::refusal(values.problem());
  return run(thread, command, Arguments(source, rawText, std::move(*values)));
}

}  // namespace

std::vector<const Command*> commandsFor(Source source) {
  std::vector<const Command*> found;
  for (const Command& command : std::span<const Command>(commandsStart, commandsEnd)) {
    if (command.details.releases.hasRunning() && (source != Source::Bean || command.details.isInBean))
      found.push_back(&command);
  }
  std::ranges::sort(found, {}, [](const Command* command) { return std::string_view(command->name); });
  return found;
}

const Command* findCommand(std::string_view name, Source source) {
  for (const Command* command : commandsFor(source)) {
    if (command->name == name) return command;
  }
  return nullptr;
}

Result<std::vector<ParameterDescription>> describeParameters(Thread& thread, const Command& command) {
  if (command.details.ownSyntax.describe != nullptr) return command.details.ownSyntax.describe(thread, command);
  std::vector<ParameterDescription> descriptions;
  for (const Parameter* parameter : command.details.parameters) {
    descriptions.push_back({parameter->name, parameter->help, nameOf(parameter->type), parameter->details.byDefault,
                            parameter->details.isPositional, parameter->details.isMandatory});
  }
  return descriptions;
}

Result<Answer> execute(Thread& thread, std::string_view line, Source source) {
  const std::string_view name = takeName(line);
  const Command* command = findCommand(name.empty() ? "help" : name, source);
  if (command == nullptr) return Answer::refusal(unknownCommand(name, source));
  if (line.find('\n') != std::string_view::npos) return Answer::refusal("A diagnostic command must be on one line.");
  if (line == "-h" || line == "-help" || line == "--help")
    return parseAndRun(thread, *findCommand("help", source), {{.text = command->name}}, name, source);
  if (command->details.ownSyntax.describe != nullptr) return run(thread, *command, Arguments(source, line, {}));
  const OrProblem<std::vector<Word>> words = splitWords(line);
  if (words.failed()) return Answer::refusal(words.problem());
  return parseAndRun(thread, *command, *words, line, source);
}

Result<Answer> execute(Thread& thread, std::string_view name, const std::vector<Word>& words, Source source) {
  return parseAndRun(thread, *findCommand(name, Source::Vm), words, "", source);
}

}  // namespace vm::commands
