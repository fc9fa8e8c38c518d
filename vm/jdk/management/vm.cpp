// The native methods of the runtime, class loading and compilation beans, and of the VM's flags. A management native
// that no file in this folder binds throws UnsupportedOperationException: see JVM_GetManagement.
#include "vm/model/vm.h"
#include "gc/heap.h"
#include "hooks/hooks.h"
#include "hooks/jit_events.h"
#include "port/system.h"
#include "port/time.h"
#include "vm/classes/loading.h"
#include "vm/jdk/builders/builders.h"
#include "vm/jdk/management/natives.h"
#include "vm/known/known.h"
#include "vm/runtime/process.h"
#include "vm/runtime/strings.h"

namespace vm {
namespace {

constexpr auto kManagement = "sun/management/VMManagementImpl";
constexpr auto kFlag = "com/sun/management/internal/Flag";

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
bool logsClasses(Object* /*self*/) { return process.logsClasses; }
void setLogsClasses(bool isOn) { process.logsClasses = isOn; }
int32_t processId(Object* /*self*/) { return port::processId(); }
int64_t startupTime(Object* /*self*/) { return process.startMillis; }
int64_t uptime(Object* /*self*/) { return process.uptimeMillis(); }

// The flags of HotSpot that libraries read in order to estimate the sizes of objects and of the heap.
std::vector<Property> flags() {
  const gc::Settings& heap = theVm.heap->settings();
  return {{"UseCompressedOops", "true"},
          {"UseCompressedClassPointers", "true"},
          {"ObjectAlignmentInBytes", std::to_string(gc::kObjectAlignment)},
          {"InitialHeapSize", std::to_string(heap.initialBytes)},
          {"MaxHeapSize", std::to_string(heap.maxBytes)},
          {"ThreadStackSize", std::to_string(theVm.settings.stackBytes >> 10)}};
}

int32_t flagCount(Thread& /*thread*/) { return flags().size(); }

Result<Ref<Array>> flagNames(Thread& thread) {
  std::vector<Property> all = flags();
  return buildArray(thread, *coreClasses.string, all.size(), [&](size_t i) { return newString(thread, all[i].name); });
}

// The JDK asks either for one flag by name or, with null `names`, for all flags.
Result<int32_t> getFlags(Thread& thread, Handle<Array> names, Handle<Array> found, int32_t capacity) {
  Handle<Object> origin =
      thread.hold(known::VMOptionOrigin::ergonomic.get(TRY(known::VMOptionOrigin::klass.initialize(thread))->mirror()));
  int32_t count = 0;
  for (const Property& flag : flags()) {
    if (count == capacity || (names && flag.name != toModifiedUtf8(names->load(0)))) continue;
    Handle<Object> name = thread.hold(TRY(newString(thread, flag.name)));
    Handle<Object> value = thread.hold(TRY(newString(thread, flag.value)));
    Ref<Object> object = TRY(known::Flag::constructor.construct(thread, name, value, false, true, origin));
    found->store(count++, object);
  }
  return count;
}

}  // namespace

void bindVmManagementNatives(NativeTable& natives) {
  static const hooks::Subscription kCompilations = hooks::Hooks::on<hooks::CompilationEnded>(
      [](const hooks::CompilationEnded& event) { compilationNanos += event.processorNanos; });

  natives.bindLeaf<compilationMillis>(kManagement, "getTotalCompileTime");
  natives.bind<declareOptionalSupport>(kManagement, "initOptionalSupportFields");
  natives.bindLeaf<loadedClasses>(kManagement, "getTotalClassCount");
  natives.bindLeaf<unloadedClasses>(kManagement, "getUnloadedClassCount");
  natives.bindLeaf<logsClasses>(kManagement, "getVerboseClass");
  natives.bindLeaf<setLogsClasses>("sun/management/ClassLoadingImpl", "setVerboseClass");
  natives.bindLeaf<processId>(kManagement, "getProcessId");
  natives.bindLeaf<startupTime>(kManagement, "getStartupTime");
  natives.bindLeaf<uptime>(kManagement, "getUptime0");
  natives.bind<flagCount>(kFlag, "getInternalFlagCount");
  natives.bind<flagNames>(kFlag, "getAllFlagNames");
  natives.bind<getFlags>(kFlag, "getFlags");
}

}  // namespace vm
