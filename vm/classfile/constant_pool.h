// A class's constant pool (JVMS 4.4) and attribute tables. Neither is copied: both are read in place from the class
// file, which stays in the loader's arena.
#pragma once

#include <cstdint>
#include <optional>
#include <span>
#include <string_view>

#include "vm/classfile/bytes.h"
#include "vm/classfile/symbol.h"

namespace vm {

enum class Tag : uint8_t {
  Invalid = 0,  // entry 0, the second half of a long or double, or an index out of range
  Utf8 = 1,
  Integer = 3,
  Float = 4,
  Long = 5,
  Double = 6,
  Class = 7,
  String = 8,
  Fieldref = 9,
  Methodref = 10,
  InterfaceMethodref = 11,
  NameAndType = 12,
  MethodHandle = 15,
  MethodType = 16,
  Dynamic = 17,
  InvokeDynamic = 18,
};

enum class ReferenceKind : uint8_t {
  GetField = 1,
  GetStatic,
  PutField,
  PutStatic,
  InvokeVirtual,
  InvokeStatic,
  InvokeSpecial,
  NewInvokeSpecial,
  InvokeInterface,
};

struct ConstantPool {
  struct Entry {
    Low<const uint8_t> data;  // points to the entry's tag in the class file
    uint32_t resolved;        // 0 until resolved, then a low address: see classes/pool_entries.h
  };

  std::span<Entry> entries;
  SymbolOwner* symbols;

  [[nodiscard]] Tag tag(size_t index) const {
    return index < entries.size() && entries[index].data != nullptr ? static_cast<Tag>(*entries[index].data)
                                                                    : Tag::Invalid;
  }

  // The remaining functions do not check the tag. The caller must know that the entry is of the right kind.
  [[nodiscard]] const uint8_t* operands(size_t index) const { return entries[index].data.get() + 1; }
  [[nodiscard]] uint16_t first(size_t index) const { return readU2(operands(index)); }
  [[nodiscard]] uint16_t second(size_t index) const { return readU2(operands(index) + 2); }

  [[nodiscard]] std::string_view text(size_t index) const {
    return {reinterpret_cast<const char*>(operands(index) + 2), first(index)};
  }
  [[nodiscard]] const SymbolRef& symbol(size_t index) const;  // of a Utf8, interned on first use
  // Like symbol(), but returns a copy that may be stored in this pool's own class or in one of its members.
  [[nodiscard]] SymbolRef forField(size_t index) const { return {symbol(index)}; }
  [[nodiscard]] uint32_t bits32(size_t index) const { return readU4(operands(index)); }
  [[nodiscard]] uint64_t bits64(size_t index) const { return readU8(operands(index)); }
  [[nodiscard]] const SymbolRef& className(size_t index) const { return symbol(first(index)); }

  // These read field and method references. All except memberClassIndex also read dynamic constants and call sites.
  [[nodiscard]] uint16_t memberClassIndex(size_t index) const { return first(index); }
  [[nodiscard]] const SymbolRef& memberName(size_t index) const { return symbol(first(second(index))); }
  [[nodiscard]] const SymbolRef& memberDescriptor(size_t index) const { return symbol(second(second(index))); }
  [[nodiscard]] std::string_view memberDescriptorText(size_t index) const { return text(second(second(index))); }

  [[nodiscard]] ReferenceKind handleKind(size_t index) const { return static_cast<ReferenceKind>(*operands(index)); }
  [[nodiscard]] uint16_t handleMemberIndex(size_t index) const { return readU2(operands(index) + 1); }
};

// An attribute table whose lengths the parser has checked. An attribute is decoded only when some code needs it.
struct Attributes {
  Low<const uint8_t> table;  // points to attributes_count; null for members that the VM made

  template <typename F>
  void forEach(const ConstantPool& pool, F&& visit) const {
    if (table == nullptr) return;
    const uint8_t* at = table.get() + 2;
    for (int left = readU2(table); left > 0; --left) {
      // An attribute is a two-byte name index, a four-byte length, and then the body.
      Bytes body(at + 6, readU4(at + 2));
      visit(pool.text(readU2(at)), body);
      at = body.data() + body.size();
    }
  }

  [[nodiscard]] std::optional<Bytes> find(const ConstantPool& pool, std::string_view name) const;
};

}  // namespace vm
