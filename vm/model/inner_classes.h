// Reads a class's InnerClasses attribute, which says how the class is nested and which classes it contains.
#pragma once

#include <optional>

#include "vm/model/class.h"
#include "vm/support/function_ref.h"

namespace vm {

// A missing attribute gives an empty reader, from which every number reads as 0.
inline ByteReader attributeReader(const Class& type, std::string_view name) {
  return ByteReader(type.attribute(name).value_or(Bytes()));
}

// A row of the InnerClasses attribute (JVMS 4.7.6). The first three fields are constant pool indexes. `outer` is 0 for
// a local or anonymous class, and `name` is 0 for an anonymous class.
struct InnerClass {
  uint16_t inner;
  uint16_t outer;
  uint16_t name;
  uint16_t flags;
};

std::optional<InnerClass> findInnerClass(const Class& type, FunctionRef<bool(const InnerClass&)> matches);
std::optional<InnerClass> ownInnerClassRow(const Class& type);
// Whether the entry of the class's constant pool names the class itself.
bool namesItself(const Class& type, uint16_t index);

// The result of Class.getModifiers.
int32_t modifiersOf(Class& type);

}  // namespace vm
