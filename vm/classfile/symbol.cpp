// The symbol table: a chained hash table under one lock. A symbol whose count of owners falls to zero stays in the
// table, where a lookup may revive it, until it is swept. Each new symbol pays for a little of the sweeping, so none is
// done in a pause. A swept symbol's memory is reused only after the next collection.
#include "vm/classfile/symbol.h"

#include <algorithm>
#include <bit>
#include <cstring>
#include <utility>

#include "port/sanitizer.h"
#include "port/virtual_memory.h"
#include "vm/support/arena.h"
#include "vm/support/atomics.h"
#include "vm/support/persistent.h"

namespace vm {

// A part of an owner's list of symbols. Each entry accounts for one in Symbol::owners. A block fills 64 bytes.
struct SymbolOwner::Block {
  Low<Block> next;
  uint32_t used;
  Low<Symbol> symbols[14];
};

namespace {

// Multiplicative hashing, eight bytes at a time. The multiplier is 2^64 divided by the golden ratio.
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

// Adds freeing to an arena, with a free list for each size class. Small sizes go up in steps of 8, and large ones
// double.
class Recycler {
 public:
  void* take(size_t bytes) {
    Piece*& first = listFor(bytes);
    if (first == nullptr) return arena_.allocate(roundedUp(bytes));
    port::unpoison(first, bytes);
    return std::memset(std::exchange(first, first->next), 0, bytes);
  }

  void giveBack(const void* piece, size_t bytes) {
    Piece*& first = listFor(bytes);
    first = new (const_cast<void*>(piece)) Piece{first};
    port::poison(first + 1, roundedUp(bytes) - sizeof(Piece));
  }

 private:
  struct Piece {
    Piece* next;
  };
  static constexpr size_t kStep = 8;
  static constexpr size_t kLargestStepped = 256;

  static size_t roundedUp(size_t bytes) {
    return bytes <= kLargestStepped ? port::alignUp(bytes, kStep) : std::bit_ceil(bytes);
  }
  Piece*& listFor(size_t bytes) {
    size_t size = roundedUp(bytes);
    return size <= kLargestStepped ? stepped_[size / kStep] : doubling_[std::countr_zero(size)];
  }

  Arena arena_;
  Piece* stepped_[kLargestStepped / kStep + 1] = {};
  Piece* doubling_[64] = {};
};

struct Tally {
  size_t count = 0;
  size_t bytes = 0;  // of text

  void add(const Symbol& symbol) {
    ++count;
    bytes += symbol.length;
  }
  void remove(const Symbol& symbol) {
    --count;
    bytes -= symbol.length;
  }
};

class SymbolTable {
  using Block = SymbolOwner::Block;

 public:
  // Looks up a symbol and adds one owner to it. Returns null if the text is not interned and `mayAdd` is false.
  const Symbol* keep(std::string_view text, bool mayAdd) {
    uint32_t hash = hashOf(text);
    port::LockGuard guard(lock_);
    Symbol* symbol = lookUp(text, hash);
    if (symbol == nullptr && mayAdd) symbol = add(text, hash);
    if (symbol != nullptr && symbol->owners != kPermanent && symbol->owners++ == 0) unowned_.remove(*symbol);
    return symbol;
  }

  void release(Symbol& symbol) {
    if (acquire(symbol.owners) == kPermanent) return;
    port::LockGuard guard(lock_);
    removeOwner(symbol);
  }

  // `blocks` is the owner's list of symbols, or null for a permanent owner.
  const Symbol* intern(std::string_view text, Low<Block>* blocks) {
    uint32_t hash = hashOf(text);
    port::LockGuard guard(lock_);
    Symbol* symbol = lookUp(text, hash);
    if (symbol == nullptr) symbol = add(text, hash);
    if (symbol->owners == kPermanent) return symbol;
    if (symbol->owners == 0) unowned_.remove(*symbol);
    if (blocks == nullptr) {
      symbol->owners = kPermanent;
    } else if (record(*blocks, symbol)) {
      ++symbol->owners;
    }
    return symbol;
  }

  void release(Block* blocks) {
    port::LockGuard guard(lock_);
    consume(blocks, [&](Symbol& symbol) VM_REQUIRES(lock_) { removeOwner(symbol); });
  }

  // Moves the symbols in `blocks` to the list `to`, which is null for a permanent owner.
  void transfer(Block* blocks, Low<Block>* to) {
    port::LockGuard guard(lock_);
    consume(blocks, [&](Symbol& symbol) VM_REQUIRES(lock_) {
      if (to == nullptr)
        symbol.owners = kPermanent;
      else if (!record(*to, &symbol))
        removeOwner(symbol);
    });
  }

  void recycleSwept() {
    port::LockGuard guard(lock_);
    if (recyclable_ == nullptr) recyclable_ = std::exchange(swept_, nullptr);
  }

 private:
  static constexpr uint32_t kPermanent = UINT32_MAX;  // as a count of owners
  static constexpr size_t kFewestBuckets = 16384;
  static constexpr size_t kGrowthFactor = 4;
  // A sweep visits every bucket, so it is put off until it would free either many symbols or many bytes.
  static constexpr size_t kBucketsSweptPerSymbolFreed = 32;
  static constexpr size_t kBytesFreedPerBucketSwept = 16;
  static constexpr size_t kBucketsPerStep = 2 * kBucketsSweptPerSymbolFreed;
  static constexpr size_t kSymbolsRecycledPerStep = 64;

  static size_t bytesFor(size_t length) { return sizeof(Symbol) + length + 1; }
  Low<const Symbol>& bucketFor(uint32_t hash) VM_REQUIRES(lock_) { return buckets_[hash & (buckets_.size() - 1)]; }

  void removeOwner(Symbol& symbol) VM_REQUIRES(lock_) {
    if (symbol.owners != kPermanent && --symbol.owners == 0) unowned_.add(symbol);
  }

  // Visits each symbol in a list of blocks, and frees the blocks.
  template <typename F>
  void consume(Block* block, F&& visit) VM_REQUIRES(lock_) {
    while (block != nullptr) {
      for (Symbol* symbol : std::span(block->symbols, block->used)) visit(*symbol);
      memory_.giveBack(std::exchange(block, block->next), sizeof(Block));
    }
  }

  Symbol* lookUp(std::string_view text, uint32_t hash) VM_REQUIRES(lock_) {
    if (count_ >= buckets_.size()) grow();
    for (const Symbol* symbol = bucketFor(hash); symbol != nullptr; symbol = symbol->next) {
      if (symbol->hash == hash && symbol->is(text)) return const_cast<Symbol*>(symbol);
    }
    return nullptr;
  }

  void sweepBucket(Low<const Symbol>& bucket) VM_REQUIRES(lock_) {
    for (Low<const Symbol>* link = &bucket; *link != nullptr;) {
      auto* symbol = const_cast<Symbol*>(link->get());
      if (symbol->owners != 0) {
        link = &symbol->next;
        continue;
      }
      *link = symbol->next;
      symbol->next = std::exchange(swept_, symbol);
      unowned_.remove(*symbol);
      --count_;
    }
  }

  // The step grows with the new symbol, so that a few long names cannot outrun the sweep.
  void sweepStep(size_t newBytes) VM_REQUIRES(lock_) {
    for (size_t i = 0; i < kSymbolsRecycledPerStep && recyclable_ != nullptr; ++i) {
      const Symbol* symbol = std::exchange(recyclable_, recyclable_->next);
      memory_.giveBack(symbol, bytesFor(symbol->length));
    }
    if (bucketsToSweep_ == 0 && (unowned_.count > buckets_.size() / kBucketsSweptPerSymbolFreed ||
                                 unowned_.bytes > buckets_.size() * kBytesFreedPerBucketSwept))
      bucketsToSweep_ = buckets_.size();
    for (size_t left = std::min(bucketsToSweep_, kBucketsPerStep + newBytes); left > 0; --left)
      sweepBucket(buckets_[--bucketsToSweep_]);
  }

  Symbol* add(std::string_view text, uint32_t hash) VM_REQUIRES(lock_) {
    sweepStep(text.size());
    auto* symbol =
        new (memory_.take(bytesFor(text.size()))) Symbol{bucketFor(hash), hash, static_cast<uint32_t>(text.size()), 0};
    text.copy(reinterpret_cast<char*>(symbol + 1), text.size());
    bucketFor(hash) = symbol;
    ++count_;
    unowned_.add(*symbol);
    return symbol;
  }

  // Adds the symbol to an owner's list, and returns false if the newest block already has it. Older blocks are not
  // searched. A duplicate entry is harmless, because each entry is counted and released separately.
  bool record(Low<Block>& blocks, Symbol* symbol) VM_REQUIRES(lock_) {
    if (blocks != nullptr && std::count(blocks->symbols, blocks->symbols + blocks->used, symbol) != 0) return false;
    if (blocks == nullptr || blocks->used == std::size(blocks->symbols))
      blocks = new (memory_.take(sizeof(Block))) Block{blocks};
    blocks->symbols[blocks->used++] = symbol;
    return true;
  }

  void grow() VM_REQUIRES(lock_) {
    std::span<Low<const Symbol>> old = buckets_;
    buckets_ = bucketArena_.makeArray<Low<const Symbol>>(std::max<size_t>(old.size() * kGrowthFactor, kFewestBuckets));
    for (const Symbol* symbol : old) {
      while (symbol != nullptr) {
        const Symbol* next = symbol->next;
        const_cast<Symbol*>(symbol)->next = bucketFor(symbol->hash);
        bucketFor(symbol->hash) = symbol;
        symbol = next;
      }
    }
  }

  port::SpinLock lock_{port::LockRank::SymbolTable};
  Recycler memory_ VM_GUARDED_BY(lock_);
  Arena bucketArena_ VM_GUARDED_BY(lock_);
  std::span<Low<const Symbol>> buckets_ VM_GUARDED_BY(lock_);
  size_t count_ VM_GUARDED_BY(lock_) = 0;
  Tally unowned_ VM_GUARDED_BY(lock_);
  size_t bucketsToSweep_ VM_GUARDED_BY(lock_) = 0;
  // Two lists of symbols that have left the table. A collection has come since those of the second did.
  const Symbol* swept_ VM_GUARDED_BY(lock_) = nullptr;
  const Symbol* recyclable_ VM_GUARDED_BY(lock_) = nullptr;
};

VM_PERSISTENT SymbolTable symbolTable;

std::string replaced(std::string_view text, char from, char to) {
  std::string result(text);
  std::replace(result.begin(), result.end(), from, to);
  return result;
}

}  // namespace

PermanentSymbol::PermanentSymbol(std::string_view text) : SymbolRef(symbolTable.intern(text, nullptr)) {}

KeptSymbol::KeptSymbol(std::string_view text) : SymbolRef(symbolTable.keep(text, true)) {}

KeptSymbol::~KeptSymbol() {
  if (symbol_ != nullptr) symbolTable.release(const_cast<Symbol&>(*symbol_));
}

KeptSymbol findSymbol(std::string_view text) { return {KeptSymbol::AlreadyKept{}, symbolTable.keep(text, false)}; }

void recycleSweptSymbols() { symbolTable.recycleSwept(); }

SymbolRef SymbolOwner::intern(std::string_view text) & {
  return SymbolRef(symbolTable.intern(text, isPermanent ? nullptr : &blocks_));
}

void SymbolOwner::adopt(SymbolOwner& other) {
  if (other.blocks_ != nullptr)
    symbolTable.transfer(std::exchange(other.blocks_, nullptr), isPermanent ? nullptr : &blocks_);
}

void SymbolOwner::release() {
  if (blocks_ != nullptr) symbolTable.release(std::exchange(blocks_, nullptr));
}

std::string dotted(std::string_view name) { return replaced(name, '/', '.'); }
std::string slashed(std::string_view name) { return replaced(name, '.', '/'); }

}  // namespace vm
