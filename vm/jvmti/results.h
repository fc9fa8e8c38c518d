// Memory that a JVMTI function gives to an agent, which frees it with Deallocate. Allocate it only when the function
// can no longer fail. As elsewhere in the VM, the process ends if there is no memory.
#pragma once

#include <cstring>
#include <span>
#include <string_view>

#include "vm/jvmti/specification.h"

namespace vm::jvmti {

void* allocateResult(size_t bytes);  // zeroed, and never null
void freeResult(void* block);        // also frees what an agent has got from Allocate

template <typename T>
T* allocateArray(size_t count) {
  return static_cast<T*>(allocateResult(count * sizeof(T)));
}

inline char* copyString(std::string_view text) {
  char* copy = allocateArray<char>(text.size() + 1);
  text.copy(copy, text.size());
  return copy;
}

// `items` is a vector or span of T.
template <typename T, typename Items>
void giveArray(jint& count, T*& array, const Items& items) {
  count = static_cast<jint>(items.size());
  array = allocateArray<T>(items.size());
  if (!items.empty()) std::memcpy(array, items.data(), items.size() * sizeof(T));
}

}  // namespace vm::jvmti
