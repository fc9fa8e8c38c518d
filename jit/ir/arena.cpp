// Most compilations are small, and getting their memory from malloc would be a large part of their cost. So a few
// chunks are kept from one compilation to the next.
#include "jit/ir/arena.h"

#include <atomic>

namespace jit {
namespace {

constexpr size_t kChunkBytes = size_t{60} * 1024;
constexpr size_t kMostSpareChunks = 8;

constinit std::atomic<char*> spareChunks[kMostSpareChunks] = {};

std::unique_ptr<char[]> takeChunk() {
  for (std::atomic<char*>& spare : spareChunks) {
    if (spare == nullptr) continue;
    if (char* chunk = spare.exchange(nullptr)) return std::unique_ptr<char[]>(chunk);
  }
  return std::make_unique_for_overwrite<char[]>(kChunkBytes);
}

}  // namespace

Arena::~Arena() {
  for (std::atomic<char*>& spare : spareChunks) {
    if (chunks_.empty()) return;
    if (spare != nullptr) continue;
    chunks_.back().reset(spare.exchange(chunks_.back().release()));
    chunks_.pop_back();
  }
}

void Arena::grow(size_t bytes) {
  top_ = bytes > kChunkBytes ? largeBlocks_.emplace_back(std::make_unique_for_overwrite<char[]>(bytes)).get()
                             : chunks_.emplace_back(takeChunk()).get();
  end_ = top_ + std::max(bytes, kChunkBytes);
}

}  // namespace jit
