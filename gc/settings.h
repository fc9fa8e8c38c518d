// What a user can ask of the collector.
#pragma once

#include <cstddef>
#include <cstdint>
#include <string>
#include <string_view>

namespace gc {

enum class Compaction : uint8_t { WhenFragmented, Always, Never };

// Sizes are bytes, and 0 asks for the default.
struct Settings {
  std::string policy = "gencon";   // -Xgcpolicy:
  size_t initialBytes = 0;         // -Xms
  size_t maxBytes = 0;             // -Xmx
  size_t initialNurseryBytes = 0;  // -Xmns, or -Xmn for both
  size_t maxNurseryBytes = 0;      // -Xmnx
  unsigned threads = 0;            // -Xgcthreads
  bool verify = false;             // -Xcheck:gc

  Compaction compaction = Compaction::WhenFragmented;  // -Xcompactgc, -Xnocompactgc
  bool unloadClasses = true;                           // -Xnoclassgc
  bool allowExplicitCollection = true;                 // -Xdisableexplicitgc

  // The sub-options of -Xgc:.
  uint32_t stressInterval = 0;
  uint32_t tenureAge = 0;
  bool adaptiveTenure = true;
  uint32_t excessivePercent = 95;
  bool failScavenges = false;
  bool poisonEvacuated = false;
  bool printFreeLists = false;

  // The sub-options of -Xcheck:gc:.
  bool abortOnBadHeap = false;
  uint32_t maxErrors = 100;
  uint32_t verifyInterval = 1;
};

// Each takes the comma-separated text after its option's colon, and returns what is wrong with it, or nothing.
[[nodiscard]] std::string applyGcOptions(Settings& settings, std::string_view text);     // -Xgc:stress=100
[[nodiscard]] std::string applyCheckOptions(Settings& settings, std::string_view text);  // -Xcheck:gc[:abort]

}  // namespace gc
