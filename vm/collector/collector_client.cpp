// A new kind of root must be added to visitRoots or visitWeakRoots here.
#include "vm/collector/collector_client.h"

#include <algorithm>

#include "vm/classes/loader_constraints.h"
#include "vm/classes/loading.h"
#include "vm/collector/collector_thread.h"
#include "vm/continuations/stack_chunk.h"
#include "vm/heap/object_tags.h"
#include "vm/jni/native_call.h"
#include "vm/model/global_roots.h"
#include "vm/model/loader.h"
#include "vm/model/thread_list.h"
#include "vm/model/vm.h"
#include "vm/runtime/mirrors.h"
#include "vm/runtime/modules.h"
#include "vm/runtime/references.h"
#include "vm/runtime/strings.h"
#include "vm/stack/frame_cursor.h"
#include "vm/threads/monitors.h"
#include "vm/threads/thread_object.h"
#include "vm/upcalls/compiler.h"

namespace vm {

namespace {

void visitSlot(gc::SlotVisitor& visitor, Object*& slot) { visitor.visit(reinterpret_cast<gc::Object*&>(slot)); }

void copyText(const std::string& source, char* text, size_t capacity) { text[source.copy(text, capacity - 1)] = 0; }

void visitThreadRoots(Thread& thread, gc::SlotVisitor& visitor) {
  visitSlot(visitor, thread.pendingException);
  visitSlot(visitor, thread.javaThread);
  visitSlot(visitor, thread.currentThread);
  visitSlot(visitor, thread.continuations.scopedValueCache);
  visitSlot(visitor, thread.blocking.stopException);
  for (const std::span<Object*> area : thread.handles.inUse()) {
    for (Object*& held : area) visitSlot(visitor, held);
  }
  for (Object*& array : pinnedArraysOf(thread)) visitSlot(visitor, array);
  visitStackRoots(thread, visitor);
}

// A running method keeps its class loaded, even if no object refers to the class.
void markLoadersOnStack(Thread& thread, gc::SlotVisitor& visitor) {
  for (FrameCursor frame(thread); frame; frame.next()) markLoader(*frame.method().version().loader, visitor);
}

class RuntimeClient final : public gc::Client {
 public:
  bool startThread(const char* name, ThreadBody* body, void* argument) override {
    return startCollectorThread(name, body, argument);
  }
  [[nodiscard]] bool isAskedToStop(const gc::Mutator& mutator) const override {
    return acquire(static_cast<const Thread&>(mutator).safepoint.poll) != 0;
  }
  void beginWaiting(gc::Mutator& mutator) override { static_cast<Thread&>(mutator).becomeSafe(); }
  void endWaiting(gc::Mutator& mutator) override { static_cast<Thread&>(mutator).becomeRunning(); }

  void takeTurn(gc::Mutator& requester) override { takeTurnToStopWorld(static_cast<Thread&>(requester)); }
  void endTurn(gc::Mutator& /*requester*/) override { endTurnToStopWorld(); }

  gc::StopReport stopTheWorld(gc::Mutator& requester) override {
    const gc::StopReport report = vm::stopTheWorld(static_cast<Thread&>(requester));
    settleStackImages();
    return report;
  }

  void resumeTheWorld(gc::Mutator& requester) override {
#ifdef VM_ASSERTIONS
    ++collectionCount;
#endif
    // Unloaded classes are freed only now, when the collection has ended and can no longer read a dead object's class.
    freeLoaders(std::exchange(unloaded_, nullptr));
    freeUnownedSymbols();
    finishReferenceProcessing();
    vm::resumeTheWorld(static_cast<Thread&>(requester));
  }

  void visitRoots(gc::SlotVisitor& visitor, gc::RootSet set) override {
    // While marking, a loader's roots count only once the loader is known to be reachable (model/loader.h).
    bool isMarking = set == gc::RootSet::Unconditional;
    if (isMarking)
      beginLoaderMarking(visitor);
    else if (set == gc::RootSet::Young)
      visitYoungLoaderRoots(visitor);
    else
      forEachLoader([&](Loader& loader) { loader.visitRoots(visitor); });
    forEachThread([&](Thread& thread) {
      visitThreadRoots(thread, visitor);
      if (isMarking) markLoadersOnStack(thread, visitor);
    });
    visitGlobalHandles(visitor);
    visitMonitorRoots(visitor);
    visitSlot(visitor, clearedReferences());
    if (theVm.compiler != nullptr) theVm.compiler->visitRoots(visitor, set);
  }

  bool visitConditionalRoots(gc::SlotVisitor& visitor, const gc::Liveness& liveness) override {
    bool foundInCode = theVm.compiler != nullptr && theVm.compiler->visitConditionalRoots(visitor, liveness);
    return markReachedLoaders(visitor, liveness) || foundInCode;
  }

  void visitRootsOf(const gc::Shape& shape, gc::SlotVisitor& visitor) override {
    markLoader(*static_cast<const Class&>(shape).loader, visitor);
  }

  void suspendMarking() override {
    forEachLoader([](Loader& loader) { loader.isReached = true; });
  }

  void abandonMarking() override {
    forEachClass([](Class& type) { type.instanceMarked &= type.loader->isPermanent; });
  }

  void listPinnedArrays(std::vector<gc::Object*>& arrays) override {
    forEachThread([&](Thread& thread) {
      for (Object* array : pinnedArraysOf(thread)) arrays.push_back(array);
    });
  }

  void visitWeakRoots(gc::SlotVisitor& visitor, gc::RootSet set) override {
    visitor.beginWeakTable(gc::WeakTable::Strings);
    visitInternedStrings(visitor);
    visitor.beginWeakTable(gc::WeakTable::Other);
    visitWeakHandles(visitor);
    ObjectTags::visitAll(visitor, set);
  }

  Unloaded unloadClasses() override {
    Unloaded counts{};
    forEachLoader([&](Loader& loader) {
      counts.loaderCandidates += loader.isPermanent ? 0 : 1;
      counts.loaders += loader.isReached ? 0 : 1;
    });
    if (counts.loaders > 0) {
      if (theVm.compiler != nullptr) theVm.compiler->loadersUnloading();
      forgetUnloadedModules();
      forgetUnloadedConstraints();
    }
    uint64_t before = classCounts().unloaded;
    for (Loader* loader = detachUnreachedLoaders(); loader != nullptr;) {
      Loader* next = loader->next;
      loader->next = std::exchange(unloaded_, loader);
      loader = next;
    }
    counts.classes = classCounts().unloaded - before;
    return counts;
  }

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

 private:
  Loader* unloaded_ = nullptr;
};

constinit RuntimeClient client;

}  // namespace

gc::Client& collectorClient() { return client; }

}  // namespace vm
