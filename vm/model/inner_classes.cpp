#include "vm/model/inner_classes.h"

namespace vm {

std::optional<InnerClass> findInnerClass(const Class& type, FunctionRef<bool(const InnerClass&)> matches) {
  ByteReader reader = attributeReader(type, "InnerClasses");
  for (int left = reader.u2(); left > 0; --left) {
    InnerClass row{reader.u2(), reader.u2(), reader.u2(), reader.u2()};
    if (type.pool.tag(row.inner) == Tag::Class && matches(row)) return row;
  }
  return std::nullopt;
}

bool namesItself(const Class& type, uint16_t index) {
  return type.pool.tag(index) == Tag::Class && type.pool.className(index) == type.pool.className(type.thisIndex);
}

std::optional<InnerClass> ownInnerClassRow(const Class& type) {
  return findInnerClass(type, [&](const InnerClass& row) { return namesItself(type, row.inner); });
}

// A nested class's modifiers come from its InnerClasses row, because the class file's
// own flags cannot say private, protected or static.
int32_t modifiersOf(Class& type) {
  constexpr int32_t kNoInstances = AccessFlags::kAbstract | AccessFlags::kFinal;
  constexpr int32_t kVisibility = AccessFlags::kPublic | AccessFlags::kPrivate | AccessFlags::kProtected;
  if (type.isPrimitive()) return kNoInstances | AccessFlags::kPublic;
  if (type.isArray()) return kNoInstances | (modifiersOf(type.innermostElement()) & kVisibility);
  std::optional<InnerClass> row = ownInnerClassRow(type);
  return (row ? row->flags : type.access.bits) & (AccessFlags::kClassMask | kVisibility | AccessFlags::kStatic) &
         ~AccessFlags::kSuper;
}

}  // namespace vm
