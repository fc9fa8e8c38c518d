// Why a class cannot be redefined.
#pragma once

#include <cstdint>
#include <optional>
#include <string>

namespace vm {

struct Refusal {
  enum class Kind : uint8_t {
    Unmodifiable,
    Malformed,
    UnsupportedVersion,
    OtherName,
    HierarchyChanged,
    ClassModifiersChanged,
    ClassAttributeChanged,
    FieldsChanged,
    MethodModifiersChanged,
    MethodAdded,
    MethodRemoved,
    Unverifiable,
    CannotLink,  // the class as it is now
    OutOfMemory,
  };

  Kind kind;
  std::string cause;
};
using MaybeRefusal = std::optional<Refusal>;

}  // namespace vm
