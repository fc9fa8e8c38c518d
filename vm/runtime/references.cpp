#include "vm/runtime/references.h"

#include "port/time.h"
#include "vm/known/known.h"
#include "vm/runtime/natives.h"
#include "vm/support/persistent.h"

namespace vm {
namespace {

VM_PERSISTENT Object* cleared = nullptr;
constinit port::Parker handlerParker;

// Only the collector adds to the pending list, and no collection can run during a leaf.
Object* takeCleared() { return __atomic_exchange_n(&cleared, nullptr, __ATOMIC_SEQ_CST); }
bool hasCleared() { return cleared != nullptr; }

void awaitCleared(Thread& thread) {
  while (cleared == nullptr) {
    SafeRegion safe(thread);
    handlerParker.park();
  }
}

bool refersTo(Object* self, Object* candidate) {
  return known::Reference::referent.get(Ref<Object>(self)).get() == candidate;
}
void clear(Object* self) { known::Reference::referent.set(Ref<Object>(self), nullptr); }

}  // namespace

// False early in the boot. With -Xgc:stress, collections start before the reference classes are loaded.
static bool canReferencesExist() {
  return known::SoftReference::klass.ifLoaded() != nullptr && known::SoftReference::klass.ifLoaded()->mirror();
}

gc::ReferenceLayout referenceLayout() {
  if (!canReferencesExist()) return {};
  return {known::Reference::referent.offset(), known::Reference::discovered.offset(), known::Reference::next.offset(),
          known::SoftReference::timestamp.offset()};
}

int64_t softReferenceClock() {
  return canReferencesExist() ? known::SoftReference::clock.get(known::SoftReference::klass.ifLoaded()->mirror()) : 0;
}

Object*& clearedReferences() { return cleared; }

void finishReferenceProcessing() {
  if (!canReferencesExist()) return;
  static const int64_t start = port::monotonicNanos();
  known::SoftReference::clock.set(known::SoftReference::klass.ifLoaded()->mirror(),
                                  (port::monotonicNanos() - start) / port::kNanosPerMilli);
  if (cleared != nullptr) handlerParker.unpark();
}

Result<> registerFinalizer(Thread& thread, Handle<Object> object) {
  return known::Finalizer::registerObject.call(thread, object);
}

void bindReferenceNatives(NativeTable& natives) {
  natives.bindLeaf<takeCleared>("java/lang/ref/Reference", "getAndClearReferencePendingList");
  natives.bindLeaf<hasCleared>("java/lang/ref/Reference", "hasReferencePendingList");
  natives.bind<awaitCleared>("java/lang/ref/Reference", "waitForReferencePendingList");
  natives.bindLeaf<refersTo>("java/lang/ref/Reference", "refersTo0");
  natives.bindLeaf<refersTo>("java/lang/ref/PhantomReference", "refersTo0");
  natives.bindLeaf<clear>("java/lang/ref/Reference", "clear0");
  natives.bindLeaf<clear>("java/lang/ref/PhantomReference", "clear0", kSince25);
}

}  // namespace vm
