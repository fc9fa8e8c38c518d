// The rows of members.def as plain data, and an id for each. Only that table makes ids, so no other file can declare a
// member of the JDK. Code above the model uses the typed constants of vm/known/known.h.
#pragma once

#include <cstddef>
#include <span>
#include <string_view>

#include "vm/known/tables/releases.h"

namespace vm {

enum class ClassId : uint16_t {
#define JDK_CLASS(id, ...) id,
#define JDK_FIELD(...)
#define JDK_METHOD(...)
#include "vm/known/tables/members.def"
  Count
};

enum class FieldId : uint16_t {
#define JDK_CLASS(...)
#define JDK_FIELD(holder, id, ...) holder##_##id,
#define JDK_METHOD(...)
#include "vm/known/tables/members.def"
  Count
};

enum class MethodId : uint16_t {
#define JDK_CLASS(...)
#define JDK_FIELD(...)
#define JDK_METHOD(holder, id, ...) holder##_##id,
#include "vm/known/tables/members.def"
  Count
};

template <typename Id>
constexpr size_t kRowCount = static_cast<size_t>(Id::Count);

enum class MemberKind : uint8_t { Instance, Static, Injected };

// Every text in a row is a literal, and so ends in a zero byte.
struct ClassRow {
  std::string_view name;
  Releases releases;

  [[nodiscard]] bool hasName(std::string_view text) const { return name == text && releases.hasRunning(); }
  // Whether the text is "Lname;", as the type of an annotation is.
  [[nodiscard]] bool hasDescriptor(std::string_view text) const {
    return text.size() == name.size() + 2 && text[0] == 'L' && text.back() == ';' &&
           hasName(text.substr(1, name.size()));
  }
};

struct MemberRow {
  std::string_view name;
  std::string_view descriptor;
  ClassId holder;
  MemberKind kind;
  Releases releases;
};

extern const ClassRow kClassRows[kRowCount<ClassId>];
extern const MemberRow kFieldRows[kRowCount<FieldId>];
extern const MemberRow kMethodRows[kRowCount<MethodId>];

inline const ClassRow& rowOf(ClassId id) { return kClassRows[static_cast<size_t>(id)]; }
inline const MemberRow& rowOf(FieldId id) { return kFieldRows[static_cast<size_t>(id)]; }
inline const MemberRow& rowOf(MethodId id) { return kMethodRows[static_cast<size_t>(id)]; }

// The fields that the VM adds to classes in any release, in the table's order.
std::span<const FieldId> injectedFields();

}  // namespace vm
