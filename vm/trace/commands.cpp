// Trace.start and Trace.stop: traces of a VM that is already running.
#include <fmt/format.h>

#include <algorithm>
#include <map>
#include <memory>

#include "hooks/event_types.h"
#include "port/sync.h"
#include "vm/commands/command.h"
#include "vm/trace/tracer.h"

namespace vm::trace {
namespace {

using commands::Answer;
using commands::Parameter;
using commands::Type;

constinit port::Mutex lock{port::LockRank::RunningTraces};
constinit uint64_t tracesStarted VM_GUARDED_BY(lock) = 0;

std::map<uint64_t, std::shared_ptr<Tracer>>& runningTraces() VM_REQUIRES(lock) {
  static auto& byNumber = *new std::map<uint64_t, std::shared_ptr<Tracer>>;
  return byNumber;
}

// Each of these is the sub-option of -Xtrace that has its name.
constexpr Parameter kEvents{"events", Type::Text, "Events or topics, joined by +, as for -Xtrace"};
constexpr Parameter kPrint{
    "print", Type::Text,
    "The file that gets a line for each record. With no output named, the VM's standard error does"};
constexpr Parameter kRing{"ring", Type::Text, "Keep this many bytes of each thread's latest lines, for a system dump"};
constexpr Parameter kChrome{"chrome", Type::Text, "The file that gets the Trace Event Format"};
constexpr const Parameter* kStartParameters[] = {&kEvents, &kPrint, &kRing, &kChrome};

OrProblem<Settings> settingsOf(const commands::Arguments& arguments) {
  std::string list;
  for (const Parameter* parameter : kStartParameters) {
    if (!arguments.has(*parameter)) continue;
    const std::string value = arguments.text(*parameter);
    if (value.find(',') != std::string::npos) return Problem(fmt::format("{} may not have a comma", parameter->name));
    list += fmt::format("{}{}{}{}", list.empty() ? "" : ",", parameter->name, value.empty() ? "" : "=", value);
  }
  OrProblem<Settings> settings = parseSettings(list);
  if (settings.failed()) return settings;
  if (!settings->hasOutput()) settings->printPath = "";
  for (const hooks::EventType* type : settings->events) {
    if (needsListenerFromStart(*type)) {
      return Problem(fmt::format(
          "{} can be traced only with -Xtrace, because the code that is running does not fire it", type->name));
    }
  }
  return settings;
}

Result<Answer> startTrace(Thread& thread, const commands::Arguments& arguments) {
  OrProblem<Settings> settings = settingsOf(arguments);
  if (settings.failed()) return Answer::refusal(settings.problem());
  const SafeRegion openingFiles(thread);
  const OrProblem<std::shared_ptr<Tracer>> tracer = start(std::move(*settings));
  if (tracer.failed()) return Answer::refusal(tracer.problem());
  const port::LockGuard guard(lock);
  runningTraces()[++tracesStarted] = *tracer;
  return Answer{fmt::format("Started trace {}\n", tracesStarted)};
}

constexpr Parameter kNumber{
    "number", Type::Integer, "What Trace.start gave; by default every trace that it started", {.isPositional = true}};
constexpr const Parameter* kStopParameters[] = {&kNumber};

Result<Answer> stopTraces(Thread& thread, const commands::Arguments& arguments) {
  std::map<uint64_t, std::shared_ptr<Tracer>> chosen;
  {
    const port::LockGuard guard(lock);
    if (arguments.has(kNumber)) {
      chosen.insert(runningTraces().extract(arguments.number(kNumber)));
    } else {
      chosen.swap(runningTraces());
    }
  }
  if (chosen.empty()) return Answer::refusal("No such trace is running. Only those of Trace.start can be stopped.");
  const SafeRegion writingFiles(thread);
  std::string text;
  for (const auto& [number, tracer] : chosen) {
    stop(*tracer);
    text += fmt::format("Stopped trace {}\n", number);
  }
  return Answer{text};
}

// clang-format off
VM_COMMAND commands::Command kCommands[] = {
    {"Trace.start", "Start to record the VM's events.", startTrace,
     {.parameters = kStartParameters, .impact = "Medium: Depends on the events.",
      .permission = commands::Permission::Control, .suspension = Suspension::Ignored}},
    {"Trace.stop", "Stop a trace, and finish its files.", stopTraces,
     {.parameters = kStopParameters, .permission = commands::Permission::Control, .suspension = Suspension::Ignored}},
};
// clang-format on

}  // namespace
}  // namespace vm::trace
