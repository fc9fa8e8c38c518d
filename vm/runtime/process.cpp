#include "vm/runtime/process.h"

#include <algorithm>
#include <optional>

#include "hooks/hooks.h"
#include "hooks/process_events.h"
#include "port/system.h"
#include "port/time.h"
#include "vm/model/thread.h"
#include "vm/model/vm.h"
#include "vm/runtime/tool_events.h"
#include "vm/upcalls/compiler.h"

namespace vm {

Process process;

int64_t Process::uptimeMillis() const { return (port::monotonicNanos() - startNanos) / port::kNanosPerMilli; }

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

void haltVm(int status) {
  // The first Thread to get here never releases this lock, so any later one blocks until the process ends.
  static port::Mutex firstCaller{port::LockRank::Halt};
  std::optional<port::LockGuard<port::Mutex>> untilExit;
  if (Thread* thread = Thread::currentOrNull()) {
    SafeRegion waiting(*thread);
    untilExit.emplace(firstCaller);
  }
  if (theVm.compiler != nullptr) theVm.compiler->shutDown();
  hooks::Hooks::fire(hooks::VmExiting{status});
  port::exitProcess(status);
}

void endVm(Thread& thread, int status) {
  tool_events::fire(tool_events::VmDying{thread});
  haltVm(status);
}

}  // namespace vm
