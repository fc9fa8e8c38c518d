// The native methods of java.lang.Object, and System's identityHashCode and arraycopy.
#include "gc/heap.h"
#include "vm/calls/calls.h"
#include "vm/continuations/virtual_monitors.h"
#include "vm/jdk/natives/natives.h"
#include "vm/model/core_classes.h"
#include "vm/runtime/allocation.h"
#include "vm/runtime/references.h"
#include "vm/threads/monitors.h"

namespace vm {
namespace {

// Replaces Object's constructor. An object may be finalised only if that constructor has completed for it (JLS 12.6.1),
// so this is the place to register it.
Result<> construct(Thread& thread, Handle<Object> self) {
  if (Method* redefined = coreClasses.objectConstructor->newestBody) TRY(call(thread, *redefined, self));
  if (!self->type().hasFinalizer) return {};
  return registerFinalizer(thread, self);
}

Object* getClass(Object* self) { return self->type().mirror().get(); }

int32_t identityHashCode(Object* object) { return object == nullptr ? 0 : gc::identityHash(object); }

template <bool All>
Result<> notify(Thread& thread, Handle<Object> self) {
  return notifyMonitor(thread, self, All);
}

Result<> arraycopy(Thread& thread, Handle<Object> source, int32_t sourceIndex, Handle<Object> target,
                   int32_t targetIndex, int32_t count) {
  return copyArray(thread, source, sourceIndex, target, targetIndex, count);
}

}  // namespace

void bindObjectNatives(NativeTable& natives) {
  natives.bind<construct>("java/lang/Object", "<init>");
  natives.bindLeaf<getClass>("java/lang/Object", "getClass");
  natives.bindLeaf<identityHashCode>("java/lang/Object", "hashCode");
  natives.bind<cloneObject>("java/lang/Object", "clone");
  natives.bind<notify<false>>("java/lang/Object", "notify");
  natives.bind<notify<true>>("java/lang/Object", "notifyAll");
  natives.bind<waitOnMonitor>("java/lang/Object", "wait", kOnly17);
  natives.bind<waitOrUnmount>("java/lang/Object", "wait0", kSince21);
  natives.bindLeaf<identityHashCode>("java/lang/System", "identityHashCode");
  natives.bind<arraycopy>("java/lang/System", "arraycopy");
}

}  // namespace vm
