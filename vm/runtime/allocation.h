// Allocates and copies objects. None of these functions initialises a class or runs a constructor.
#pragma once

#include <span>

#include "vm/model/class.h"
#include "vm/model/thread.h"

namespace vm {

// This is HotSpot's limit too.
constexpr int32_t kMaxArrayLength = INT32_MAX - 2;

// An object with a finaliser is not registered here. Object's constructor does that (JLS 12.6.1).
Result<Ref<Object>> newObject(Thread& thread, Class& type);
Result<Ref<Array>> newArray(Thread& thread, Class& arrayType, int32_t length);
Result<Ref<Array>> newPrimitiveArray(Thread& thread, Type element, int32_t length);
Result<Ref<Array>> newByteArray(Thread& thread, Bytes contents);
Result<Ref<Array>> newMultiArray(Thread& thread, Class& arrayType, std::span<const int32_t> lengths);
// Allocates an object that is expected to live long, so that a generational collector need not copy it.
Result<Ref<Object>> newTenuredObject(Thread& thread, Class& type, size_t bytes);

// Object.clone and System.arraycopy, with all their checks.
Result<Ref<Object>> cloneObject(Thread& thread, Handle<Object> original);
Result<> copyArray(Thread& thread, Ref<Object> source, int32_t sourceIndex, Ref<Object> target, int32_t targetIndex,
                   int32_t count);

}  // namespace vm
