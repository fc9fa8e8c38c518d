// The native methods of the runtime, class loading and compilation beans. A management native
// that no file in this folder binds throws UnsupportedOperationException: see JVM_GetManagement.
#include "vm/model/vm.h"
#include "hooks/hooks.h"
#include "hooks/jit_events.h"
#include "port/system.h"
#include "port/time.h"
#include "vm/classes/loading.h"
#include "vm/jdk/management/natives.h"
#include "vm/known/known.h"
#include "vm/logging/logging.h"
#include "vm/runtime/process.h"

namespace vm {
namespace {

constexpr auto kManagement = "sun/management/VMManagementImpl";

// The JDK learns which optional features the VM has from static fields that the VM sets.
Result<> declareOptionalSupport(Thread& thread) {
  Ref<Object> statics = TRY(known::VMManagementImpl::klass.load(thread))->mirror();
  namespace support = known::VMManagementImpl;
  for (const KnownField<bool> feature :
       {support::currentThreadCpuTimeSupport, support::otherThreadCpuTimeSupport, support::objectMonitorUsageSupport,
        support::synchronizerUsageSupport, support::threadAllocatedMemorySupport,
        support::threadContentionMonitoringSupport, support::gcNotificationSupport, support::compTimeMonitoringSupport,
        support::remoteDiagnosticCommandsSupport}) {
    feature.set(statics, true);
  }
  return {};
}

std::atomic<int64_t> compilationNanos;

int64_t compilationMillis(Object* /*self*/) { return compilationNanos / port::kNanosPerMilli; }
int64_t loadedClasses(Object* /*self*/) { return classCounts().loaded; }
int64_t unloadedClasses(Object* /*self*/) { return classCounts().unloaded; }
bool logsClasses(Object* /*self*/) { return logging::isVerbose(logging::Subject::Classes); }
void setLogsClasses(bool isOn) { logging::setVerbose(logging::Subject::Classes, isOn); }
int32_t processId(Object* /*self*/) { return port::processId(); }
int64_t startupTime(Object* /*self*/) { return process.startMillis; }
int64_t uptime(Object* /*self*/) { return process.uptimeMillis(); }

}  // namespace

void bindVmManagementNatives(NativeTable& natives) {
  static const hooks::Subscription kCompilations = hooks::Hooks::on<hooks::CompilationEnded>(
      [](const hooks::CompilationEnded& event) { compilationNanos += event.processorNanos; });

  bindFlagNatives(natives);
  natives.bindLeaf<compilationMillis>(kManagement, "getTotalCompileTime");
  natives.bind<declareOptionalSupport>(kManagement, "initOptionalSupportFields");
  natives.bindLeaf<loadedClasses>(kManagement, "getTotalClassCount");
  natives.bindLeaf<unloadedClasses>(kManagement, "getUnloadedClassCount");
  natives.bindLeaf<logsClasses>(kManagement, "getVerboseClass");
  natives.bindLeaf<setLogsClasses>("sun/management/ClassLoadingImpl", "setVerboseClass");
  natives.bindLeaf<processId>(kManagement, "getProcessId");
  natives.bindLeaf<startupTime>(kManagement, "getStartupTime");
  natives.bindLeaf<uptime>(kManagement, "getUptime0");
}

}  // namespace vm
