// Sorting arrays of int, long, float and double, by the vectorised quicksort in the JDK's own libsimdsort.so.
//
// The helpers replace steps of DualPivotQuicksort, which has by then taken out NaNs and negative zeros. So equal
// elements cannot be told apart, and every way of sorting gives the same array.
#include <algorithm>
#include <functional>

#include "jit/library/helpers.h"
#include "vm/model/class.h"

namespace jit {
namespace {

using vm::Array;

// A helper holds up the collector. A longer range is partitioned first, which takes a small part of the time.
constexpr int32_t kLongestSort = 1 << 16;
// The JDK merges sorted runs instead if the first has this length.
constexpr int32_t kLongRun = 16;
constexpr int32_t kShortestMerge = 64;

// An operand of the newarray instruction (JVMS 6.5), by which the library names the type of the elements.
enum class Kind : int32_t { None, Float = 6, Double = 7, Int = 10, Long = 11 };

struct Sorter {
  void (*sort)(void* elements, Kind kind, int32_t from, int32_t end);
  void (*partition)(void* elements, Kind kind, int32_t from, int32_t end, int32_t* bounds, int32_t firstPivot,
                    int32_t secondPivot);
};
constinit Sorter withAvx2{};
constinit Sorter withAvx512{};

// None unless the library can sort that range. With AVX2, it has only 32-bit elements.
template <const Sorter& Chosen>
Kind kindOf(Array* array, int32_t from, int32_t end) {
  if (array == nullptr || !array->type().isArray() || !holds(array, from, int64_t{end} - from)) return Kind::None;
  const vm::Type type = array->type().elementType();
  if (type == vm::Type::Int || type == vm::Type::Float) return type == vm::Type::Int ? Kind::Int : Kind::Float;
  if (&Chosen == &withAvx2 || (type != vm::Type::Long && type != vm::Type::Double)) return Kind::None;
  return type == vm::Type::Long ? Kind::Long : Kind::Double;
}

template <const Sorter& Chosen>
int64_t sortRange(Array* array, int32_t from, int32_t end) {
  const Kind kind = kindOf<Chosen>(array, from, end);
  if (kind == Kind::None || end - from > kLongestSort) return kDeclined;
  Chosen.sort(elementsOf<uint8_t>(array), kind, from, end);
  return 0;
}

// Tests many neighbours between two branches, so that the compiler can use vectors.
template <typename T>
[[gnu::target("avx2")]] bool isAscending(const T* at, const T* end) {
  constexpr int kStep = 64;
  for (; end - at > kStep; at += kStep) {
    int descents = 0;
    for (int i = 0; i < kStep; ++i) descents |= at[i] > at[i + 1] ? -1 : 0;
    if (descents != 0) return false;
  }
  return std::is_sorted(at, end);
}

// `bits` is zero for the whole range that the program gave, which may well be nearly sorted.
template <const Sorter& Chosen, typename T>
int64_t sortUnlessRuns(Array* array, int32_t bits, int32_t from, int32_t end) {
  if (bits == 0 && holds(array, from, int64_t{end} - from) && end - from >= kShortestMerge) {
    const T* first = elementsOf<T>(array) + from;
    if (std::is_sorted(first, first + kLongRun)) return isAscending(first, first + (end - from)) ? 0 : kDeclined;
    if (std::is_sorted(first, first + kLongRun, std::greater())) return kDeclined;
  }
  return sortRange<Chosen>(array, from, end);
}

template <const Sorter& Chosen>
int64_t partition(Array* array, int32_t from, int32_t end, int32_t firstPivot, int32_t secondPivot, Array* bounds) {
  const Kind kind = kindOf<Chosen>(array, from, end);
  if (kind == Kind::None || std::min(firstPivot, secondPivot) < from || std::max(firstPivot, secondPivot) >= end)
    return kDeclined;
  Chosen.partition(elementsOf<uint8_t>(array), kind, from, end, elementsOf<int32_t>(bounds), firstPivot, secondPivot);
  return 0;
}

bool bindSorters(port::LibraryHandle library) {
  return bind(library, "avx2_sort", withAvx2.sort) && bind(library, "avx2_partition", withAvx2.partition) &&
         bind(library, "avx512_sort", withAvx512.sort) && bind(library, "avx512_partition", withAvx512.partition);
}

constinit OptionalLibrary simdSort{OptionalLibrary::Home::Jdk, "libsimdsort.so", bindSorters};

template <const Sorter& Chosen>
void addWith(LibraryHelpers& helpers) {
  using enum vm::Intrinsic;
  constexpr uint16_t kParallelTask = 0b1;
  constexpr uint16_t kClassAndOffset = 0b101;
  helpers.insert(helpers.end(),
                 {
                     {Quicksort_sortInts, function(sortUnlessRuns<Chosen, int32_t>), &simdSort, kParallelTask},
                     {Quicksort_sortLongs, function(sortUnlessRuns<Chosen, int64_t>), &simdSort, kParallelTask},
                     {Quicksort_sortFloats, function(sortUnlessRuns<Chosen, float>), &simdSort, kParallelTask},
                     {Quicksort_sortDoubles, function(sortUnlessRuns<Chosen, double>), &simdSort, kParallelTask},
                     // The last argument of these two is the Java code that does the work.
                     {Quicksort_sortFew, function(sortRange<Chosen>), &simdSort, kClassAndOffset | 1 << 5},
                     {Quicksort_partition, function(partition<Chosen>), &simdSort, kClassAndOffset | 1 << 7, 5},
                 });
}

}  // namespace

void addSortHelpers(LibraryHelpers& helpers, HelperInstructions instructions) {
  // The AVX-512 sort stores compressed vectors, which AMD's Zen 4 does in slow microcode.
  instructions.hasAvx512 && !__builtin_cpu_is("amdfam19h") ? addWith<withAvx512>(helpers) : addWith<withAvx2>(helpers);
}

}  // namespace jit
