// A card table for a large array of roots, so that a scavenge reads only the groups of slots that may be young.
#pragma once

#include <algorithm>
#include <cstdint>
#include <span>
#include <vector>

#include "gc/client.h"

namespace vm {

// The lock of the array guards this too.
class YoungGroups {
 public:
  // The write barrier: call it for each object that is stored in the array.
  void note(size_t index, const gc::Object* object) {
    if (gc::isOld(object)) return;
    if (flags_ == nullptr) flags_ = new std::vector<uint8_t>;
    if (flags_->size() <= index / kGroupSlots) flags_->resize(index / kGroupSlots + 1);
    (*flags_)[index / kGroupSlots] = 1;
  }

  void clear() {
    if (flags_ != nullptr) flags_->clear();
  }

  // `visitGroup` is given a span of the slots, and returns whether any of them is still young.
  template <typename Slot, typename Visit>
  void visit(std::span<Slot> slots, Visit visitGroup) {
    if (flags_ == nullptr) return;
    for (auto flag = flags_->begin(); (flag = std::find(flag, flags_->end(), 1)) != flags_->end(); ++flag) {
      const size_t first = (flag - flags_->begin()) * kGroupSlots;
      *flag = visitGroup(slots.subspan(first, std::min(kGroupSlots, slots.size() - first))) ? 1 : 0;
    }
  }

 private:
  static constexpr size_t kGroupSlots = 64;

  std::vector<uint8_t>* flags_ = nullptr;  // never freed, because threads may still run while the process exits
};

}  // namespace vm
