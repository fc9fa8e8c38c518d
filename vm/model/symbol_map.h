// A hash table from symbols to metadata that can be read without a lock.
//
// It uses open addressing and never removes an entry. A writer publishes an entry's value before its key, so a reader
// that finds the key also sees the value. To grow, the writer fills a new table and then publishes the pointer to it.
#pragma once

#include <cstdint>

#include "vm/classfile/symbol.h"
#include "vm/support/arena.h"
#include "vm/support/atomics.h"

namespace vm {

// All writers of one map must hold the same lock.
template <typename T>
class SymbolMap {
 public:
  [[nodiscard]] T* find(const SymbolRef& name) const {
    const Symbol* key = name.symbol_;
    Table* table = acquire(table_);
    if (table == nullptr) return nullptr;
    Entry& entry = table->slotFor(key);
    return acquire(entry.key) == key ? acquire(entry.value).get() : nullptr;
  }

  // The map does not own `name`, so the symbol must live as long as the value. A field of the value always does.
  void set(const port::Mutex& writersLock, Arena& arena, const SymbolRef& name, T* value) VM_REQUIRES(writersLock) {
    writersLock.assertHeld();
    const Symbol* key = name.symbol_;
    if (table_ == nullptr || count_ * 3 >= table_->capacity * 2) grow(arena);
    Entry& entry = table_->slotFor(key);
    if (entry.key == nullptr) ++count_;
    publish(entry.value, value);
    publish(entry.key, key);
  }

  template <typename F>
  void forEach(F&& visit) const {
    Table* table = acquire(table_);
    for (uint32_t i = 0; table != nullptr && i < table->capacity; ++i) {
      Entry& entry = table->entries()[i];
      if (acquire(entry.key) != nullptr && entry.value != nullptr) visit(SymbolRef(entry.key), *entry.value);
    }
  }

 private:
  struct Entry {
    Low<const Symbol> key;
    Low<T> value;
  };

  struct Table {
    uint32_t capacity;

    Entry* entries() { return reinterpret_cast<Entry*>(this + 1); }
    Entry& slotFor(const Symbol* key) {
      for (uint32_t index = key->hash;; ++index) {
        Entry& entry = entries()[index & (capacity - 1)];
        const Symbol* found = acquire(entry.key);
        if (found == key || found == nullptr) return entry;
      }
    }
  };

  // The old table is not freed, because a reader may still be searching it.
  void grow(Arena& arena) {
    uint32_t capacity = table_ == nullptr ? 8 : table_->capacity * 2;
    auto* larger = arena.make<Table>(capacity * sizeof(Entry));
    larger->capacity = capacity;
    forEach([&](const SymbolRef& name, T& value) { larger->slotFor(name.symbol_) = {name.symbol_, &value}; });
    publish(table_, larger);
  }

  Table* table_ = nullptr;
  uint32_t count_ = 0;
};

}  // namespace vm
