// A new kind of root must be added to visitRoots or visitWeakRoots here.
#include "vm/collector/collector_client.h"

#include <algorithm>

#include "gc/heap.h"
#include "port/check.h"
#include "vm/classes/unloading.h"
#include "vm/collector/collector_thread.h"
#include "vm/continuations/stack_chunk.h"
#include "vm/heap/object_tags.h"
#include "vm/jni/native_call.h"
#include "vm/model/core_classes.h"
#include "vm/model/global_roots.h"
#include "vm/model/loader.h"
#include "vm/model/thread_list.h"
#include "vm/model/vm.h"
#include "vm/runtime/mirrors.h"
#include "vm/runtime/references.h"
#include "vm/runtime/strings.h"
#include "vm/stack/thread_roots.h"
#include "vm/threads/monitors.h"
#include "vm/threads/thread_object.h"
#include "vm/upcalls/compiler.h"

namespace vm {

namespace {

void visitSlot(gc::SlotVisitor& visitor, Object*& slot) { visitor.visit(reinterpret_cast<gc::Object*&>(slot)); }

void copyText(const std::string& source, char* text, size_t capacity) { text[source.copy(text, capacity - 1)] = 0; }

void checkIfDormant(Thread& thread) {
  if (!matchesSummary(thread))
    port::fatal("-Xcheck:gc: the roots of thread \"{}\" have changed while it was dormant", threadName(thread));
}

class RuntimeClient final : public gc::Client {
 public:
  bool startThread(const char* name, ThreadBody* body, void* argument) override {
    return startCollectorThread(name, body, argument);
  }
  [[nodiscard]] bool isAskedToStop(const gc::Mutator& mutator) const override {
    return acquire(static_cast<const Thread&>(mutator).safepoint.poll) != 0;
  }
  // The collector's own thread frees the classes that it has unloaded whenever it is about to wait, even if that is
  // only for another thread's pause. It polls between the steps, so such a pause waits for one step at most.
  void beginWaiting(gc::Mutator& mutator) override {
    auto& thread = static_cast<Thread&>(mutator);
    if (isCollectorThread()) freeUnloadedClassesUnlessBusy([&] { thread.pollSafepoint(); });
    thread.becomeSafe();
  }
  void endWaiting(gc::Mutator& mutator) override { static_cast<Thread&>(mutator).becomeRunning(); }

  void takeTurn(gc::Mutator& requester) override { takeTurnToStopWorld(static_cast<Thread&>(requester)); }
  void endTurn(gc::Mutator& /*requester*/) override {
    endTurnToStopWorld();
    // This must reach no safepoint, because the requester may hold memory that it has not made an object yet.
    if (!isCollectorThread()) freeUnloadedClassesUnlessBusy([] {});
  }

  gc::StopReport stopTheWorld(gc::Mutator& requester) override {
    const gc::StopReport report = vm::stopTheWorld(static_cast<Thread&>(requester));
    settleStackImages();
    return report;
  }

  void resumeTheWorld(gc::Mutator& requester) override {
#ifdef VM_ASSERTIONS
    ++collectionCount;
#endif
    recycleSweptSymbols();
    finishReferenceProcessing();
    vm::resumeTheWorld(static_cast<Thread&>(requester));
  }

  void visitRoots(gc::SlotVisitor& visitor, gc::RootSet set) override {
    // While marking, a loader's roots count only once the loader is known to be reachable (model/loader.h).
    if (set == gc::RootSet::Unconditional)
      beginLoaderMarking(visitor);
    else if (set == gc::RootSet::Young)
      visitYoungLoaderRoots(visitor);
    else
      forEachLoader([&](Loader& loader) { loader.visitRoots(visitor); });
    if (theVm.compiler != nullptr) theVm.compiler->visitRoots(visitor, set);
    if (set != gc::RootSet::Young && theVm.heap->settings().verify)
      forEachThread([](Thread& thread) { checkIfDormant(thread); });
    visitThreadRoots(visitor, set, [](Thread& thread) { return pinnedArraysOf(thread); });
    visitGlobalHandles(visitor, set);
    visitMonitorRoots(visitor, set);
    visitSlot(visitor, clearedReferences());
  }

  // The VM's own threads are left alone, because the collector may be one of them.
  void beginThrottling(gc::Mutator& mutator) override {
    auto& thread = static_cast<Thread&>(mutator);
    if (thread.javaThread != nullptr) request(thread, Thread::kThrottleRequest);
  }

  bool visitConditionalRoots(gc::SlotVisitor& visitor, const gc::Liveness& liveness) override {
    bool foundInCode = theVm.compiler != nullptr && theVm.compiler->visitConditionalRoots(visitor, liveness);
    return markReachedLoaders(visitor, liveness) || foundInCode;
  }

  void visitRootsOf(const gc::Shape& shape, gc::SlotVisitor& visitor) override {
    markLoaderOfInstance(static_cast<const Class&>(shape), visitor);
  }

  void suspendMarking() override { suspendLoaderMarking(); }

  void abandonMarking() override { abandonLoaderMarking(); }

  void listPinnedArrays(std::vector<gc::Object*>& arrays) override {
    forEachAwakeThread([&](Thread& thread) {
      for (Object* array : pinnedArraysOf(thread)) arrays.push_back(array);
    });
  }

  void visitWeakRoots(gc::SlotVisitor& visitor, gc::RootSet set) override {
    visitor.beginWeakTable(gc::WeakTable::Strings);
    visitInternedStrings(visitor, set);
    visitor.beginWeakTable(gc::WeakTable::Other);
    visitWeakHandles(visitor, set);
    ObjectTags::visitAll(visitor, set);
  }

  Unloaded unloadClasses() override { return vm::unloadClasses(); }

  [[nodiscard]] gc::ReferenceLayout referenceLayout() const override { return vm::referenceLayout(); }
  [[nodiscard]] int64_t softClock() const override { return softReferenceClock(); }
  gc::Object*& pendingReferences() override { return reinterpret_cast<gc::Object*&>(clearedReferences()); }

  void nameOf(const gc::Mutator& mutator, char* text, size_t capacity) const override {
    copyText(threadName(static_cast<const Thread&>(mutator)), text, capacity);
  }

  void nameOf(const gc::Shape& shape, uint32_t fieldOffsetOrZero, char* text, size_t capacity) const override {
    const auto& type = static_cast<const Class&>(shape);
    std::string name = type.externalName();
    for (const Class* holder = &type; holder != nullptr; holder = holder->superclass) {
      for (const Field& field : holder->fields) {
        if (!field.access.isStatic() && field.offset == fieldOffsetOrZero) name.append(".").append(field.name->text());
      }
    }
    copyText(name, text, capacity);
  }

  // "The program" means every class that the boot loader did not define. A static field lies in a mirror, after the
  // instance fields, and is attributed to the class that the mirror represents.
  [[nodiscard]] const gc::Shape* programClassOf(const gc::Object& holder, size_t offset) const override {
    auto& object = const_cast<Object&>(static_cast<const Object&>(holder));
    const Class* type = &object.type();
    if (type == coreClasses.classClass && offset >= type->instanceSize) type = &classOf(Ref<Object>(&object));
    return type->loader->isBoot() ? nullptr : type;
  }
};

constinit RuntimeClient client;

}  // namespace

gc::Client& collectorClient() { return client; }

}  // namespace vm
