// A policy for tests: gencon, with barriers that count every access to a reference and that the compiler may never
// omit. A program must get the same counts in every tier; if it does not, some tier has bypassed the access interface.
//
// An access is charged to the class that Client::programClassOf names, so the JDK's own work disturbs no count.
// Counts are kept by the name of the class, and so outlast its unloading.
#include <fmt/core.h>

#include <array>
#include <map>
#include <string>

#include "gc/access.h"
#include "gc/card_table.h"
#include "gc/object_model.h"
#include "gc/policies/policies.h"
#include "hooks/gc_events.h"
#include "hooks/hooks.h"
#include "hooks/process_events.h"
#include "port/file.h"
#include "port/sync.h"

namespace gc {
namespace {

struct Counts {
  uint64_t loads;
  uint64_t referents;
  uint64_t beforeStores;
  uint64_t afterStores;
  uint64_t copiedElements;  // charged to the target array
  uint64_t clones;
  uint64_t compareAndExchanges;
  uint64_t exchanges;
};

class Counter {
 public:
  explicit Counter(const Client& client) : client_(client) {}

  void add(const Object* holder, size_t offset, uint64_t Counts::*counter, uint64_t amount = 1) {
    const Shape* owner = holder == nullptr ? nullptr : client_.programClassOf(*holder, offset);
    if (owner == nullptr) return;
    const port::LockGuard guard(lock_);
    countsOf(*owner).*counter += amount;
  }

 private:
  Counts& countsOf(const Shape& shape) VM_REQUIRES(lock_) {
    Counts*& counts = byShape_[&shape];
    if (counts != nullptr) return *counts;
    std::array<char, 256> name{};
    client_.nameOf(shape, 0, name.data(), name.size());
    return *(counts = &byName_[name.data()]);
  }

  // A new class may get the address of one that has been unloaded.
  void forgetShapes() {
    const port::LockGuard guard(lock_);
    byShape_.clear();
  }

  std::map<std::string, Counts> copyCounts() {
    const port::LockGuard guard(lock_);
    return byName_;
  }

  void report() {
    for (const auto& [name, counts] : copyCounts()) {
      port::writeError(fmt::format(
          "accesses to {}: loads={} referents={} beforeStores={} afterStores={} copiedElements={} clones={} "
          "compareAndExchanges={} exchanges={}\n",
          name, counts.loads, counts.referents, counts.beforeStores, counts.afterStores, counts.copiedElements,
          counts.clones, counts.compareAndExchanges, counts.exchanges));
    }
  }

  const Client& client_;
  port::Mutex lock_{port::LockRank::AccessCounts};
  std::map<std::string, Counts> byName_ VM_GUARDED_BY(lock_);
  std::map<const Shape*, Counts*> byShape_ VM_GUARDED_BY(lock_);
  hooks::Subscription atUnloading_ =
      hooks::Hooks::on<hooks::ClassUnloadingEnded>([this](const hooks::ClassUnloadingEnded&) { forgetShapes(); });
  hooks::Subscription atExit_ = hooks::Hooks::on<hooks::VmExiting>([this](const hooks::VmExiting&) { report(); });
};

// Barriers are plain functions, so they find the counter here. Threads may use it until the process ends.
Counter* counter = nullptr;

template <uint64_t Counts::*Which>
void countSlot(Object* holder, CompressedRef* slot, Object* /*value*/) {
  counter->add(holder, addressOf(slot) - addressOf(holder), Which);
}

// Each barrier that follows a write also marks the card, because gencon depends on that.
void countStore(Object* holder, CompressedRef* slot, Object* value) {
  countSlot<&Counts::afterStores>(holder, slot, value);
  dirtyCard(slot);
}

void countCopy(Object* source, int32_t sourceIndex, Object* target, int32_t targetIndex, int32_t count) {
  if (count != 0) counter->add(target, Array::kElementsOffset, &Counts::copiedElements, count);
  copyElementsAndMarkCards(source, sourceIndex, target, targetIndex, count);
}

void countClone(Object* /*original*/, Object* copy) {
  counter->add(copy, 0, &Counts::clones);
  if (isTooLongForNewHolder(copy)) dirtyCards(copy, objectSize(copy));
}

Object* countCompareAndExchange(Object* holder, CompressedRef* slot, Object* expected, Object* value) {
  countSlot<&Counts::compareAndExchanges>(holder, slot, value);
  Object* found = compareAndExchangeWithoutBarriers(*slot, expected, value);
  dirtyCard(slot);
  return found;
}

Object* countExchange(Object* holder, CompressedRef* slot, Object* value) {
  countSlot<&Counts::exchanges>(holder, slot, value);
  Object* found = exchangeWithoutBarriers(*slot, value);
  dirtyCard(slot);
  return found;
}

constexpr Barriers kCountingBarriers{
    .beforeStore = {BarrierKind::Call, countSlot<&Counts::beforeStores>},
    .afterStore = {BarrierKind::Call, countStore},
    .onLoad = {BarrierKind::Call, countSlot<&Counts::loads>},
    .onReferent = {BarrierKind::Call, countSlot<&Counts::referents>},
    .copy = {BarrierKind::Call, countCopy},
    .clone = {BarrierKind::Call, countClone},
    .compareAndExchange = {BarrierKind::Call, countCompareAndExchange},
    .exchange = {BarrierKind::Call, countExchange},
};

}  // namespace

std::unique_ptr<Heap> createCounting(const Settings& settings, Client& client) {
  delete std::exchange(counter, new Counter(client));
  return createGenconWith(kCountingBarriers, settings, client);
}

}  // namespace gc
