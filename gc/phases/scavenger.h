// The scavenger, a generational copying collector. It copies the nursery's live objects to the empty survivor space
// (the to-space), or promotes them to tenure, depth first and in parallel. Its roots are the client's roots and the
// slots in the dirty cards of tenure.
//
// A work item is a slot that refers to the from-space. A worker pops a slot, copies its target unless the target has a
// forwarding pointer already, updates the slot, and pushes the slots of the copy.
//
// A scavenge never has to be undone. When tenure reaches its limit, copying continues above the limit, in addresses
// kept for that purpose, and the result says so. The policy then collects globally, which brings tenure back under the
// limit.
//
// A pinned array stays where it is, and so stays young. If that is in a survivor space, the next scavenge copies into
// the gaps around the array, and keeps the array there once more, whether it is still pinned or not.
#pragma once

#include <array>

#include "gc/phases/card_scanner.h"
#include "gc/phases/dirty_cards.h"
#include "gc/phases/tracer.h"
#include "gc/phases/work_pool.h"
#include "gc/settings.h"
#include "gc/spaces/nursery.h"
#include "gc/spaces/tenure_space.h"

namespace gc {

constexpr unsigned kAgeShift = 2;
static_assert(kAgeMask >> kAgeShift > kMaxTenureAge);

// Indexed by the number of scavenges that the objects had survived before.
using BytesByAge = std::array<uint64_t, kMaxTenureAge + 2>;

struct ScavengeResult {
  hooks::ScavengeEnded report;
  BytesByAge copied;
  int64_t tracingNanos;  // in following slots; the rest of the time went on the client's roots and on weak references
  // All the cards of tenure whose slots have changed since the scavenge before. They are good until the next one.
  std::span<const AddressRange> dirtyCards;
  std::span<const AddressRange> promotedCards;
};

class Scavenger final : private Tracer, private TracingWork {
 public:
  Scavenger(Client& client, WorkPool& pool, Nursery& nursery, TenureSpace& tenure)
      : Tracer(client),
        pool_(pool),
        nursery_(nursery),
        tenure_(tenure),
        copiers_(pool.workers().count()),
        dirtyCards_(pool.workers()),
        cardScanner_(tenure, tenure.bitmap()) {}

  // Promotes objects of `tenureAge` and over. The caller flips the nursery afterwards.
  ScavengeResult scavenge(unsigned tenureAge, size_t tenureLimit, const Pins& pins);
  // Must be called when tenure is swept or compacted.
  void forgetTenureBuffers();

 private:
  // One worker's state.
  struct alignas(kCacheLineBytes) Copier {
    AddressRange survivorBuffer{};
    AddressRange tenureBuffer{};  // kept from one scavenge to the next
    unsigned tenureAge = 0;       // drops to 0 when the survivor space is full
    unsigned index = 0;
    uint64_t objects = 0;
    ScavengeResult result{};
    std::vector<Object*> discovered;
    std::vector<AddressRange> tenureBlocks;  // that this scavenge may have promoted into
  };

  Object* keep(Object* object) override;
  [[nodiscard]] WorkPool* poolForRoots() override { return &pool_; }
  Object* keepShared(Object* object, unsigned worker) override;
  void drain(std::vector<Object*>& discovered) override;
  [[nodiscard]] Object* survivorOf(Object* object) const override;
  bool runBatch(unsigned worker, bool shared) override;

  [[nodiscard]] bool isFollowed(CompressedRef reference) const {
    return reference.bits - followedStart_ < followedLength_;
  }

  template <bool kShared, bool kNarrow>
  void copyBatch(Copier& copier);
  template <bool kShared>
  Object* evacuate(Copier& copier, Object* object, WorkStack::Cursor& stack);
  void pushSlot(CompressedRef& slot, WorkStack::Cursor& stack) const;
  void pushRun(SlotRun whole, WorkStack::Cursor& stack) const;
  void pushSlotsOf(Copier& copier, Object* copy, const Shape& shape, WorkStack::Cursor& stack) const;

  uintptr_t allocateSlowly(Copier& copier, size_t bytes, bool promote);
  uintptr_t allocateSurvivor(Copier& copier, size_t bytes);
  uintptr_t allocateTenured(Copier& copier, size_t bytes);
  void countPromotion(Copier& copier, uintptr_t address, size_t bytes, unsigned age) const;
  static void retireSurvivorBuffer(Copier& copier);

  bool scanCards(Copier& copier);
  void pushOldRun(SlotRun run, WorkStack::Cursor& stack) const;

  WorkPool& pool_;
  Nursery& nursery_;
  TenureSpace& tenure_;
  std::vector<Copier> copiers_;

  AddressRange fromSpace_{};
  // A slot is pushed only if it refers into this range, which is given in compressed references. Normally the range is
  // the from-space. If pinned arrays were left in the to-space it is the whole nursery, so that the cards of the slots
  // that refer to those arrays stay dirty. No slot is scanned after it has been updated, so a copy in the to-space is
  // never followed.
  uint32_t followedStart_ = 0;
  uint32_t followedLength_ = 0;
  unsigned tenureAge_ = 0;
  uintptr_t tenureLimit_ = 0;
  int64_t tracingNanos_ = 0;
  DirtyCards dirtyCards_;
  CardScanner cardScanner_;
  std::vector<AddressRange> promotedCards_;
};

}  // namespace gc
