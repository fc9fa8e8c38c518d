// Constants, and the encoding of an event's or a constant's fields.
//
// An event names a class, a thread or a stack trace by a key, and each chunk of a recording must have the constants for
// all the keys in its events. Here a constant is encoded as it is first needed, and from then on does not point to the
// VM's data. Whatever holds a key also holds a counted reference to the constant. So a class can be unloaded, a cache
// emptied or a chunk ended at any moment, without stopping any thread, and a constant is freed with its last event.
#pragma once

#include <cstdint>
#include <initializer_list>
#include <memory>
#include <string>
#include <string_view>
#include <type_traits>
#include <variant>
#include <vector>

#include "vm/recorder/schema.h"
#include "vm/support/function_ref.h"

namespace vm::recorder {

struct Constant;
using ConstantRef = std::shared_ptr<Constant>;

// Encoded fields, with the constants whose keys are among them.
struct Record {
  std::string bytes;
  std::vector<ConstantRef> uses;
};

struct Constant {
  int64_t typeId;
  uint64_t key;
  Record value;
  uint64_t lastBlock = 0;    // the newest block of events that refers to it (storage.cpp)
  uint64_t writtenMark = 0;  // tells where it was last written (chunk_file.cpp)

  // About how much memory it takes.
  [[nodiscard]] size_t weight() const {
    return sizeof(Constant) + value.bytes.size() + value.uses.size() * sizeof(ConstantRef);
  }
};

inline uint64_t keyOf(const ConstantRef& constant) { return constant == nullptr ? 0 : constant->key; }

// The value of one field. A field of a nested struct is named as in "heapSpace.start". Text also serves for a constant
// that consists of one string, such as a symbol or the cause of a collection.
struct NamedValue {
  using Value = std::variant<std::monostate, int64_t, double, std::string_view, ConstantRef>;

  template <typename T>
  NamedValue(std::string_view name, const T& given) : name(name) {
    if constexpr (std::is_integral_v<T>)
      value = static_cast<int64_t>(given);
    else if constexpr (std::is_convertible_v<const T&, std::string_view>)
      value = std::string_view(given);
    else
      value = given;
  }

  std::string_view name;
  Value value;
};
using Fields = std::initializer_list<NamedValue>;

// Appends the fields of `type`, in the JDK's order and encoding. A field takes its value from `fields`, or else from
// `fallbacks`, or else is zero or null. A value is ignored if this JDK has no field for it.
void encodeFields(Record& out, const Layout& type, Fields fields, Fields fallbacks = {});
Record encodeFields(const Layout& type, Fields fields);

// With a key of 0, the constant gets one that has never been used. A reader may keep constants from chunk to chunk.
ConstantRef makeConstant(const Layout& type, Record value, uint64_t key = 0);

// The cache holds constants by their type and by any bytes that identify them. It is emptied when it grows too large.
ConstantRef findCached(const Layout& type, std::string_view identity);
ConstantRef findOrMake(const Layout& type, std::string_view identity, FunctionRef<ConstantRef()> make);
// A constant that its value identifies.
ConstantRef intern(const Layout& type, Record value);
// The same for a string, or a constant whose only field is one.
ConstantRef internText(const Layout& type, std::string_view text);
void emptyConstantCache();

template <typename T>
std::string_view bytesOf(const T* items, size_t count = 1) {
  static_assert(std::has_unique_object_representations_v<T>);
  return {reinterpret_cast<const char*>(items), count * sizeof(T)};
}

}  // namespace vm::recorder
