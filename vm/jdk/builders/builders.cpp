#include "vm/jdk/builders/builders.h"

#include "vm/classes/loading.h"
#include "vm/known/known.h"
#include "vm/linking/initialization.h"
#include "vm/runtime/allocation.h"
#include "vm/runtime/exceptions.h"
#include "vm/runtime/strings.h"

namespace vm {

Result<Ref<Array>> buildArray(Thread& thread, Class& component, size_t count,
                              FunctionRef<Result<Ref<Object>>(size_t)> element) {
  HandleScope scope(thread);
  Handle<Array> array = scope.hold(TRY(newObjectArray(thread, component, count)));
  for (size_t i = 0; i < count; ++i) {
    HandleScope elementScope(thread);
    // Making the element may move the array, so the array's handle is read only afterwards.
    Ref<Object> value = TRY(element(i));
    array->store(i, value);
  }
  return array.get();
}

Result<Ref<Array>> buildClassArray(Thread& thread, std::span<Class* const> classes) {
  return buildArray(thread, *coreClasses.classClass, classes.size(), [&](size_t i) { return classes[i]->mirror(); });
}

Result<Ref<Array>> buildStringArray(Thread& thread, std::span<const std::string> texts) {
  return buildArray(thread, *coreClasses.string, texts.size(), [&](size_t i) { return newString(thread, texts[i]); });
}

Result<Ref<Array>> buildObjectArray(Thread& thread, Class& component, std::span<const Handle<Object>> objects) {
  return buildArray(thread, component, objects.size(), [&](size_t i) { return objects[i].get(); });
}

Result<Ref<Array>> bytesOrNull(Thread& thread, std::optional<Bytes> bytes) {
  if (!bytes) return nullptr;
  return newByteArray(thread, *bytes);
}

Result<Ref<Object>> instantiate(Thread& thread, Class& type) {
  if (type.isInterface() || type.isArray() || type.isPrimitive() || type.access.isAbstract()) {
    return raiseMessage(thread, errors::kInstantiationException, type.externalName());
  }
  if (&type == coreClasses.classClass) {
    return raiseMessage(thread, {ClassId::IllegalAccessException}, type.externalName());
  }
  TRY(initializeClass(thread, type));
  return newObject(thread, type);
}

Result<Ref<Object>> newDirectBuffer(Thread& thread, void* address, int64_t capacity) {
  if (capacity < 0 || capacity > INT32_MAX) {
    return raise(thread, errors::kIllegalArgument, "a buffer cannot have a capacity of {}", capacity);
  }
  const auto start = reinterpret_cast<int64_t>(address);
  if (known::DirectByteBuffer::constructor.exists())
    return known::DirectByteBuffer::constructor.construct(thread, start, capacity);
  return known::DirectByteBuffer::constructorWithInt.construct(thread, start, static_cast<int32_t>(capacity));
}

}  // namespace vm
