#include "vm/recorder/creation.h"

#include "hooks/gc_events.h"
#include "hooks/listen_if.h"
#include "vm/known/known.h"
#include "vm/recorder/configuration.h"
#include "vm/recorder/descriptions.h"
#include "vm/recorder/event_types.h"
#include "vm/recorder/samples.h"
#include "vm/recorder/stack_traces.h"
#include "vm/runtime/exceptions.h"
#include "vm/threads/monitors.h"

namespace vm::recorder {
namespace {

void onUnloadingEnded(hooks::ClassUnloadingEnded& event) {
  if (event.loaders == 0) return;
  forgetUnloadedMetadata();
  forgetFrames();
  forgetSampledMethods();
}

// `typeOf` gives the jdk.jfr.internal.Type of an element.
Result<> removeUnwrittenTypes(Thread& thread, Ref<Object> collection, FunctionRef<Ref<Object>(Ref<Object>)> typeOf) {
  HandleScope scope(thread);
  const Handle<Object> held = scope.hold(collection);
  const Handle<Array> elements = scope.hold(TRY(known::Collection::toArray.callVirtual<Ref<Array>>(thread, held)));
  for (int32_t i = 0; i < elements->length; ++i) {
    HandleScope inner(thread);
    const int64_t id = known::JfrType::id.get(typeOf(elements->load(i)));
    if (!isEventOfJdksVm(id) || findEventType(id) != nullptr) continue;
    TRY(known::Collection::remove.callVirtual<bool>(thread, held, inner.hold(elements->load(i))));
  }
  return {};
}

Result<Ref<Object>> valuesOf(Thread& thread, Ref<Object> map) {
  return known::Map::values.callVirtual<Ref<Object>>(thread, thread.hold(map));
}

// The JDK knows every event of HotSpot, and would offer them all to programs and describe them in each recording. Those
// that this VM never writes are taken out of its three tables, before any program can have seen them.
Result<> withdrawUnwrittenTypes(Thread& thread) {
  namespace repository = known::MetadataRepository;
  const Handle<Object> instance = thread.hold(TRY(repository::getInstance.call<Ref<Object>>(thread)));
  const MonitorGuard guard(thread, instance);
  auto elementsOf = [&](KnownField<> list, KnownField<> map) {
    return list.exists() ? Result<Ref<Object>>(list.get(instance)) : valuesOf(thread, map.get(instance));
  };
  TRY(removeUnwrittenTypes(thread, TRY(elementsOf(repository::typeList, repository::typeMap)),
                           [](Ref<Object> each) { return known::JfrEventType::type.get(each); }));
  TRY(removeUnwrittenTypes(thread, TRY(elementsOf(repository::controlList, repository::controlMap)),
                           [](Ref<Object> each) { return known::EventControl::type.get(each); }));
  return removeUnwrittenTypes(thread, TRY(valuesOf(thread, known::TypeLibrary::types.getStatic())),
                              [](Ref<Object> each) { return each; });
}

}  // namespace

Result<> requireSchema(Thread& thread) {
  const Problem problem = loadSchema();
  return problem ? raiseMessage(thread, errors::kIllegalState, problem.text()) : Result<>();
}

Result<> createRecorder(Thread& thread) {
  if (isDisabled()) return raiseMessage(thread, errors::kIllegalState, kDisabledMessage);
  TRY(requireSchema(thread));
  resolveEventTypes();
  hooks::listenIf<hooks::ClassUnloadingEnded, onUnloadingEnded>(true);
  TRY(applyRecorderOptions(thread));
  return withdrawUnwrittenTypes(thread);
}

}  // namespace vm::recorder
