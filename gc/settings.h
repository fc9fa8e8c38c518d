// The collector's settings, as the command line gives them.
#pragma once

#include <cstddef>
#include <cstdint>
#include <string>

#include "options/values.h"

namespace gc {

// The most scavenges that an object survives in the nursery.
constexpr unsigned kMaxTenureAge = 14;
// Each survivor space is a sixth of the nursery.
constexpr size_t kSurvivorShare = 6;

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
  unsigned processors = 0;         // -XX:ActiveProcessorCount
  unsigned objectAlignment = 0;    // -XX:ObjectAlignmentInBytes

  Compaction compaction = Compaction::WhenFragmented;  // -Xcompactgc, -Xnocompactgc
  bool unloadClasses = true;                           // -Xnoclassgc
  bool allowExplicitCollection = true;                 // -Xdisableexplicitgc

  // The sub-options of -Xgc:.
  uint32_t stressInterval = 0;
  bool concurrentMark = true;
  bool stressesConcurrency = false;
  bool failScavenges = false;
  bool poisonEvacuated = false;

  // The sub-options of -Xcheck:gc:.
  bool abortOnBadHeap = false;
  uint32_t maxErrors = 100;
  uint32_t verifyInterval = 1;

  // Holds the options that a policy or a phase declares in its own file.
  const options::Values* optionValues = &options::Values::defaults();

  template <typename T>
  [[nodiscard]] T operator[](const options::Option<T>& option) const {
    return (*optionValues)[option];
  }
};

// The values must outlive the settings, and any heap that is made from them.
Settings settingsFrom(const options::Values& values);

}  // namespace gc
