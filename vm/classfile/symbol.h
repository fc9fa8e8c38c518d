// Symbols are interned strings in modified UTF-8, used for names and descriptors. Equal texts share one Symbol, so
// comparing two names is comparing two pointers.
//
// A Symbol is reference counted, and once it has no owner its address may be reused for another text. To prevent
// dangling references, the type of each reference says what keeps the symbol alive:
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

  Low<const Symbol> next;  // in the same bucket of the symbol table
  uint32_t hash;
  uint32_t length;
  uint32_t owners;

  [[nodiscard]] const char* chars() const { return reinterpret_cast<const char*>(this + 1); }  // ends with a NUL
  [[nodiscard]] std::string_view text() const { return {chars(), length}; }
  [[nodiscard]] bool is(std::string_view other) const { return text() == other; }
};

class KeptSymbol;
namespace verifier {
struct ValueType;
}

// A reference to a Symbol, or null.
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
  // Fibonacci hashing of the address: the factor is 2^64 divided by the golden ratio. This is faster than Symbol::hash,
  // because it does not load from the symbol.
  [[nodiscard]] uint32_t addressHash() const { return symbol_.address * uint64_t{0x9e3779b97f4a7c15} >> 32; }

 private:
  friend class KeptSymbol;
  friend class PermanentSymbol;
  friend class SymbolOwner;
  // These types may copy a SymbolRef, because the copy never outlives the loader that owns the symbol.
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

// Use this only for the VM's own names. A name that a program chooses must be freeable, or the table could grow for
// ever.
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
// Looks up a symbol without creating it. Returns null if the text is not interned.
KeptSymbol findSymbol(std::string_view text);

// With std::equal_to<>, lets a borrowed symbol be looked up in a hash table of kept or permanent ones.
struct SymbolHash {
  using is_transparent = void;  // NOLINT(readability-identifier-naming): the standard library's name
  size_t operator()(const SymbolRef& symbol) const noexcept { return symbol.addressHash(); }
};

// Keeps alive every symbol that it has interned, until release() is called. Any thread may use it.
class SymbolOwner {
 public:
  struct Block;

  // The result may be stored only in something that lives no longer than this owner.
  SymbolRef intern(std::string_view text) &;
  // Takes over all the symbols of an owner that no other thread is using.
  void adopt(SymbolOwner& other);
  void release();

  bool isPermanent = false;  // if set, the owner is never released and so keeps no list of its symbols

 private:
  Low<Block> blocks_;
};

// An owner that releases its symbols at the end of a C++ scope.
struct SymbolScope : SymbolOwner {
  SymbolScope() = default;
  SymbolScope(const SymbolScope&) = delete;
  SymbolScope& operator=(const SymbolScope&) = delete;
  ~SymbolScope() { release(); }
};

// The world must be stopped, so that no thread is still reading a symbol that has left the table. This takes no time.
void recycleSweptSymbols();

// "java/lang/String" to "java.lang.String", and back.
std::string dotted(std::string_view name);
std::string slashed(std::string_view name);

}  // namespace vm
