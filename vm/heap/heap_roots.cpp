#include "vm/heap/heap_roots.h"

#include <algorithm>
#include <unordered_set>

#include "gc/heap.h"
#include "vm/continuations/stack_chunk.h"
#include "vm/jni/native_call.h"
#include "vm/model/core_classes.h"
#include "vm/model/global_roots.h"
#include "vm/model/loader.h"
#include "vm/model/vm.h"
#include "vm/stack/frame_cursor.h"
#include "vm/threads/monitors.h"

namespace vm {
namespace {

using Kind = HeapRoot::Kind;

// Lets a function that was written for the collector show its slots to a callback.
class SlotReader final : public gc::SlotVisitor {
 public:
  explicit SlotReader(FunctionRef<void(Object* object, const void* slot)> read) : read_(read) {}

  void visit(gc::Object*& slot) override { pass(slot, &slot); }
  void visit(gc::CompressedRef& slot) override { pass(slot.get(), &slot); }

 private:
  void pass(gc::Object* object, const void* slot) {
    if (object != nullptr) read_(static_cast<Object*>(object), slot);
  }

  FunctionRef<void(Object*, const void*)> read_;
};

void readSlots(FunctionRef<void(gc::SlotVisitor&)> showSlots, FunctionRef<void(Object*, const void*)> read) {
  SlotReader reader(read);
  showSlots(reader);
}

void report(HeapRoot root, Object* object, RootVisitor visit) {
  root.object = Ref<Object>(object);
  if (object != nullptr) visit(root);
}

void reportSlots(Kind kind, FunctionRef<void(gc::SlotVisitor&)> showSlots, RootVisitor visit) {
  readSlots(showSlots, [&](Object* object, const void* /*slot*/) { report({kind}, object, visit); });
}

// The VM may have renumbered the locals, and tools know those of the class file.
int32_t slotOf(const Method& method, size_t index) {
  if (method.access.isNative()) return HeapRoot::kNoSlot;
  const bool isRenumbered = method.originalLocals != nullptr && index < method.maxLocals;
  return isRenumbered ? method.originalLocals.get()[index] : static_cast<int32_t>(index);
}

void reportInterpreted(const FrameCursor& frame, HeapRoot root, RootVisitor visit) {
  if (frame.method().access.isNative()) root.kind = Kind::JniLocal;
  readSlots([&](gc::SlotVisitor& reader) { frame.physical().visitRoots(reader); },
            [&](Object* object, const void* slot) {
              root.slot = slotOf(frame.method(), static_cast<const Slot*>(slot) - frame.physical().record().slots);
              report(root, object, visit);
            });
}

// Debug info names the locals of each inlined method. Whatever else the physical frame holds is charged to the
// outermost method, which comes last. `named` gathers the locals until then.
void reportCompiled(const FrameCursor& frame, HeapRoot root, std::vector<Object*>& named, RootVisitor visit) {
  for (size_t index = 0; const FrameValue& local : frame.values().locals) {
    root.slot = slotOf(frame.method(), index++);
    if (local.type != Type::Reference) continue;
    named.push_back(local.slot.object());
    report(root, local.slot.object(), visit);
  }
  if (frame.isInlined()) return;
  root.slot = slotOf(frame.method(), frame.method().maxLocals);
  readSlots([&](gc::SlotVisitor& reader) { frame.physical().visitRoots(reader); },
            [&](Object* object, const void* /*slot*/) {
              if (std::ranges::find(named, object) == named.end()) report(root, object, visit);
            });
  named.clear();
}

void reportFrames(FrameCursor frame, Ref<Object> javaThread, RootVisitor visit) {
  std::vector<Object*> named;
  for (int32_t depth = 0; frame; frame.next(), ++depth) {
    const HeapRoot root{Kind::StackLocal, nullptr, javaThread, depth, &frame.method(), frame.bci()};
    frame.isCompiled() ? reportCompiled(frame, root, named, visit) : reportInterpreted(frame, root, visit);
  }
}

void reportThread(Thread& thread, RootVisitor visit) {
  const Ref<Object> current(thread.currentThread);
  const FrameCursor newest(thread, StackOwner::CurrentThread);
  report({Kind::Thread}, thread.javaThread, visit);
  if (thread.currentThread != thread.javaThread) report({Kind::Thread}, thread.currentThread, visit);
  reportFrames(newest, current, visit);
  if (thread.carriesVirtualThread())
    reportFrames(FrameCursor(thread, StackOwner::Carrier), Ref<Object>(thread.javaThread), visit);

  // The VM does not record which native call has made a local reference, so all are charged to the newest frame.
  const HeapRoot local{current ? Kind::JniLocal : Kind::Other, nullptr, current, 0,
                       newest ? &newest.method() : nullptr};
  for (const std::span<Object*> area : thread.handles.inUse()) {
    for (Object* held : area) report(local, held, visit);
  }
  for (Object* array : pinnedArraysOf(thread)) report(local, array, visit);
  for (Object* held : {thread.pendingException, thread.continuations.scopedValueCache, thread.blocking.stopException})
    report({Kind::Other}, held, visit);
}

void withParkedStack(Ref<Object> virtualThread, FunctionRef<void(FrameCursor)> visit) {
  const Ref<Object> continuation = known::VirtualThread::cont.get(virtualThread);
  if (!continuation) return;
  const StackChunk chunk(continuation);
  if (chunk.hasFrames()) visit(FrameCursor(chunk.view()->thread()));
}

// A copy, so that a visitor, which may be an agent's callback, does not run under the list's lock.
std::vector<Thread*> allThreads() {
  std::vector<Thread*> threads;
  forEachThread([&](Thread& thread) { threads.push_back(&thread); });
  return threads;
}

}  // namespace

// Settling puts what parked virtual threads refer to into ordinary arrays.
StoppedHeap::StoppedHeap(Thread& thread) : world_(thread) { settleStackImages(); }

void forEachHeapRoot(RootVisitor visit) {
  reportSlots(
      Kind::JniGlobal, [](gc::SlotVisitor& reader) { visitGlobalHandles(reader, gc::RootSet::All); }, visit);
  reportSlots(
      Kind::Monitor, [](gc::SlotVisitor& reader) { visitMonitorRoots(reader, gc::RootSet::All); }, visit);
  // The loaders are copied out first, so that the visitor does not run under the lock of their list.
  std::vector<Loader*> loaders;
  forEachLoader([&](Loader& loader) {
    if (loader.isPermanent) loaders.push_back(&loader);
  });
  for (Loader* loader : loaders) forEachRootOfLoader(*loader, visit);
  for (Thread* thread : allThreads()) reportThread(*thread, visit);
}

void forEachRootOfParked(Ref<Object> virtualThread, RootVisitor visit) {
  withParkedStack(virtualThread, [&](FrameCursor newest) { reportFrames(newest, virtualThread, visit); });
}

void forEachStack(FunctionRef<void(Ref<Object> javaThread, FrameCursor newest, bool isParked)> visit) {
  std::unordered_set<const Object*> running;
  for (Thread* thread : allThreads()) {
    if (thread->currentThread == nullptr) continue;
    running.insert(thread->currentThread);
    visit(Ref<Object>(thread->currentThread), FrameCursor(*thread, StackOwner::CurrentThread), false);
    if (thread->currentThread != thread->javaThread)
      visit(Ref<Object>(thread->javaThread), FrameCursor(*thread, StackOwner::Carrier), false);
  }
  const Class* virtualThreads = known::VirtualThread::klass.ifLoaded();
  if (virtualThreads == nullptr) return;
  forEachHeapObject([&](Ref<Object> object) {
    if (&object->type() == virtualThreads && !running.contains(object.get()))
      withParkedStack(object, [&](FrameCursor newest) { visit(object, newest, true); });
  });
}

void forEachRootOfLoader(Loader& loader, RootVisitor visit) {
  std::vector<Object*> objects;
  readSlots([&](gc::SlotVisitor& reader) { loader.visitRoots(reader); },
            [&](Object* object, const void* /*slot*/) { objects.push_back(object); });
  for (Object* object : objects) {
    const bool isPermanentClass = loader.isPermanent && &object->type() == coreClasses.classClass;
    report({isPermanentClass ? Kind::PermanentClass : Kind::Other}, object, visit);
  }
}

void forEachHeapObject(FunctionRef<void(Ref<Object>)> visit) {
  struct Adapter final : gc::ObjectVisitor {
    explicit Adapter(FunctionRef<void(Ref<Object>)> function) : function(function) {}
    void visit(gc::Object& object) override { function(Ref<Object>(static_cast<Object*>(&object))); }
    FunctionRef<void(Ref<Object>)> function;
  } adapter(visit);
  theVm.heap->forEachObject(adapter);
}

}  // namespace vm
