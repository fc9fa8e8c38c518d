#include "vm/runtime/process.h"

#include <algorithm>
#include <utility>

#include "hooks/hooks.h"
#include "hooks/process_events.h"
#include "port/system.h"
#include "port/time.h"
#include "vm/model/thread_list.h"
#include "vm/model/vm.h"
#include "vm/runtime/tool_events.h"
#include "vm/upcalls/compiler.h"

namespace vm {

Process process;

unsigned Process::currentProcessors() const { return isProcessorCountFixed ? processors : port::processorCount(); }

int64_t Process::uptimeNanos() const { return port::monotonicNanos() - startNanos; }

int64_t Process::uptimeMillis() const { return uptimeNanos() / port::kNanosPerMilli; }

const std::string* Process::property(std::string_view name) const {
  for (size_t i = properties.size(); i-- > 0;) {
    if (properties[i].name == name) return &properties[i].value;
  }
  return nullptr;
}

bool isReservedProperty(std::string_view name) {
  constexpr std::string_view kPrefixes[] = {
      "java.vm.specification.",  "jdk.module.addexports",           "jdk.module.addmods",   "jdk.module.addopens",
      "jdk.module.addreads",     "jdk.module.enable.native.access", "jdk.module.limitmods", "jdk.module.patch",
      "jdk.module.upgrade.path", "jdk.module.illegal.native.access"};
  constexpr std::string_view kNames[] = {
      "java.vm.info",    "java.vm.name", "java.vm.vendor",          "java.vm.version",
      "jdk.module.path", "jdk.debug",    "sun.management.compiler", "jdk.boot.class.path.append"};
  return std::ranges::count(kNames, name) != 0 ||
         std::ranges::any_of(kPrefixes, [&](std::string_view prefix) { return name.starts_with(prefix); });
}

namespace {

// A native library may call Java code, and so halt again, after its thread has stopped the VM.
constinit thread_local bool hasAnnouncedExit = false;

void announceExit(int status) VM_THREAD_SAFETY(no_thread_safety_analysis) {
  if (std::exchange(hasAnnouncedExit, true)) return;
  // The first Thread to get here never releases this lock, so any later one blocks until the process ends.
  static port::Mutex firstCaller{port::LockRank::Halt};
  if (Thread* thread = Thread::currentOrNull()) {
    SafeRegion waiting(*thread);
    firstCaller.lock();
  }
  if (theVm.compiler != nullptr) theVm.compiler->shutDown();
  hooks::Hooks::fire(hooks::VmExiting{status});
}

}  // namespace

void haltVm(int status) {
  announceExit(status);
  port::exitProcess(status);
}

void stopVm(Thread& thread, int status) {
  if (hasAnnouncedExit) return;
  tool_events::fire(tool_events::VmDying{thread});
  announceExit(status);
  // A daemon must not call into a library whose destructors have run. The threads are suspended, and the world is not
  // stopped, so that an exit handler can still use JNI and collect.
  forEachThread([&](Thread& other) {
    if (&other != &thread && other.identity.internalName == nullptr) request(other, Thread::kSuspendRequest);
  });
}

void endVm(Thread& thread, int status) {
  stopVm(thread, status);
  thread.becomeSafe();
  port::exitWithHandlers(status);
}

}  // namespace vm
