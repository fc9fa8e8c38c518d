#include "vm/dump/native_diagnostics.h"

#include "hooks/hooks.h"
#include "hooks/process_events.h"
#include "port/file.h"
#include "port/memory_checker.h"
#include "port/statistics.h"
#include "port/sync.h"

namespace vm {
namespace {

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

void startNativeDiagnostics(const NativeDiagnostics& wanted) {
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
