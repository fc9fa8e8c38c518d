// Expands members.def three times, into the arrays of class, field and method rows.
#include "vm/known/tables/members.h"

#include <algorithm>
#include <array>

namespace vm {

constexpr ClassRow kClassRows[] = {
#define JDK_CLASS(id, name, releases) {name, releases},
#define JDK_FIELD(...)
#define JDK_METHOD(...)
#include "vm/known/tables/members.def"
};

constexpr MemberRow kFieldRows[] = {
#define JDK_CLASS(...)
#define JDK_FIELD(holder, id, kind, name, descriptor, type, releases) \
  {name, descriptor, ClassId::holder, MemberKind::kind, releases},
#define JDK_METHOD(...)
#include "vm/known/tables/members.def"
};

constexpr MemberRow kMethodRows[] = {
#define JDK_CLASS(...)
#define JDK_FIELD(...)
#define JDK_METHOD(holder, id, kind, name, descriptor, releases) \
  {name, descriptor, ClassId::holder, MemberKind::kind, releases},
#include "vm/known/tables/members.def"
};

namespace {

constexpr bool isInjected(const MemberRow& row) { return row.kind == MemberKind::Injected; }

// Every boot class is compared with these rows as it is defined, so they are selected at compile time.
constexpr auto kInjectedFields = [] {
  std::array<FieldId, std::ranges::count_if(kFieldRows, isInjected)> ids{};
  size_t count = 0;
  for (size_t i = 0; i < kRowCount<FieldId>; ++i) {
    if (isInjected(kFieldRows[i])) ids[count++] = static_cast<FieldId>(i);
  }
  return ids;
}();

}  // namespace

std::span<const FieldId> injectedFields() { return kInjectedFields; }

}  // namespace vm
