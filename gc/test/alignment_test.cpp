// How a heap's size and the alignment of its objects decide each other.
#include <fmt/core.h>
#include <gtest/gtest.h>

#include <initializer_list>
#include <string>
#include <string_view>

#include "gc/scenario/shadow_heap.h"
#include "options/parsing.h"

namespace gc {
namespace {

Problem apply(options::Values& values, std::string_view argument) {
  constexpr std::string_view kPrefix = "-XX:";
  if (!argument.starts_with(kPrefix)) return options::applyOption(values, argument);
  argument.remove_prefix(kPrefix.size());
  const size_t equals = argument.find('=');
  return options::setAsHotSpotFlag(*options::findHotSpotFlag(argument.substr(0, equals)), values,
                                   argument.substr(equals + 1));
}

// Gives "ALIGNMENT MAXIMUM", followed by any warning; or else the error.
std::string chosenFor(std::initializer_list<const char*> arguments) {
  options::Values values;
  for (const char* argument : arguments) {
    if (Problem problem = apply(values, argument)) return problem.text();
  }
  ShadowHeap shadow;
  testing::internal::CaptureStderr();
  const Problem problem = shadow.start(settingsFrom(values));
  const std::string warnings = testing::internal::GetCapturedStderr();
  if (problem) return problem.text();
  const Settings& chosen = shadow.heap().settings();
  return fmt::format("{} {}{}", chosen.objectAlignment, options::sizeText(chosen.maxBytes), warnings);
}

TEST(Alignment, IsAPowerOfTwoUpTo32) {
  EXPECT_EQ(chosenFor({"-Xmx64m", "-XX:ObjectAlignmentInBytes=16"}), "16 64m");
  EXPECT_EQ(chosenFor({"-Xmx64m", "-XX:ObjectAlignmentInBytes=128"}),
            "32 64mwarning: the alignment of objects is cut from 128 to 32 bytes\n");
  EXPECT_TRUE(chosenFor({"-XX:ObjectAlignmentInBytes=24"}).ends_with("24) is not a power of two"));
  EXPECT_TRUE(chosenFor({"-XX:ObjectAlignmentInBytes=4"}).ends_with("from 8 to 256"));
}

// The sanitizer takes the lowest addresses of the heap, so every limit is lower there.
#ifndef VM_ADDRESS_SANITIZER

TEST(Alignment, IsTheNarrowestThatReachesTheHeap) {
  EXPECT_EQ(chosenFor({"-Xmx27g"}), "8 27g");
  EXPECT_EQ(chosenFor({"-Xmx27649m"}), "16 27649m");
  EXPECT_EQ(chosenFor({"-Xmx59g"}), "16 59g");
  EXPECT_EQ(chosenFor({"-Xmx60g"}), "32 60g");
  EXPECT_EQ(chosenFor({"-Xmx120g"}), "32 120g");
  EXPECT_EQ(chosenFor({"-Xms40g", "-XX:MaxRAM=8g"}), "16 40g");
  EXPECT_EQ(chosenFor({"-Xmx12g", "-Xgcpolicy:semispace"}), "8 12g");
  EXPECT_EQ(chosenFor({"-Xmx13g", "-Xgcpolicy:semispace"}), "16 13g");
}

TEST(Alignment, LeavesRoomForTheNursery) {
  EXPECT_EQ(chosenFor({"-Xmx27g", "-Xmn4g"}), "16 27g");
  EXPECT_EQ(chosenFor({"-Xmx64m", "-Xmn100g"}), "8 64m");
  EXPECT_TRUE(chosenFor({"-Xmx120g", "-Xmn4g"}).ends_with("reach with this nursery\n"));
  EXPECT_TRUE(chosenFor({"-Xmx120g", "-Xmn60g"}).ends_with("32-bit references cannot reach both"));
}

TEST(Alignment, CutsAHeapThatItCannotReach) {
  EXPECT_EQ(chosenFor({"-Xmx1t"}),
            "32 120gwarning: the maximum heap is cut from 1024 GiB to 120 GiB, the most that 32-bit references reach "
            "with gencon\n");
  EXPECT_EQ(chosenFor({"-Xmx40g", "-XX:ObjectAlignmentInBytes=8"}),
            "8 27gwarning: the maximum heap is cut from 40 GiB to 27 GiB, the most that 32-bit references reach with "
            "gencon and this -XX:ObjectAlignmentInBytes\n");
}

TEST(Alignment, WidensForAShareOfMemoryButNotForADefault) {
  // The default heap is twice the nursery, if that is within the narrow alignment's reach.
  EXPECT_TRUE(chosenFor({"-Xmn6g"}).starts_with("8 "));
  EXPECT_EQ(chosenFor({"-XX:MaxRAM=200g", "-XX:MaxRAMPercentage=50"}), "32 100g");
}

#endif

}  // namespace
}  // namespace gc
