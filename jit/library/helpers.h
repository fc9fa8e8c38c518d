// C functions that compiled code calls in place of the JDK's loops that gain most from special instructions. Each
// checks its arguments as the method's bytecode would, and leaves whatever would throw to that bytecode.
#pragma once

#include <vector>

#include "jit/library/optional_library.h"
#include "vm/known/tables/intrinsics.h"
#include "vm/model/object.h"

namespace jit {

class Graph;

// `function` takes at most six of the method's arguments, and returns its result as an int64_t or else kDeclined.
struct LibraryHelper {
  vm::Intrinsic intrinsic;
  const void* function;
  OptionalLibrary* library = nullptr;  // which must be loaded before `function` is called
  uint16_t omittedArguments = 0;       // a bit for each that is not passed; a receiver is the first
  uint8_t returnedArgument = 0;        // if the method returns a reference: which of those passed that is
};
constexpr int64_t kDeclined = INT64_MIN;
constexpr uint16_t kWithoutReceiver = 1;

// The instructions that only some intrinsics need.
struct HelperInstructions {
  bool hasCarrylessMultiply;
  bool hasAes;
  bool hasGaloisField;
  bool hasAvx512;      // its parts F, BW, DQ and VL
  bool hasWideCrypto;  // AVX-512, with AES, carry-less multiplication and permutation of bytes at that width
};
HelperInstructions instructionsOfThisProcessor();

using LibraryHelpers = std::vector<LibraryHelper>;
LibraryHelpers libraryHelpersFor(HelperInstructions instructions);
// Null if the intrinsic has no helper that this processor can run. A helper uses AVX-512 only if the graph may.
const LibraryHelper* findLibraryHelper(vm::Intrinsic intrinsic, const Graph& graph);

// For the files of this folder.

void addAesHelpers(LibraryHelpers& helpers, HelperInstructions instructions);
void addBase64Helpers(LibraryHelpers& helpers, HelperInstructions instructions);
void addBigIntegerHelpers(LibraryHelpers& helpers);
void addChaChaHelpers(LibraryHelpers& helpers, HelperInstructions instructions);
void addChecksumHelpers(LibraryHelpers& helpers, HelperInstructions instructions);
void addDigestHelpers(LibraryHelpers& helpers);
void addEncodingHelpers(LibraryHelpers& helpers);
void addGhashHelpers(LibraryHelpers& helpers, HelperInstructions instructions);
void addHashHelpers(LibraryHelpers& helpers, HelperInstructions instructions);
void addSearchHelpers(LibraryHelpers& helpers);
void addSortHelpers(LibraryHelpers& helpers, HelperInstructions instructions);

__extension__ using Wide = unsigned __int128;

template <typename... Parameters>
const void* function(int64_t (*helper)(Parameters...)) {
  static_assert(sizeof...(Parameters) <= 6, "compiled code passes C arguments only in registers");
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
