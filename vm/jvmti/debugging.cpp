#include "vm/jvmti/debugging.h"

#include <algorithm>

#include "hooks/thread_events.h"
#include "vm/classes/loading.h"
#include "vm/jvmti/suspension.h"
#include "vm/model/vm.h"
#include "vm/probes/debugged_thread.h"

namespace vm::jvmti {
namespace {

void makeDebuggable(Thread* /*thread*/) {
  if (std::exchange(theVm.settings.isDebuggable, true)) return;
  auto begin = [](const hooks::ThreadStarted& event) {
    switchDebuggedThread(*event.thread, idOfThread(Ref<Object>(event.thread->javaThread)));
  };
  hooks::Hooks::on<hooks::ThreadStarted>(begin, hooks::kFirstAgent).keepForever();
}

// No class may be loaded here. If the loader has not met the described class, the name of a supertype has to do.
bool isOfDescribedType(const Class& type, std::string_view descriptor, Loader& loader) {
  if (descriptor.starts_with('['))
    return type.isArray() && isOfDescribedType(*type.component, descriptor.substr(1), loader);
  if (type.isPrimitive() || !descriptor.starts_with('L')) return type.descriptor() == descriptor;
  const KeptSymbol name(descriptor.substr(1, descriptor.size() - 2));
  if (const Class* described = findLoadedClass(loader, name)) return type.isSubtypeOf(*described);
  for (const Class* above = &type; above != nullptr; above = above->superclass) {
    if (above->name == name) return true;
  }
  return std::ranges::any_of(type.interfaceSlots(), [&](const InterfaceEntry& each) {
    return each.interface != nullptr && each.interface->name == name;
  });
}

}  // namespace

void offerForDebugging(Registry& registry, Capability capability) {
  registry.offer(capability, {.needsOnLoad = true, .onFirstAcquired = makeDebuggable});
}

jvmtiError checkIsHeld(const Call& call, Handle<Object> javaThread) {
  if (!isAliveThread(javaThread)) return JVMTI_ERROR_THREAD_NOT_ALIVE;
  const bool isHeld = javaThread.get().get() == call.thread.currentThread || isSuspended(javaThread);
  return isHeld ? JVMTI_ERROR_NONE : JVMTI_ERROR_THREAD_NOT_SUSPENDED;
}

bool fitsDescriptor(const HeldValue& value, std::string_view descriptor, const Method& user) {
  const Type declared = typeOf(descriptor);
  if (value.type == Type::Int)
    return std::string_view("ZBCSI").find(static_cast<char>(declared)) != std::string_view::npos;
  if (value.type != declared) return false;
  return !value.reference || isOfDescribedType(value.reference->type(), descriptor, *user.holder->loader->host);
}

}  // namespace vm::jvmti
