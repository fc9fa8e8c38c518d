// Interned modified UTF-8. Equal texts are the same Symbol, and a Symbol lives as long as the process.
#pragma once

#include <cstdint>
#include <string>
#include <string_view>

#include "vm/support/low.h"

namespace vm {

struct Symbol {
  static constexpr size_t kMaxLength = 0xffff;

  Low<const Symbol> next;
  uint32_t hash;
  uint32_t length;

  [[nodiscard]] const char* chars() const { return reinterpret_cast<const char*>(this + 1); }  // terminated
  [[nodiscard]] std::string_view text() const { return {chars(), length}; }
  [[nodiscard]] bool is(std::string_view other) const { return text() == other; }
};

const Symbol* intern(std::string_view text);
const Symbol* findSymbol(std::string_view text);  // null if it was never interned

// "java/lang/String" to "java.lang.String", and back.
std::string dotted(std::string_view name);
std::string slashed(std::string_view name);

}  // namespace vm
