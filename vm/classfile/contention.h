// The effect of the JDK's @Contended annotation on one class. The annotation prevents false sharing: it says which
// fields must not share a cache line with which others.
#pragma once

#include <cstdint>
#include <string_view>
#include <vector>

namespace vm {

struct Contention {
  // The fields of a group may share a cache line with each other, but with no other field. A field whose annotation
  // names no group gets a group of its own.
  struct Group {
    std::string_view name;
    std::vector<uint16_t> fields;  // indexes of instance fields
  };

  // Whether the class itself is annotated. Its fields are then kept apart from its superclass's and from the next
  // object.
  bool isolatesClass = false;
  std::vector<Group> groups;

  [[nodiscard]] bool needsPadding() const { return isolatesClass || !groups.empty(); }
};

}  // namespace vm
