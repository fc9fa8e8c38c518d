// Interned modified UTF-8. Equal texts are the same Symbol, and a Symbol lives as long as anything owns it. After that
// its address is reused for another text, so the type of a reference says why the symbol is still there:
//
//   const SymbolRef&   borrowed, for the length of a call. It cannot be copied, so it cannot be kept by mistake
//   SymbolRef          a field of metadata, from the SymbolOwner that lives as long as that metadata
//   KeptSymbol         owns the symbol itself: for looking up a name, or as the key of a table
//   PermanentSymbol    is never freed
#pragma once

#include <cstddef>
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

class KeptSymbol;
namespace verifier {
struct ValueType;
}

// May be null.
class SymbolRef {
 public:
  constexpr SymbolRef() = default;
  constexpr SymbolRef(std::nullptr_t) {}
  SymbolRef(SymbolRef&&) = default;
  SymbolRef& operator=(SymbolRef&&) = default;
  SymbolRef(KeptSymbol&&) = delete;  // it would outlive its owner
  SymbolRef& operator=(KeptSymbol&&) = delete;

  const Symbol* operator->() const { return symbol_; }
  bool operator==(const SymbolRef& other) const { return symbol_.address == other.symbol_.address; }
  // Quicker than the hash of the text, because it does not read the symbol.
  [[nodiscard]] uint32_t addressHash() const { return symbol_.address * uint64_t{0x9e3779b97f4a7c15} >> 32; }

 private:
  friend class KeptSymbol;
  friend class PermanentSymbol;
  friend class SymbolOwner;
  // These are copied only within the life of their loader.
  friend struct Class;
  friend struct ConstantPool;
  friend struct Field;
  friend struct Method;
  friend struct verifier::ValueType;
  template <typename T>
  friend class SymbolMap;

  explicit SymbolRef(const Symbol* symbol) : symbol_(symbol) {}
  SymbolRef(const SymbolRef&) = default;
  SymbolRef& operator=(const SymbolRef&) = default;

  Low<const Symbol> symbol_;
};

// Only for the VM's own names. If a program could make them up, the table would only ever grow.
class PermanentSymbol : public SymbolRef {
 public:
  explicit PermanentSymbol(std::string_view text);
};
inline PermanentSymbol intern(std::string_view text) { return PermanentSymbol(text); }

class KeptSymbol : public SymbolRef {
 public:
  KeptSymbol() = default;
  explicit KeptSymbol(std::string_view text);
  KeptSymbol(KeptSymbol&& other) noexcept : SymbolRef(other.symbol_) { other.symbol_ = nullptr; }
  KeptSymbol& operator=(KeptSymbol&&) = delete;
  ~KeptSymbol();

 private:
  friend KeptSymbol findSymbol(std::string_view text);
  struct AlreadyKept {};

  KeptSymbol(AlreadyKept /*tag*/, const Symbol* symbol) : SymbolRef(symbol) {}
};
// Null if there is none.
KeptSymbol findSymbol(std::string_view text);

// With std::equal_to<>, lets a borrowed symbol be looked up in a hash table of kept or permanent ones.
struct SymbolHash {
  using is_transparent = void;  // NOLINT(readability-identifier-naming): the standard library's name
  size_t operator()(const SymbolRef& symbol) const noexcept { return symbol.addressHash(); }
};

// Keeps the symbols that it has interned, until it is released. Safe to use from any thread.
class SymbolOwner {
 public:
  struct Block;

  // For a field of something that lives no longer than this owner.
  SymbolRef intern(std::string_view text) &;
  // Takes over all the symbols of an owner that no other thread is using.
  void adopt(SymbolOwner& other);
  void release();

  bool isPermanent = false;  // it will never be released, and so needs no record

 private:
  Low<Block> blocks_;
};

// An owner on the stack.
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
