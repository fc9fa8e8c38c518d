// C functions that compiled code calls in place of the JDK's loops that gain most from special instructions. Each
// checks its arguments as the method's bytecode would, and leaves whatever would throw to that bytecode.
#pragma once

#include <optional>
#include <vector>

#include "vm/known/known.h"
#include "vm/known/tables/intrinsics.h"
#include "vm/model/object.h"

namespace jit {

// `function` takes the method's arguments, and returns its result as an int64_t or else kDeclined.
struct LibraryHelper {
  static constexpr size_t kMostArguments = 6;  // any more are left out

  vm::Intrinsic intrinsic;
  const void* function;
  size_t returnedArgument = 0;  // if the method returns a reference: which of its arguments that is
  // An instance method's receiver is not passed, unless the helper asks for it or for the array in one of its fields.
  bool takesReceiver = false;
  std::optional<vm::KnownField<vm::Ref<vm::Array>>> receiverField;
};
constexpr int64_t kDeclined = INT64_MIN;

// The instructions that only some helpers need.
struct HelperInstructions {
  bool hasCarrylessMultiply;
  bool hasAes;
  bool hasSha;
};

using LibraryHelpers = std::vector<LibraryHelper>;
LibraryHelpers libraryHelpersFor(HelperInstructions instructions);
// Null if the intrinsic has no helper that this processor can run.
const LibraryHelper* findLibraryHelper(vm::Intrinsic intrinsic);

// For the files of this folder.

void addBase64Helpers(LibraryHelpers& helpers);
void addBigIntegerHelpers(LibraryHelpers& helpers);
void addChecksumHelpers(LibraryHelpers& helpers);
void addCipherHelpers(LibraryHelpers& helpers);
void addDigestHelpers(LibraryHelpers& helpers);
void addHashHelpers(LibraryHelpers& helpers);
void addStringHelpers(LibraryHelpers& helpers);

__extension__ using Wide = unsigned __int128;

template <typename... Parameters>
const void* function(int64_t (*helper)(Parameters...)) {
  return reinterpret_cast<const void*>(helper);
}

// Whether the array exists and has `count` items from `start` on, where an item is `unit` elements.
inline bool holds(const vm::Array* array, int64_t start, int64_t count, int unit = 1) {
  return array != nullptr && start >= 0 && count >= 0 && (start + count) * unit <= array->length;
}

template <typename T>
T* elementsOf(vm::Array* array) {
  return array->elements<T>().data();
}

}  // namespace jit
