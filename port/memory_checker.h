// -Xcheck:memory. Each block of the C heap lies between two guard tags and has a record of where it was allocated.
// A freed block is kept for a while, so that a second free of it or a write to it shows. Damage ends the process.
#pragma once

#include <optional>
#include <string>

#include "port/memory.h"

namespace port::memory_checker {

// Set this before any thread is started, and never clear it. Blocks that were allocated earlier are not checked.
inline constinit bool isOn = false;

struct Block {
  size_t bytes;
  MemoryCategory category;
};

[[nodiscard]] void* allocate(size_t bytes, size_t alignment, MemoryCategory category);
// These return nullopt for a block that the checker did not allocate.
[[nodiscard]] std::optional<Block> find(void* block);
[[nodiscard]] std::optional<Block> deallocate(void* block);

// Gives a block a call site that the native stack does not show, such as a line of Java.
void setCallSite(void* block, const std::string& site);

void checkAllBlocks();
// The blocks that have not been freed, by call site, the most bytes first.
[[nodiscard]] std::string describeLiveBlocks();

}  // namespace port::memory_checker
