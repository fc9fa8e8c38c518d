// The mark phase: a parallel, depth-first traversal that sets a bitmap's bit for each reachable object. An object is
// marked as it is pushed on a work stack, so it is scanned only once, unless its card is scanned again.
#pragma once

#include <span>

#include "gc/phases/card_scanner.h"
#include "gc/phases/regions.h"
#include "gc/phases/tracer.h"
#include "gc/phases/work_pool.h"

namespace gc {

class Marker : protected Tracer, protected TracingWork {
 public:
  Marker(Client& client, WorkPool& pool, const TenureSpace& tenure, const ObjectBitmap& marks)
      : Tracer(client), pool_(pool), marks_(marks), cards_(tenure, marks), findings_(pool.workers().count()) {}
  virtual ~Marker() = default;
  Marker(const Marker&) = delete;
  Marker& operator=(const Marker&) = delete;

  // With the world stopped. Both also process references and unload classes, and return what they have marked.
  hooks::ObjectVolume mark(std::span<Space* const> spaces, const TraceScope& scope);
  // Keeps the marks that are set, and treats the slots of marked objects in these cards of tenure as further roots.
  hooks::ObjectVolume markMore(std::span<const AddressRange> cards, const TraceScope& scope);

  // From now on the marker adds the size of each object that it scans to this table, unless it is null.
  void countLiveBytesIn(Regions* regions) { regions_ = regions; }

 protected:
  // Which objects a drain deals with, by address.
  struct Reach {
    uintptr_t followedBelow = UINTPTR_MAX;  // a reference to any other object is ignored
    uintptr_t deferredBelow = 0;            // an object is marked, but left on the stack for a later drain
    uintptr_t countedBelow = UINTPTR_MAX;
    unsigned mostWorkers = UINT_MAX;
  };

  Object* keep(Object* object) final;
  [[nodiscard]] WorkPool* poolForRoots() final { return &pool_; }
  Object* keepShared(Object* object, unsigned worker) final;
  void drain(std::vector<Object*>& discovered) final;
  [[nodiscard]] Object* survivorOf(Object* object) const final;
  // Processes references and unloads classes, and returns what has been marked since the last call.
  hooks::ObjectVolume finishMarking(int64_t startNanos);

  WorkPool& pool_;
  const ObjectBitmap& marks_;
  CardScanner cards_;
  Reach reach_;
  // These two are as of the last drain.
  hooks::ObjectVolume marked_{};
  uint64_t cardsScanned_ = 0;

 private:
  // What one worker has found. `discovered` holds the Reference objects whose referents it did not follow.
  struct alignas(kCacheLineBytes) Findings {
    hooks::ObjectVolume marked{};
    uint64_t cards = 0;
    std::vector<Object*> discovered;
    std::vector<const Shape*> newShapes;
    std::vector<WorkItem> deferred;
  };

  template <bool kShared>
  class Batch;

  bool runBatch(unsigned worker, bool shared) final;

  std::vector<Findings> findings_;
  Regions* regions_ = nullptr;
};

}  // namespace gc
