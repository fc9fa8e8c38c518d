// The minimal runtime that a heap needs, for running the collector with no Java: one mutator, and roots in vectors.
#pragma once

#include <atomic>
#include <vector>

#include "gc/heap.h"
#include "gc/scenario/standalone_threads.h"
#include "port/sync.h"

namespace gc {

class StandaloneClient : public StandaloneThreads {
 public:
  static constexpr ReferenceLayout kReferenceLayout{
      .referentOffset = 8, .linkOffset = 12, .inactiveOffset = 16, .softTimestampOffset = 24};

  StandaloneClient();
  virtual ~StandaloneClient();
  StandaloneClient(const StandaloneClient&) = delete;
  StandaloneClient& operator=(const StandaloneClient&) = delete;

  // These return null when the heap is full.
  Object* newObject(Heap& heap, Mutator& mutator, size_t slots, bool tenured = false);
  Object* newBytes(Heap& heap, Mutator& mutator, size_t length);
  Object* newReference(Heap& heap, Mutator& mutator, ReferenceStrength strength);
  // These two are for objects that newObject made.
  static CompressedRef& slotOf(Object* object, size_t index);
  static void store(Object* object, size_t index, Object* value);  // with the barriers

  std::vector<Object*> roots;
  std::vector<Object*> weakRoots;
  std::vector<Object*> pinned;
  int64_t clockMillis = 0;

  void visitRoots(SlotVisitor& visitor, RootSet set) override;
  bool visitConditionalRoots(SlotVisitor& /*visitor*/, const Liveness& /*liveness*/) override { return false; }
  void listPinnedArrays(std::vector<Object*>& arrays) override {
    arrays.insert(arrays.end(), pinned.begin(), pinned.end());
  }
  void visitWeakRoots(SlotVisitor& visitor, RootSet set) override;
  Unloaded unloadClasses() override { return {}; }
  [[nodiscard]] ReferenceLayout referenceLayout() const override { return kReferenceLayout; }
  [[nodiscard]] int64_t softClock() const override { return clockMillis; }
  Object*& pendingReferences() override { return pending_; }
  void nameOf(const Mutator& mutator, char* text, size_t capacity) const override;
  void nameOf(const Shape& shape, uint32_t fieldOffsetOrZero, char* text, size_t capacity) const override;

 private:
  struct Shapes;

  const Shapes& shapes();

  void* shapesMemory_;
  port::Mutex shapesLock_{port::LockRank::LoaderTables};
  std::atomic<bool> areShapesMade_ = false;
  Object* pending_ = nullptr;
};

}  // namespace gc
