// Expands intrinsics.def into its array of rows. An index from class names to rows is built at compile time.
#include "vm/known/tables/intrinsics.h"

#include <algorithm>
#include <array>

namespace vm {

constexpr IntrinsicRow kIntrinsicRows[] = {
    {{}, IntrinsicEffects::Heap, {}},
#define INTRINSIC(holder, id, kind, name, descriptor, effects, releases, ...) \
  {{name, descriptor, ClassId::holder, MemberKind::kind, releases}, IntrinsicEffects::effects, {__VA_ARGS__}},
#include "vm/known/tables/intrinsics.def"
};

namespace {

constexpr size_t kFirstRow = 1;  // after that of None

constexpr bool startsHolder(size_t row) {
  return row == kFirstRow || kIntrinsicRows[row].method.holder != kIntrinsicRows[row - 1].method.holder;
}

constexpr size_t kHolderCount = [] {
  size_t count = 0;
  for (size_t row = kFirstRow; row < kRowCount<Intrinsic>; ++row) count += startsHolder(row) ? 1 : 0;
  return count;
}();

// Repeats the names in kClassRows. That array is defined in members.cpp, so it is not a constant expression here.
constexpr std::string_view kClassNames[] = {
#define JDK_CLASS(id, name, releases) name,
#define JDK_FIELD(...)
#define JDK_METHOD(...)
#include "vm/known/tables/members.def"
};

// A class that has intrinsics, with the range of its rows.
struct Holder {
  std::string_view name;
  uint16_t firstRow;
  uint16_t rowCount;
};

// Sorted by name for binary search, because every boot class is looked up here as it is defined.
constexpr auto kHolders = [] {
  std::array<Holder, kHolderCount> holders{};
  size_t count = 0;
  for (size_t row = kFirstRow; row < kRowCount<Intrinsic>; ++row) {
    const std::string_view name = kClassNames[static_cast<size_t>(kIntrinsicRows[row].method.holder)];
    if (startsHolder(row)) holders[count++] = {name, static_cast<uint16_t>(row), 0};
    ++holders[count - 1].rowCount;
  }
  std::ranges::sort(holders, {}, &Holder::name);
  return holders;
}();
static_assert(std::ranges::adjacent_find(kHolders, {}, &Holder::name) == kHolders.end(),
              "the rows of one holder must stand together in intrinsics.def");

}  // namespace

std::span<const IntrinsicRow> intrinsicsOf(std::string_view className) {
  const auto* holder = std::ranges::lower_bound(kHolders, className, {}, &Holder::name);
  if (holder == kHolders.end() || holder->name != className) return {};
  return {&kIntrinsicRows[holder->firstRow], holder->rowCount};
}

Intrinsic findIntrinsic(std::span<const IntrinsicRow> rows, std::string_view name, std::string_view descriptor) {
  for (const IntrinsicRow& row : rows) {
    if (row.method.name == name && row.method.descriptor == descriptor && row.method.releases.hasRunning())
      return idOf(row);
  }
  return Intrinsic::None;
}

}  // namespace vm
