#include "vm/classfile/symbol.h"

#include <algorithm>
#include <cstring>

#include "vm/support/arena.h"
#include "vm/support/persistent.h"

namespace vm {
namespace {

uint32_t hashOf(std::string_view text) {
  constexpr uint64_t kMultiplier = 0x9e3779b97f4a7c15;
  uint64_t hash = text.size();
  size_t at = 0;
  for (uint64_t word = 0; at + 8 <= text.size(); at += 8) {
    std::memcpy(&word, text.data() + at, 8);
    hash = (hash ^ word) * kMultiplier;
    hash ^= hash >> 32;
  }
  for (; at < text.size(); ++at) hash = hash * 257 + static_cast<uint8_t>(text[at]);
  return static_cast<uint32_t>(hash * kMultiplier >> 32);
}

class SymbolTable {
 public:
  const Symbol* lookUp(std::string_view text, bool add) {
    uint32_t hash = hashOf(text);
    port::LockGuard guard(lock_);
    if (count_ >= buckets_.size()) grow();
    Low<const Symbol>& bucket = bucketFor(hash);
    for (const Symbol* symbol = bucket; symbol != nullptr; symbol = symbol->next) {
      if (symbol->hash == hash && symbol->is(text)) return symbol;
    }
    if (!add) return nullptr;
    auto* symbol = arena_.make<Symbol>(text.size() + 1);
    *symbol = {bucket, hash, static_cast<uint32_t>(text.size())};
    text.copy(reinterpret_cast<char*>(symbol + 1), text.size());
    bucket = symbol;
    ++count_;
    return symbol;
  }

 private:
  Low<const Symbol>& bucketFor(uint32_t hash) { return buckets_[hash & (buckets_.size() - 1)]; }

  void grow() {
    std::span<Low<const Symbol>> old = buckets_;
    buckets_ = arena_.makeArray<Low<const Symbol>>(std::max<size_t>(old.size() * 4, 16384));
    for (const Symbol* symbol : old) {
      while (symbol != nullptr) {
        const Symbol* next = symbol->next;
        const_cast<Symbol*>(symbol)->next = bucketFor(symbol->hash);
        bucketFor(symbol->hash) = symbol;
        symbol = next;
      }
    }
  }

  port::SpinLock lock_;
  Arena arena_;
  std::span<Low<const Symbol>> buckets_;
  size_t count_ = 0;
};

VM_PERSISTENT SymbolTable symbolTable;

std::string replaced(std::string_view text, char from, char to) {
  std::string result(text);
  std::replace(result.begin(), result.end(), from, to);
  return result;
}

}  // namespace

const Symbol* intern(std::string_view text) { return symbolTable.lookUp(text, true); }
const Symbol* findSymbol(std::string_view text) { return symbolTable.lookUp(text, false); }

std::string dotted(std::string_view name) { return replaced(name, '/', '.'); }
std::string slashed(std::string_view name) { return replaced(name, '.', '/'); }

}  // namespace vm
