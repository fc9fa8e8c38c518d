// Roots that lie in many small structs. The list keeps a copy of each in one array, so that a collection reads memory
// in order, and touches a struct only if its object has moved.
#pragma once

#include <cstdint>
#include <vector>

#include "vm/model/object.h"
#include "vm/model/young_groups.h"

namespace vm {

// Its user keeps other threads out.
class RootList {
 public:
  // Where a root is in the list, counted from 1; or 0 if it is not listed.
  using Place = uint32_t;

  // `root` must not change while it is listed. The list keeps `place` up to date.
  void add(Object*& root, Place& place) {
    if (entries_ == nullptr) entries_ = new std::vector<Entry>;
    entries_->emplace_back();
    put({root, &root, &place}, entries_->size());
  }

  void removeIfListed(Place& place) {
    if (place == 0) return;
    put(entries_->back(), place);
    place = 0;
    entries_->pop_back();
    if (entries_->capacity() > kAlwaysKept && entries_->size() < entries_->capacity() / 4) entries_->shrink_to_fit();
  }

  void visit(gc::SlotVisitor& visitor, gc::RootSet set) {
    if (entries_ == nullptr) return;
    young_.visit(std::span(*entries_), set, [&](Entry& entry) {
      const Object* before = entry.copy;
      visitor.visit(reinterpret_cast<gc::Object*&>(entry.copy));
      if (entry.copy != before) *entry.root = entry.copy;
      return entry.copy;
    });
  }

 private:
  struct Entry {
    Object* copy;
    Object** root;
    Place* place;
  };
  static constexpr size_t kAlwaysKept = 64;

  void put(Entry entry, Place place) {
    (*entries_)[place - 1] = entry;
    *entry.place = place;
    young_.note(place - 1, entry.copy);
  }

  std::vector<Entry>* entries_ = nullptr;  // never freed, like the flags of `young_`
  YoungGroups young_;
};

}  // namespace vm
