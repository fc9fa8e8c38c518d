// System.arraycopy. The messages of its exceptions match HotSpot's.
#include <cstring>

#include "gc/access.h"
#include "vm/runtime/allocation.h"
#include "vm/runtime/exceptions.h"

namespace vm {
namespace {

std::string arrayKindOf(const Array& array) {
  Type element = array.type().elementType();
  return fmt::format("{}[", element == Type::Reference ? "object array" : keywordOf(element));
}

// Called once some check has failed. It repeats the checks one at a time, to find the right exception.
[[gnu::cold]] Thrown raiseBadCopy(Thread& thread, const Object* source, int32_t sourceIndex, const Object* target,
                                  int32_t targetIndex, int32_t count) {
  if (source == nullptr || target == nullptr) return raiseNullPointer(thread);
  struct Side {
    const char* role;
    const Array* array;
    int32_t index;
  };
  const Side sides[] = {{"source", static_cast<const Array*>(source), sourceIndex},
                        {"destination", static_cast<const Array*>(target), targetIndex}};
  for (const Side& side : sides) {
    if (side.array->type().isArray()) continue;
    return raise(thread, errors::kArrayStore, "arraycopy: {} type {} is not an array", side.role,
                 side.array->type().externalName());
  }
  if (source->type().elementType() != target->type().elementType()) {
    return raise(thread, errors::kArrayStore, "arraycopy: type mismatch: can not copy {}] into {}]",
                 arrayKindOf(*sides[0].array), arrayKindOf(*sides[1].array));
  }
  for (const Side& side : sides) {
    if (side.index >= 0) continue;
    return raise(thread, errors::kArrayIndex, "arraycopy: {} index {} out of bounds for {}{}]", side.role, side.index,
                 arrayKindOf(*side.array), side.array->length);
  }
  if (count < 0) return raise(thread, errors::kArrayIndex, "arraycopy: length {} is negative", count);
  const Side& shorter = sides[count > sides[0].array->length - sourceIndex ? 0 : 1];
  return raise(thread, errors::kArrayIndex, "arraycopy: last {} index {} out of bounds for {}{}]", shorter.role,
               int64_t{shorter.index} + count, arrayKindOf(*shorter.array), shorter.array->length);
}

// For reference arrays whose types do not guarantee that each store is legal. As System.arraycopy specifies, the
// elements before the first illegal one stay copied. The arrays have different types, so they cannot overlap.
Result<> copyCheckingEach(Thread& thread, Array& source, int32_t sourceIndex, Array& target, int32_t targetIndex,
                          int32_t count) {
  const Class& wanted = *target.type().component;
  for (int32_t i = 0; i < count; ++i) {
    Ref<Object> element = source.load(sourceIndex + i);
    if (element && !element->type().isSubtypeOf(wanted)) {
      const Class& declared = *source.type().component;
      if (!wanted.isSubtypeOf(declared)) {
        return raise(thread, errors::kArrayStore, "arraycopy: type mismatch: can not copy {}[] into {}[]",
                     declared.externalName(), wanted.externalName());
      }
      return raise(thread, errors::kArrayStore,
                   "arraycopy: element type mismatch: can not cast one of the elements of {}[] to the type of the "
                   "destination array, {}",
                   declared.externalName(), wanted.externalName());
    }
    target.store(targetIndex + i, element);
  }
  return {};
}

}  // namespace

Result<> copyArray(Thread& thread, Ref<Object> source, int32_t sourceIndex, Ref<Object> target, int32_t targetIndex,
                   int32_t count) {
  auto* from = static_cast<Array*>(source.get());
  auto* to = static_cast<Array*>(target.get());
  bool isValid = from != nullptr && to != nullptr && from->type().isArray() && to->type().isArray() &&
                 from->type().elementType() == to->type().elementType() && (sourceIndex | targetIndex | count) >= 0 &&
                 count <= from->length - sourceIndex && count <= to->length - targetIndex;
  if (!isValid) [[unlikely]]
    return raiseBadCopy(thread, from, sourceIndex, to, targetIndex, count);
  if (!from->type().isSubtypeOf(to->type()))
    return copyCheckingEach(thread, *from, sourceIndex, *to, targetIndex, count);
  if (to->type().kind == gc::ShapeKind::ReferenceArray) {
    gc::HeapAccess::copy(from, sourceIndex, to, targetIndex, count);
    return {};
  }
  unsigned shift = to->type().elementShift;
  char* destination = &to->at<char>(Array::kElementsOffset + (static_cast<size_t>(targetIndex) << shift));
  size_t bytes = static_cast<size_t>(count) << shift;
  // The C library moves aligned data in units no smaller than its alignment, so no element is torn.
  std::memmove(destination, &from->at<char>(Array::kElementsOffset + (static_cast<size_t>(sourceIndex) << shift)),
               bytes);
  return {};
}

}  // namespace vm
