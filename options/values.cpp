// The storage of options' values, and the record of where each came from.
#include "options/values.h"

namespace options {

const Values& Values::defaults() {
  static const Values kNothingGiven;
  return kNothingGiven;
}

void Values::recordUse(const Declaration& option, std::string_view text) {
  uses_.push_back({&option, std::string(text), origin_});
}

const Values::Use* Values::lastUseOf(const Declaration& option) const {
  for (auto use = uses_.rbegin(); use != uses_.rend(); ++use) {
    if (use->option == &option) return &*use;
  }
  return nullptr;
}

void* Values::find(const void* key) const {
  for (const Slot& slot : slots_) {
    if (slot.key == key) return slot.value.get();
  }
  return nullptr;
}

void Values::add(Slot slot) { slots_.push_back(std::move(slot)); }

}  // namespace options
