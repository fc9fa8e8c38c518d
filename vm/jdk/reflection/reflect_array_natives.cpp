// The native methods of java.lang.reflect.Array. The accessors for primitives, such as getInt, arrive through libjava
// and jni/jvm_entries.cpp.
#include <vector>

#include "vm/classes/loading.h"
#include "vm/jdk/reflection/natives.h"
#include "vm/jdk/reflection/reflection.h"
#include "vm/model/typed_values.h"
#include "vm/runtime/allocation.h"
#include "vm/runtime/allocation_reports.h"
#include "vm/runtime/exceptions.h"
#include "vm/runtime/mirrors.h"

namespace vm {
namespace {

Thrown raiseMismatch(Thread& thread) { return raise(thread, errors::kIllegalArgument, "argument type mismatch"); }
Thrown raiseNotPrimitive(Thread& thread) {
  return raise(thread, errors::kIllegalArgument, "Argument is not an array of primitive type");
}

Result<int32_t> getLength(Thread& thread, Handle<Object> array) {
  if (!array) return raiseNullPointer(thread);
  if (!array->type().isArray()) return raise(thread, errors::kIllegalArgument, "Argument is not an array");
  return array.as<Array>()->length;
}

Result<size_t> elementOffset(Thread& thread, Handle<Object> array, int32_t index) {
  if (TRY(getLength(thread, array)) <= index || index < 0) return raise(thread, errors::kArrayIndex);
  return Array::kElementsOffset + (static_cast<size_t>(index) << array->type().elementShift);
}

Result<Ref<Object>> get(Thread& thread, Handle<Object> array, int32_t index) {
  size_t offset = TRY(elementOffset(thread, array, index));
  Type type = array->type().elementType();
  return box(thread, type, loadValue(array, offset, type));
}

Result<> set(Thread& thread, Handle<Object> array, int32_t index, Handle<Object> value) {
  size_t offset = TRY(elementOffset(thread, array, index));
  const Class& component = *array->type().component;
  if (component.isPrimitive()) {
    if (!value) return raise(thread, errors::kIllegalArgument);
    if (boxedTypeOf(value) == Type::Reference) return raiseMismatch(thread);
    return setWidenedElement(thread, array, index, boxedTypeOf(value), unbox(value));
  }
  if (value && !value->type().isSubtypeOf(component))
    return raise(thread, errors::kIllegalArgument, "array element type mismatch");
  array->storeReference(offset, value);
  return {};
}

Result<Class*> arrayTypeOf(Thread& thread, Handle<Object> elementMirror, int32_t dimensions) {
  if (!elementMirror) return raiseNullPointer(thread);
  Class* type = &classOf(elementMirror);
  size_t given = type->name->text().find_first_not_of('[');
  if (type->primitiveType == Type::Void || given + dimensions > kMaxArrayDimensions)
    return raise(thread, errors::kIllegalArgument);
  for (; dimensions > 0; --dimensions) type = TRY(arrayOf(thread, *type));
  return type;
}

Result<Ref<Array>> newSimple(Thread& thread, Handle<Object> component, int32_t length) {
  if (component && length < 0) return raise(thread, errors::kNegativeArraySize, "{}", length);
  Class& type = *TRY(arrayTypeOf(thread, component, 1));
  return reportMadeByNative(thread, TRY(newArray(thread, type, length)));
}

Ref<Array> reportNested(Thread& thread, Ref<Array> array, size_t dimensions) {
  if (allocationReports.ofNatives == nullptr) return array;
  HandleScope scope(thread);
  const Handle<Array> held = scope.hold(array);
  for (int32_t i = 0; dimensions > 1 && i < held->length; ++i)
    reportNested(thread, held->load(i).as<Array>(), dimensions - 1);
  return reportMadeByNative(thread, held.get());
}

Result<Ref<Array>> newNested(Thread& thread, Handle<Object> element, Handle<Array> lengthArray) {
  if (!lengthArray) return raiseNullPointer(thread);
  if (lengthArray->length == 0 || lengthArray->length > kMaxArrayDimensions) {
    return raise(thread, errors::kIllegalArgument, "Wrong number of dimensions");
  }
  std::vector<int32_t> lengths(lengthArray->elements<int32_t>().begin(), lengthArray->elements<int32_t>().end());
  Class& type = *TRY(arrayTypeOf(thread, element, lengths.size()));
  return reportNested(thread, TRY(newMultiArray(thread, type, lengths)), lengths.size());
}

}  // namespace

Result<Slot> getWidenedElement(Thread& thread, Handle<Object> array, int32_t index, Type wanted) {
  size_t offset = TRY(elementOffset(thread, array, index));
  Type type = array->type().elementType();
  if (type == Type::Reference) return raiseNotPrimitive(thread);
  if (std::optional<Slot> value = widen(loadValue(array, offset, type), type, wanted)) return *value;
  return raiseMismatch(thread);
}

Result<> setWidenedElement(Thread& thread, Handle<Object> array, int32_t index, Type given, Slot value) {
  size_t offset = TRY(elementOffset(thread, array, index));
  Type type = array->type().elementType();
  if (type == Type::Reference) return raiseNotPrimitive(thread);
  std::optional<Slot> widened = widen(value, given, type);
  if (!widened) return raiseMismatch(thread);
  storeValue(array, offset, type, *widened);
  return {};
}

void bindReflectArrayNatives(NativeTable& natives) {
  constexpr auto kArray = "java/lang/reflect/Array";
  natives.bind<getLength>(kArray, "getLength");
  natives.bind<get>(kArray, "get");
  natives.bind<set>(kArray, "set");
  natives.bind<newSimple>(kArray, "newArray");
  natives.bind<newNested>(kArray, "multiNewArray");
}

}  // namespace vm
