// A heap with one mutator and no Java, for the collector's tests.
#pragma once

#include <gtest/gtest.h>

#include <random>
#include <set>

#include "gc/access.h"
#include "gc/object_model.h"
#include "gc/policies/create_heap.h"
#include "gc/scenario/shadow_heap.h"

namespace gc {

using Id = ShadowHeap::Id;
constexpr ReferenceLayout kLayout = StandaloneClient::kReferenceLayout;

// "concurrent" names gencon under -Xgc:stressConcurrent.
inline Settings checkedSettings(const char* policy, size_t maxBytes) {
  const bool isStressed = policy == std::string_view("concurrent");
  return {.policy = isStressed ? "gencon" : policy,
          .maxBytes = maxBytes,
          .threads = 4,
          .verify = true,
          .stressesConcurrency = isStressed,
          .poisonEvacuated = true,
          .abortOnBadHeap = true};
}

// Replaces random parts of a graph of every size of object, hashing some, so that objects of all ages die and move.
inline void mutateRandomly(ShadowHeap& shadow, int steps) {
  constexpr size_t kTableSlots = 20'000;
  std::mt19937 random(1);
  const Id table = shadow.allocate(kTableSlots);
  shadow.addRoot(table);
  for (int step = 0; step < steps; ++step) {
    const size_t slots = random() % 500 == 0 ? random() % 20'000 : random() % (random() % 8 == 0 ? 100 : 6);
    const Id made = shadow.allocate(slots, random() % 50 == 0);
    ASSERT_NE(made, ShadowHeap::kNone);
    const Id other = shadow.targetOf(table, random() % kTableSlots);
    if (other != ShadowHeap::kNone && random() % 4 == 0) shadow.hash(other);
    if (slots != 0 && random() % 3 == 0) shadow.link(made, random() % slots, other);
    if (other != ShadowHeap::kNone && shadow.slotCount(other) != 0 && random() % 3 == 0) {
      shadow.link(other, random() % shadow.slotCount(other), made);
    } else {
      shadow.link(table, random() % kTableSlots, made);
    }
    if (step % 140'000 == 139'999) shadow.collect(CollectionReason::Dump);
    ASSERT_EQ(shadow.fault().text(), "");
  }
}

template <typename ClientType = StandaloneClient>
class Fixture {
 public:
  explicit Fixture(const Settings& settings) : heap(std::move(*createHeap(settings, client))) { heap->attach(mutator); }

  size_t addRoot(Object* object) {
    client.roots.push_back(object);
    return client.roots.size() - 1;
  }
  Object* newObject(size_t slots) { return client.newObject(*heap, mutator, slots); }
  void collect(CollectionReason reason) { heap->collect(mutator, reason); }

  // Returns the root that holds a new reference to what the given root holds.
  size_t addReference(ReferenceStrength strength, size_t referentRoot) {
    Object* reference = client.newReference(*heap, mutator, strength);
    HeapAccess::store(reference, kLayout.referentOffset, client.roots[referentRoot]);
    return addRoot(reference);
  }
  Object* referentOf(size_t root) { return slotAt(client.roots[root], kLayout.referentOffset).get(); }

  std::set<Object*> takePending() {
    std::set<Object*> pending;
    for (Object* next = std::exchange(client.pendingReferences(), nullptr); next != nullptr;) {
      pending.insert(next);
      next = std::exchange(slotAt(next, kLayout.linkOffset), {}).get();
    }
    return pending;
  }

  // Grows a list at the root until it has `limit` links or the heap is full, and returns the bytes added.
  size_t growList(size_t root, size_t slots, size_t limit = SIZE_MAX) {
    size_t bytes = 0;
    for (size_t links = 0; links < limit; ++links) {
      Object* link = newObject(slots);
      if (link == nullptr) break;
      StandaloneClient::store(link, 0, client.roots[root]);
      client.roots[root] = link;
      bytes += objectSize(link);
    }
    return bytes;
  }

  // Fills this much of tenure with small objects, of which every eighth joins the list at the root. Returns their size.
  size_t scatter(size_t root, size_t bytes) {
    constexpr size_t kSlots = 14;
    size_t kept = 0;
    for (size_t i = 0; i < bytes / (sizeof(Object) + kSlots * sizeof(CompressedRef)); ++i) {
      Object* object = client.newObject(*heap, mutator, kSlots, true);
      if (i % 8 != 0) continue;
      StandaloneClient::store(object, 0, std::exchange(client.roots[root], object));
      kept += objectSize(object);
    }
    return kept;
  }

  ClientType client;
  Mutator mutator;
  std::unique_ptr<Heap> heap;
};

}  // namespace gc
