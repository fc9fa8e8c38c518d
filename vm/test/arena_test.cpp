// Tests that Arena and TentativeArena zero, free and reuse metadata memory.
#include "vm/support/arena.h"

#include <gtest/gtest.h>

#include <algorithm>

namespace vm {
namespace {

TEST(Arena, FreedMemoryComesBackZeroed) {
  Arena first;
  std::span<uint8_t> bytes = first.makeArray<uint8_t>(5000);
  bytes[100] = 1;
  size_t inUse = metadataBytesInUse();
  first.release();
  EXPECT_LT(metadataBytesInUse(), inUse);
  Arena second;
  EXPECT_EQ(second.makeArray<uint8_t>(5000).data(), bytes.data());
  EXPECT_EQ(bytes[100], 0);
}

TEST(TentativeArena, GivesBackWhatIsNotKept) {
  Arena arena;
  std::span<uint8_t> kept;
  size_t inUse = 0;
  for (size_t size = 70'000; size < 120'000; size += 100) {
    TentativeArena first(arena);
    TentativeArena second(arena);
    for (TentativeArena* each : {&first, &second, &first}) {
      std::span<uint8_t> bytes = each->makeArray<uint8_t>(size);
      ASSERT_EQ(std::count(bytes.begin(), bytes.end(), 0), size);
      std::fill(bytes.begin(), bytes.end(), 1);
      if (kept.empty() && each == &second) kept = bytes;
    }
    if (size == 70'000) second.keep();
    if (size == 80'000) inUse = metadataBytesInUse();
  }
  EXPECT_EQ(metadataBytesInUse(), inUse);
  EXPECT_EQ(std::count(kept.begin(), kept.end(), 1), kept.size());
}

TEST(TentativeArena, WhatIsGivenBackIsZeroedAndUsedFirst) {
  Arena arena;
  std::span<char> refused;
  {
    TentativeArena tentative(arena);
    refused = tentative.makeArray<char>(400);
    std::ranges::fill(refused, 'x');
    arena.makeArray<char>(8)[0] = 'k';
  }
  std::span<char> next = arena.makeArray<char>(400);
  EXPECT_EQ(next.data(), refused.data());
  EXPECT_EQ(std::ranges::count(next, 0), 400);
  arena.release();
}

TEST(TentativeArena, HolesBetweenKeptBlocksAreReused) {
  size_t givenBack = 0;
  Arena arena;
  const size_t before = metadataBytesInUse();
  for (size_t round = 0; round < 20'000; ++round) {
    TentativeArena tentative(arena);
    givenBack += tentative.makeArray<char>(round * 37 % 5000).size();
    static_cast<void>(arena.makeArray<char>(64));
  }
  EXPECT_LT(metadataBytesInUse() - before, givenBack / 4);
  arena.release();
}

}  // namespace
}  // namespace vm
