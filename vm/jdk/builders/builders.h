// Helpers that build the Java objects which native methods commonly return.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "vm/known/known.h"
#include "vm/runtime/allocation.h"
#include "vm/support/function_ref.h"

namespace vm {

// Makes an array of `count` references. `element` is called for each index in order, in a HandleScope of its own, and
// may allocate.
Result<Ref<Array>> buildArray(Thread& thread, Class& component, size_t count,
                              FunctionRef<Result<Ref<Object>>(size_t)> element);
Result<Ref<Array>> buildClassArray(Thread& thread, std::span<Class* const> classes);
Result<Ref<Array>> buildStringArray(Thread& thread, std::span<const std::string> texts);
Result<Ref<Array>> buildObjectArray(Thread& thread, Class& component, std::span<const Handle<Object>> objects);

template <typename T>
Result<Ref<Array>> buildPrimitiveArray(Thread& thread, Type element, const std::vector<T>& values) {
  Ref<Array> array = TRY(newPrimitiveArray(thread, element, values.size()));
  for (size_t i = 0; i < values.size(); ++i) array->elements<T>()[i] = values[i];
  return array;
}

Result<Ref<Array>> bytesOrNull(Thread& thread, std::optional<Bytes> bytes);

// Initialises the class and allocates an instance, without running a constructor. Throws InstantiationException if the
// class can have no instances, and IllegalAccessException for java.lang.Class.
Result<Ref<Object>> instantiate(Thread& thread, Class& type);

// Wraps native memory in a ByteBuffer, which does not own that memory.
Result<Ref<Object>> newDirectBuffer(Thread& thread, void* address, int64_t capacity);

}  // namespace vm
