// A real heap with a copy of its object graph kept outside it, against which the collector's work is checked.
#pragma once

#include <atomic>
#include <string>
#include <vector>

#include "gc/policies/create_heap.h"
#include "gc/scenario/standalone_client.h"
#include "hooks/hooks.h"
#include "port/problem.h"

namespace gc {

class ShadowHeap {
 public:
  // Names an object. An Id stays the same when the object moves, and does not keep it alive.
  using Id = uint32_t;
  static constexpr Id kNone = 0;

  ShadowHeap();
  ~ShadowHeap();

  Problem start(const Settings& settings);
  [[nodiscard]] Heap& heap() const { return *heap_; }
  [[nodiscard]] StandaloneClient& client() { return client_; }
  [[nodiscard]] Mutator& mutator() { return mutator_; }

  // kNone when the heap is full. The object may die at the next allocation, unless it has been linked or made a root.
  Id allocate(size_t slots, bool tenured = false);
  void collect(CollectionReason reason);
  // Returns once a concurrent collection has run from its start to its end, or else an ordinary one.
  void collectConcurrently();
  void link(Id from, size_t slot, Id to);
  void addRoot(Id id);
  // False if the object was not a root.
  bool removeRoot(Id id);
  // From now on the object's hash is checked too.
  void hash(Id id);

  // Null once the object has been collected.
  [[nodiscard]] Object* objectOf(Id id) const { return client_.weakRoots[id]; }
  [[nodiscard]] size_t slotCount(Id id) const { return nodes_[id].slots; }
  [[nodiscard]] Id targetOf(Id from, size_t slot) const {
    return slot < nodes_[from].edges.size() ? nodes_[from].edges[slot] : kNone;
  }
  // One past the highest slot ever stored to.
  [[nodiscard]] size_t slotsUsed(Id id) const { return nodes_[id].edges.size(); }

  // According to the shadow graph, indexed by Id.
  [[nodiscard]] std::vector<bool> reachable() const;

  // The first difference found after any collection so far.
  const Problem& fault() const { return fault_; }
  [[nodiscard]] Id faultyObject() const { return faultyObject_; }

 private:
  struct Node {
    uint32_t slots;
    int32_t hash;
    std::vector<Id> edges;
  };

  void checkIfCollected();
  Problem differenceAt(Id id) const;

  StandaloneClient client_;  // its weak roots are indexed by Id
  Mutator mutator_;
  std::atomic<uint64_t> concurrentStarts_ = 0;
  std::atomic<uint64_t> concurrentEnds_ = 0;
  hooks::Subscription subscriptions_[2];
  std::unique_ptr<Heap> heap_;
  std::vector<Node> nodes_;
  std::vector<Id> roots_;  // in the order of the client's
  size_t stopsChecked_ = 0;
  Problem fault_;
  Id faultyObject_ = kNone;
};

}  // namespace gc
