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

  // Calls `visitSlot` for each slot that may be in `set`. It returns the object that the slot then holds.
  template <typename Slot, typename Visit>
  void visit(std::span<Slot> slots, gc::RootSet set, Visit visitSlot) {
    if (set != gc::RootSet::Young) {
      for (Slot& slot : slots) visitSlot(slot);
    } else if (flags_ != nullptr) {
      for (auto flag = flags_->begin(); (flag = std::find(flag, flags_->end(), 1)) != flags_->end(); ++flag) {
        const size_t first = (flag - flags_->begin()) * kGroupSlots;
        *flag = 0;
        for (size_t i = first; i < std::min(first + kGroupSlots, slots.size()); ++i)
          *flag |= gc::isOld(visitSlot(slots[i])) ? 0 : 1;
      }
    }
  }

 private:
  static constexpr size_t kGroupSlots = 64;

  std::vector<uint8_t>* flags_ = nullptr;  // never freed, because threads may still run while the process exits
};

}  // namespace vm
