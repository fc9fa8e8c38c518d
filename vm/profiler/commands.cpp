// Profiler.start and Profiler.stop: a profile of a VM that is already running.
#include "vm/commands/command.h"
#include "vm/profiler/profiler.h"

namespace vm::profiler {
namespace {

using commands::Answer;

constexpr commands::Parameter kFile{"file", commands::Type::File,
                                    "At the end, also write collapsed stacks here, for a flame graph"};
constexpr const commands::Parameter* kStartParameters[] = {&kFile};

Result<Answer> startProfile(Thread& /*thread*/, const commands::Arguments& arguments) {
  if (Problem problem = start(arguments.text(kFile))) return Answer::refusal(problem);
  return Answer{"Started the profiler. Profiler.stop gives the report.\n"};
}

Result<Answer> stopProfile(Thread& /*thread*/, const commands::Arguments& /*arguments*/) {
  const std::optional<Outcome> outcome = stop();
  if (!outcome) return Answer::refusal("the profiler is not running");
  return outcome->problem ? Answer::refusal(outcome->summary + outcome->problem.text()) : Answer{outcome->summary};
}

// clang-format off
VM_COMMAND commands::Command kCommands[] = {
    {"Profiler.start", "Start to sample the threads, as -Xprof does.", startProfile,
     {.parameters = kStartParameters, .permission = commands::Permission::Control, .suspension = Suspension::Ignored}},
    {"Profiler.stop", "Stop the profiler, and print the hottest methods and lines.", stopProfile,
     {.impact = "Medium: Grows with the number of samples.", .permission = commands::Permission::Control,
      .suspension = Suspension::Ignored}},
};
// clang-format on

}  // namespace
}  // namespace vm::profiler
