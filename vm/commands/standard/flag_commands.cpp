// The commands that read and change the flags and the log.
#include <string>

#include "vm/commands/command.h"
#include "vm/flags/flags.h"
#include "vm/logging/logging.h"

namespace vm::commands {
namespace {

Answer outcomeOf(const Problem& problem) { return problem ? Answer::refusal(problem) : Answer{}; }

constexpr Parameter kAll{"-all", Type::Boolean, "Print a table of all the flags", {.byDefault = "false"}};
constexpr const Parameter* kListParameters[] = {&kAll};

Result<Answer> listFlags(Thread& /*thread*/, const Arguments& arguments) {
  return Answer{arguments.isOn(kAll) ? flags::formatTable() : flags::formatChanged()};
}

constexpr Parameter kName{"flag name", Type::Text, "A manageable flag", {.isPositional = true, .isMandatory = true}};
constexpr Parameter kValue{
    "string value", Type::Text, "Its new value; true or false for a switch", {.isPositional = true}};
constexpr const Parameter* kSetParameters[] = {&kName, &kValue};

Result<Answer> setFlag(Thread& /*thread*/, const Arguments& arguments) {
  const flags::Origin origin = arguments.source() == Source::Attach ? flags::Origin::Attach : flags::Origin::Management;
  return outcomeOf(flags::set(arguments.text(kName), arguments.text(kValue), origin));
}

constexpr Parameter kWhat{"what", Type::Text, "The tags and levels to log, as in -Xlog"};
constexpr Parameter kOutput{"output", Type::Text, "stdout, stderr, a file, or # and the number of an output"};
constexpr Parameter kDecorators{"decorators", Type::Text, "What stands in front of each line, or none"};
constexpr Parameter kOutputOptions{"output_options", Type::Text,
                                   "The rotation of a new file, such as filecount=5,filesize=20m"};
constexpr Parameter kDisable{"disable", Type::Boolean, "Turn all logging off, and close the files"};
constexpr Parameter kList{"list", Type::Boolean, "List the outputs"};
constexpr Parameter kRotate{"rotate", Type::Boolean, "Start the next file of each output that rotates"};
constexpr const Parameter* kLogParameters[] = {&kWhat,    &kOutput, &kDecorators, &kOutputOptions,
                                               &kDisable, &kList,   &kRotate};

Result<Answer> changeLog(Thread& thread, const Arguments& arguments) {
  const bool configures =
      arguments.has(kWhat) || arguments.has(kOutput) || arguments.has(kDecorators) || arguments.has(kOutputOptions);
  if (!configures && !arguments.isOn(kDisable) && !arguments.isOn(kList) && !arguments.isOn(kRotate))
    return Answer::refusal("VM.log needs an argument. See: help VM.log");
  const SafeRegion mayBlock(thread);
  if (arguments.isOn(kDisable)) logging::disableAll();
  if (configures) {
    if (Problem problem = logging::configure({arguments.text(kWhat), arguments.text(kOutput),
                                              arguments.text(kDecorators), arguments.text(kOutputOptions)}))
      return Answer::refusal(problem);
  }
  if (arguments.isOn(kRotate)) logging::rotateFiles();
  return Answer{arguments.isOn(kList) ? logging::describeOutputs() : ""};
}

// clang-format off
VM_COMMAND Command kCommands[] = {
    {"VM.flags", "Print the -XX flags that are not at their defaults.", listFlags,
     {.parameters = kListParameters, .suspension = Suspension::Ignored}},
    {"VM.set_flag", "Change a manageable flag.", setFlag,
     {.parameters = kSetParameters, .permission = Permission::Control, .suspension = Suspension::Ignored}},
    {"VM.log", "List, change or rotate the outputs of -Xlog.", changeLog,
     {.parameters = kLogParameters, .permission = Permission::Control, .suspension = Suspension::Ignored}},
};
// clang-format on

}  // namespace
}  // namespace vm::commands
