// Finds a class's field or method by name and descriptor, in a time that does not grow with the class.
#pragma once

#include <bit>
#include <cstdint>
#include <span>

#include "vm/classfile/symbol.h"

namespace vm {

// An open-addressed hash table of positions in a class's array of members. A short array gets no table, because a
// linear search is as fast.
class MemberIndex {
 public:
  template <typename Member, typename Allocator>
  void build(std::span<Member> members, Allocator& arena) {
    if (members.size() <= kMostWithoutTable) return;
    std::span<uint16_t> table = arena.template makeArray<uint16_t>(std::bit_ceil(members.size() * 3 / 2));
    slots_ = table.data();
    mask_ = table.size() - 1;
    for (size_t i = 0; i < members.size(); ++i) {
      uint16_t& slot = slotFor(members, members[i].name, members[i].descriptor);
      if (slot == kEmpty) slot = i + 1;
    }
  }

  // Returns the first match, or null. The format checks rely on this to detect a member that is declared twice.
  template <typename Member>
  [[nodiscard]] Member* find(std::span<Member> members, const SymbolRef& name, const SymbolRef& descriptor) const {
    if (slots_ != nullptr) {
      uint16_t slot = slotFor(members, name, descriptor);
      return slot == kEmpty ? nullptr : &members[slot - 1];
    }
    for (Member& member : members) {
      if (member.name == name && member.descriptor == descriptor) return &member;
    }
    return nullptr;
  }

 private:
  static constexpr size_t kMostWithoutTable = 8;
  static constexpr uint16_t kEmpty = 0;  // any other slot holds a position plus 1

  template <typename Member>
  [[nodiscard]] uint16_t& slotFor(std::span<Member> members, const SymbolRef& name, const SymbolRef& descriptor) const {
    for (uint32_t index = name.addressHash() * 31 + descriptor.addressHash();; ++index) {
      uint16_t& slot = slots_.get()[index & mask_];
      if (slot == kEmpty || (members[slot - 1].name == name && members[slot - 1].descriptor == descriptor)) return slot;
    }
  }

  Low<uint16_t> slots_;
  uint32_t mask_ = 0;
};

}  // namespace vm
