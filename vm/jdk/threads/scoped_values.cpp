// The VM's part of ScopedValue: a slot for each thread's cache, and finding the bindings after they have been
// forgotten, as they are when the stack or the heap overflows.
#include "vm/jdk/threads/natives.h"
#include "vm/known/known.h"
#include "vm/stack/frame_cursor.h"

namespace vm {
namespace {

constexpr auto kThread = "java/lang/Thread";

Object* scopedValueCache() { return Thread::current().continuations.scopedValueCache; }
void setScopedValueCache(Object* cache) { Thread::current().continuations.scopedValueCache = cache; }

// Each of these methods takes the bindings as its first parameter, and keeps them alive until it returns.
bool bindsScopedValues(const Method& method) {
  return known::Thread::runWith.is(method) || known::ScopedValueCarrier::runWith.is(method) ||
         known::ScopedValueCarrier::runWithCallable.is(method) ||
         known::ScopedValueCarrier::runWithOperation.is(method);
}

Ref<Object> findBindings(Thread& thread) {
  for (FrameCursor frame(thread, StackOwner::CurrentThread); frame; frame.next()) {
    if (!bindsScopedValues(frame.method())) continue;
    if (Object* bindings = frame.local(1).object()) return Ref<Object>(bindings);
  }
  return nullptr;
}

}  // namespace

void bindScopedValueNatives(NativeTable& natives) {
  natives.bindLeaf<scopedValueCache>(kThread, "scopedValueCache", kSince21);
  natives.bindLeaf<setScopedValueCache>(kThread, "setScopedValueCache", kSince21);
  natives.bind<findBindings>(kThread, "findScopedValueBindings", kSince21);
}

}  // namespace vm
