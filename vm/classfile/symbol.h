// Interned modified UTF-8. Equal texts are the same Symbol, and a Symbol lives as long as anything owns it.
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
  uint32_t owners;

  [[nodiscard]] const char* chars() const { return reinterpret_cast<const char*>(this + 1); }  // terminated
  [[nodiscard]] std::string_view text() const { return {chars(), length}; }
  [[nodiscard]] bool is(std::string_view other) const { return text() == other; }
};

// For good. A name that a program can make up belongs to a SymbolOwner, or the table would only ever grow.
const Symbol* intern(std::string_view text);
// Null if there is none. One that nothing owns is good until the next safepoint.
const Symbol* findSymbol(std::string_view text);

// Keeps the symbols that it has interned, until it is released. Safe to use from any thread.
class SymbolOwner {
 public:
  struct Block;

  const Symbol* intern(std::string_view text);
  void release();

  bool isPermanent = false;  // it will never be released, and so needs no record

 private:
  Low<Block> blocks_;
};

// For looking a name up: `findClass(thread, loader, SymbolScope().intern(name))`.
struct SymbolScope : SymbolOwner {
  SymbolScope() = default;
  SymbolScope(const SymbolScope&) = delete;
  SymbolScope& operator=(const SymbolScope&) = delete;
  ~SymbolScope() { release(); }
};

// With the world stopped. Does nothing until enough have gathered to pay for a pass over the table.
void freeUnownedSymbols();

// "java/lang/String" to "java.lang.String", and back.
std::string dotted(std::string_view name);
std::string slashed(std::string_view name);

}  // namespace vm
