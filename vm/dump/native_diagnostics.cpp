#include "vm/dump/native_diagnostics.h"

#include "hooks/hooks.h"
#include "hooks/process_events.h"
#include "options/option.h"
#include "port/faults.h"
#include "port/file.h"
#include "port/memory_checker.h"
#include "port/statistics.h"
#include "port/sync.h"

namespace vm {
namespace {

struct NativeDiagnostics {
  bool reportsMemory = false;
  bool reportsLocks = false;
  bool checksMemory = false;
  std::vector<port::FaultPlan> faults;
};

Problem addFault(NativeDiagnostics& wanted, std::string_view text) {
  const OrProblem<port::FaultPlan> plan = port::parseFaultPlan(text);
  if (!plan.failed()) wanted.faults.push_back(*plan);
  return plan.problem();
}

// clang-format off
VM_OPTION options::Declaration kOptions[] = {
    {"-verbose", "memory", options::field<&NativeDiagnostics::reportsMemory>,
     "at exit, print native memory by category", {.hotspotName = "+PrintNMTStatistics", .notes = "See [the port library](port.md)"}},
    {"-verbose", "locks", options::field<&NativeDiagnostics::reportsLocks>, "at exit, print contention by lock"},
    {options::Topic::Diagnosis, "-Xcheck:memory", options::field<&NativeDiagnostics::checksMemory>,
     "guard each native allocation, and list those not freed at exit", {.notes = "See [memory](port.md#memory)"}},
    {options::Topic::Diagnosis, "-Xfail:<KIND=N[+]>", options::handler<addFault>,
     "make the Nth allocation, new, mapping, thread or write fail; N+ fails the rest too",
     {.notes = "See [making the system fail](port.md#making-the-system-fail)"}},
};
// clang-format on

bool reportsMemory = false;

void report() {
  const port::MemoryScope scope(port::MemoryCategory::Tools);
  if (port::isCountingLocks) port::writeError(port::describeLockUse());
  if (reportsMemory) port::writeError(port::describeMemoryUse());
  if (!port::memory_checker::isOn) return;
  port::memory_checker::checkAllBlocks();
  port::writeError(port::memory_checker::describeLiveBlocks());
}

}  // namespace

void startNativeDiagnostics(const options::Values& values) {
  const auto wanted = values.get<NativeDiagnostics>();
  if (wanted.reportsMemory || wanted.reportsLocks || wanted.checksMemory) {
    hooks::Hooks::on<hooks::VmExiting>([](const auto&) { report(); }).keepForever();
    hooks::Hooks::on<hooks::QuitRequested>([](const auto&) { report(); }).keepForever();
  }
  reportsMemory = wanted.reportsMemory;
  port::isCountingLocks = wanted.reportsLocks;
  port::memory_checker::isOn = wanted.checksMemory;
  for (const port::FaultPlan& plan : wanted.faults) port::injectFaults(plan);
}

}  // namespace vm
