// What @Contended asks of a class: which fields must not share a cache line with which others.
#pragma once

#include <cstdint>
#include <string_view>
#include <vector>

namespace vm {

struct Contention {
  // Fields that may lie together, but apart from all the rest. A field whose annotation names no group is alone in one.
  struct Group {
    std::string_view name;
    std::vector<uint16_t> fields;  // indexes of instance fields
  };

  bool isolatesClass = false;  // its own fields, from those of its superclass and from the next object
  std::vector<Group> groups;

  [[nodiscard]] bool needsPadding() const { return isolatesClass || !groups.empty(); }
};

}  // namespace vm
