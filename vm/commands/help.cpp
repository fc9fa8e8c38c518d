// The command `help`, in the layout that users of jcmd know.
#include <fmt/format.h>

#include "vm/commands/registry.h"

namespace vm::commands {
namespace {

constexpr Parameter kAll{"-all", Type::Boolean, "Also say what each command does", {.byDefault = "false"}};
constexpr Parameter kName{"command name", Type::Text, "The command to describe", {.isPositional = true}};
constexpr const Parameter* kParameters[] = {&kAll, &kName};

std::string lineOf(const ParameterDescription& parameter) {
  return fmt::format("\t{} : {} {} ({}, {})\n", parameter.name, parameter.isMandatory ? "" : "[optional]",
                     parameter.help, parameter.type,
                     parameter.byDefault.empty() ? "no default value" : parameter.byDefault);
}

Result<std::string> syntaxOf(Thread& thread, const Command& command) {
  if (command.details.ownSyntax.help != nullptr) return command.details.ownSyntax.help(thread, command);
  std::string usage;
  std::string positionals;
  std::string options;
  for (const ParameterDescription& parameter : TRY(describeParameters(thread, command))) {
    (parameter.isPositional ? positionals : options) += lineOf(parameter);
    if (!parameter.isPositional) continue;
    usage += parameter.isMandatory ? fmt::format(" <{}>", parameter.name) : fmt::format(" [<{}>]", parameter.name);
  }
  std::string text = fmt::format("Syntax : {}{}{}\n", command.name, options.empty() ? "" : " [options]", usage);
  if (!positionals.empty()) text += "\nArguments:\n" + positionals;
  if (!options.empty()) text += "\nOptions: (each is written NAME or NAME=VALUE)\n" + options;
  return text;
}

std::string listCommands(const Arguments& arguments) {
  std::string text = "The following commands are available:\n";
  for (const Command* command : commandsFor(arguments.source())) {
    text += fmt::format("{}\n", command->name);
    if (arguments.isOn(kAll)) text += fmt::format("\t{}\n\n", command->help);
  }
  return text + "\nTo read about one of them, use 'help <command>'.\n";
}

Result<Answer> help(Thread& thread, const Arguments& arguments) {
  if (!arguments.has(kName)) return Answer{listCommands(arguments)};
  const Command* command = findCommand(arguments.text(kName), arguments.source());
  if (command == nullptr)
    return Answer{fmt::format("Help unavailable : '{}' : No such command\n", arguments.text(kName))};
  const bool runsJava = command->details.ownSyntax.describe != nullptr;
  const SuspensionScope suspension(
      thread, runsJava || arguments.source() != Source::Attach ? Suspension::Obeyed : Suspension::Ignored);
  const std::string syntax = TRY(syntaxOf(thread, *command));
  return Answer{
      fmt::format("{}\n{}\n\nImpact: {}\n\n{}", command->name, command->help, command->details.impact, syntax)};
}

VM_COMMAND Command kHelp{"help",
                         "List the commands, or describe one of them.",
                         help,
                         {.parameters = kParameters, .suspension = Suspension::Ignored}};

}  // namespace
}  // namespace vm::commands
