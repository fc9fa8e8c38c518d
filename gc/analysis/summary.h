// The figures of a run, and the three forms in which vm-gclog gives them.
#pragma once

#include <string>
#include <vector>

#include "gc/analysis/log_reader.h"

namespace gc::analysis {

// In milliseconds; all zero for an empty series.
struct Distribution {
  std::string name;
  size_t count;
  double min;
  double mean;
  double p99;  // by nearest rank
  double max;
  double total;
};

struct Summary {
  std::vector<Distribution> pauses;  // "all", "scavenge", "global"
  Distribution timeToSafepoint;
  std::vector<Distribution> phases;  // in the order of their first appearance
  double elapsedSeconds;             // to the end of the last pause
  double throughputPercent;          // the share of that time outside pauses
  uint64_t allocatedBytes;
  uint64_t promotedBytes;

  [[nodiscard]] double perSecond(uint64_t bytes) const {
    return elapsedSeconds == 0 ? 0 : static_cast<double>(bytes) / elapsedSeconds;
  }
};

constexpr double kBytesPerMiB = 1 << 20;

[[nodiscard]] Summary summarize(const Run& run);

[[nodiscard]] std::string asText(const std::vector<Run>& runs);
[[nodiscard]] std::string asJson(const std::vector<Run>& runs);
// One page that needs no other file and runs no script.
[[nodiscard]] std::string asHtml(const std::vector<Run>& runs);

}  // namespace gc::analysis
