#include "vm/runtime/allocation.h"

#include <cstring>

#include "gc/heap.h"
#include "vm/classes/loading.h"
#include "vm/jdk/references.h"
#include "vm/runtime/allocation_sampler.h"
#include "vm/runtime/exceptions.h"
#include "vm/runtime/vm.h"

namespace vm {
namespace {

Ref<Object> withHeader(gc::Object* memory, Class& type) {
  memory->shapeAddress = lowAddress(&type);
  return Ref<Object>(static_cast<Object*>(memory));
}

Result<Ref<Object>> finishSlowPath(Thread& thread, gc::Object* memory, Class& type, size_t bytes) {
  if (memory == nullptr) [[unlikely]]
    return raiseOutOfMemory(thread, kHeapSpaceMessage);
  sampleAllocation(thread, type, bytes);
  return withHeader(memory, type);
}

Result<Ref<Object>> allocate(Thread& thread, Class& type, size_t bytes) {
  if (gc::Object* memory = thread.bump(bytes)) return withHeader(memory, type);
  return finishSlowPath(thread, theVm.heap->allocate(thread, bytes), type, bytes);
}

Result<Ref<Object>> withFinalizer(Thread& thread, Ref<Object> object) {
  if (!object->type().hasFinalizer) [[likely]]
    return object;
  HandleScope scope(thread);
  Handle<Object> held = scope.hold(object);
  TRY(registerFinalizer(thread, held));
  return held.get();
}

std::string arrayKindOf(const Array& array) {
  Type element = array.type().elementType();
  return fmt::format("{}[", element == Type::Reference ? "object array" : keywordOf(element));
}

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

Result<Ref<Object>> newObject(Thread& thread, Class& type) {
  return withFinalizer(thread, TRY(allocate(thread, type, type.instanceSize)));
}

Result<Ref<Object>> newTenuredObject(Thread& thread, Class& type, size_t bytes) {
  return finishSlowPath(thread, theVm.heap->allocateTenured(thread, bytes), type, bytes);
}

Result<Ref<Array>> newArray(Thread& thread, Class& arrayType, int32_t length) {
  if (length < 0) [[unlikely]]
    return raise(thread, errors::kNegativeArraySize, "{}", length);
  if (length > kMaxArrayLength) [[unlikely]]
    return raiseOutOfMemory(thread, "Requested array size exceeds VM limit");
  Ref<Array> array = TRY(allocate(thread, arrayType, gc::Array::sizeFor(length, arrayType.elementShift))).as<Array>();
  array->length = length;
  return array;
}

Result<Ref<Array>> newObjectArray(Thread& thread, Class& component, int32_t length) {
  return newArray(thread, *TRY(arrayOf(thread, component)), length);
}

Result<Ref<Array>> newPrimitiveArray(Thread& thread, Type element, int32_t length) {
  return newArray(thread, primitiveArrayClass(element), length);
}

Result<Ref<Array>> newByteArray(Thread& thread, Bytes contents) {
  Ref<Array> array = TRY(newArray(thread, *coreClasses.byteArray, static_cast<int32_t>(contents.size())));
  std::copy(contents.begin(), contents.end(), array->elements<uint8_t>().begin());
  return array;
}

Result<Ref<Array>> newMultiArray(Thread& thread, Class& arrayType, std::span<const int32_t> lengths) {
  for (int32_t length : lengths) {
    if (length < 0) return raise(thread, errors::kNegativeArraySize, "{}", length);
  }
  HandleScope scope(thread);
  Handle<Array> array = scope.hold(TRY(newArray(thread, arrayType, lengths[0])));
  for (int32_t i = 0; lengths.size() > 1 && i < lengths[0]; ++i) {
    Ref<Array> row = TRY(newMultiArray(thread, *arrayType.component, lengths.subspan(1)));
    array->store(i, row);
  }
  return array.get();
}

Result<Ref<Object>> cloneObject(Thread& thread, Handle<Object> original) {
  Class& type = original->type();
  if (!type.isCloneable || type.kind == gc::ShapeKind::Reference)
    return raiseMessage(thread, errors::kCloneNotSupported, type.externalName());
  size_t bytes = gc::objectSize(original.get().get());
  Ref<Object> copy = TRY(allocate(thread, type, bytes));
  size_t start = type.isArray() ? Array::kElementsOffset : sizeof(Object);
  if (type.isArray()) copy.as<Array>()->length = original.as<Array>()->length;
  std::memcpy(&copy->at<char>(start), &original->at<char>(start), bytes - start);
  return withFinalizer(thread, copy);
}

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
  unsigned shift = to->type().elementShift;
  char* destination = &to->at<char>(Array::kElementsOffset + (static_cast<size_t>(targetIndex) << shift));
  size_t bytes = static_cast<size_t>(count) << shift;
  // The C library moves aligned data in units no smaller than its alignment, so no element is torn.
  std::memmove(destination, &from->at<char>(Array::kElementsOffset + (static_cast<size_t>(sourceIndex) << shift)),
               bytes);
  if (to->type().kind == gc::ShapeKind::ReferenceArray) gc::dirtyCards(destination, bytes);
  return {};
}

Slot loadValue(Ref<Object> holder, size_t offset, Type type) {
  switch (type) {
    case Type::Boolean:
      return Slot::of(holder->at<uint8_t>(offset));
    case Type::Byte:
      return Slot::of(holder->at<int8_t>(offset));
    case Type::Char:
      return Slot::of(holder->at<uint16_t>(offset));
    case Type::Short:
      return Slot::of(holder->at<int16_t>(offset));
    case Type::Int:
    case Type::Float:
      return Slot::of(holder->at<int32_t>(offset));
    case Type::Reference:
      return Slot::of(holder->loadReference(offset).get());
    default:
      return Slot::of(holder->at<int64_t>(offset));
  }
}

void storeValue(Ref<Object> holder, size_t offset, Type type, Slot value) {
  switch (type) {
    case Type::Boolean:
      holder->at<uint8_t>(offset) = value.bits & 1;
      break;
    case Type::Byte:
      holder->at<int8_t>(offset) = value.as<int8_t>();
      break;
    case Type::Char:
    case Type::Short:
      holder->at<int16_t>(offset) = value.as<int16_t>();
      break;
    case Type::Int:
    case Type::Float:
      holder->at<int32_t>(offset) = value.as<int32_t>();
      break;
    case Type::Reference:
      holder->storeReference(offset, Ref<Object>(value.object()));
      break;
    default:
      holder->at<int64_t>(offset) = value.as<int64_t>();
  }
}

}  // namespace vm
