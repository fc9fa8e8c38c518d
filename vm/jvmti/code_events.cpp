// CompiledMethodLoad, CompiledMethodUnload and DynamicCodeGenerated, from which a profiler learns what lies at an
// address, and GenerateEvents, which tells an agent what it has missed. The interpreter is part of the executable, so
// the only other code is the compiler's stubs.
#include <list>
#include <memory>

#include "hooks/jit_events.h"
#include "port/memory.h"
#include "vm/jvmti/code_description.h"
#include "vm/jvmti/entry.h"
#include "vm/jvmti/service_thread.h"
#include "vm/model/thread_list.h"

namespace vm::jvmti {
namespace {

using code_cache::Stub;

void sendStub(const Stub& stub, const Delivery& to) {
  to.call<jvmtiEventDynamicCodeGenerated>(stub.name, stub.code.data(), static_cast<jint>(stub.code.size()));
}

// The compiling thread has reached no safepoint since it installed the code, so the code is still there.
void onCompiled(hooks::CompilationEnded& event) {
  if (event.codeStart == 0) return;
  const port::MemoryScope memory(port::MemoryCategory::Tools);
  runOnServiceThread([code = std::make_shared<CodeDescription>(*code_cache::find(event.codeStart))](Thread& thread) {
    postFromServiceThread(thread, JVMTI_EVENT_COMPILED_METHOD_LOAD, [&](const Delivery& to) { code->send(to); });
  });
}

// The method may be unloaded before the event is sent. The specification lets an agent use its id only as a key.
void onFreed(hooks::CodeFreed& event) {
  const CompiledMethod& code = *code_cache::find(event.codeStart);
  runOnServiceThread([method = idOf(*code.method), start = code.code.data()](Thread& thread) {
    postFromServiceThread(thread, JVMTI_EVENT_COMPILED_METHOD_UNLOAD,
                          [&](const Delivery& to) { to.call<jvmtiEventCompiledMethodUnload>(method, start); });
  });
}

void onStubAdded(Stub& stub) {
  runOnServiceThread([stub](Thread& thread) {
    postFromServiceThread(thread, JVMTI_EVENT_DYNAMIC_CODE_GENERATED, [&](const Delivery& to) { sendStub(stub, to); });
  });
}

template <jvmtiEvent Event, typename Hook, void (*Listener)(Hook&)>
void connect(Registry& registry) {
  registry.onEventsChanged(bitOf(Event), [](Thread* /*thread*/) {
    if (isWanted(Event)) startServiceThread();
    listenIf<Hook, Listener>(isWanted(Event));
  });
}

// Only a Running thread changes the code cache, so stopping the world gives a consistent view of it.
jvmtiError generateMethodEvents(Call& call) {
  if (!call.env.has(Capability::CompiledMethodLoadEvents)) return JVMTI_ERROR_MUST_POSSESS_CAPABILITY;
  const port::MemoryScope memory(port::MemoryCategory::Tools);
  std::list<CodeDescription> methods;
  {
    const StoppedWorld stopped(call.thread);
    code_cache::forEachMethod([&](const CompiledMethod& code) { methods.emplace_back(code); });
  }
  for (const CodeDescription& code : methods)
    postTo(call.env, call.thread, JVMTI_EVENT_COMPILED_METHOD_LOAD, [&](const Delivery& to) { code.send(to); });
  return JVMTI_ERROR_NONE;
}

jvmtiError generateStubEvents(Call& call) {
  std::vector<Stub> stubs;
  {
    const StoppedWorld stopped(call.thread);
    stubs = code_cache::stubs();
  }
  for (const Stub& stub : stubs)
    postTo(call.env, call.thread, JVMTI_EVENT_DYNAMIC_CODE_GENERATED, [&](const Delivery& to) { sendStub(stub, to); });
  return JVMTI_ERROR_NONE;
}

jvmtiError generateEvents(Call& call, jvmtiEvent event) {
  if (event == JVMTI_EVENT_COMPILED_METHOD_LOAD) return generateMethodEvents(call);
  return event == JVMTI_EVENT_DYNAMIC_CODE_GENERATED ? generateStubEvents(call) : JVMTI_ERROR_ILLEGAL_ARGUMENT;
}

}  // namespace

void addCodeEvents(Registry& registry) {
  registry.offer(Capability::CompiledMethodLoadEvents);
  JVMTI_ENTRY(registry, GenerateEvents, generateEvents, kLive);
  connect<JVMTI_EVENT_COMPILED_METHOD_LOAD, hooks::CompilationEnded, onCompiled>(registry);
  connect<JVMTI_EVENT_COMPILED_METHOD_UNLOAD, hooks::CodeFreed, onFreed>(registry);
  connect<JVMTI_EVENT_DYNAMIC_CODE_GENERATED, Stub, onStubAdded>(registry);
}

}  // namespace vm::jvmti
