// The figures of a run, and the three forms in which vm-gclog gives them.
#pragma once

#include <map>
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
  std::vector<Distribution> pauses;  // "all", "scavenge", "global", and "concurrent" if there are any
  Distribution timeToSafepoint;
  std::vector<Distribution> phases;      // in the order of their first appearance
  std::vector<Distribution> concurrent;  // beside the program: "collection", "pacing" and the phases, if there are any
  std::map<std::string, size_t> halts;   // by their reason
  double elapsedSeconds;                 // to the end of the last pause
  double throughputPercent;              // the share of that time outside pauses
  uint64_t allocatedBytes;
  uint64_t promotedBytes;

  [[nodiscard]] double perSecond(uint64_t bytes) const {
    return elapsedSeconds == 0 ? 0 : static_cast<double>(bytes) / elapsedSeconds;
  }
};

constexpr double kBytesPerMiB = 1 << 20;

[[nodiscard]] Summary summarize(const Run& run);

// The table that the text and the page both show, with each row's label as its name.
[[nodiscard]] std::vector<Distribution> rowsOf(const Summary& summary);
// What they both say of concurrent collections below that table: a label and a text for each fact.
[[nodiscard]] std::vector<std::pair<std::string, std::string>> notesOf(const Run& run, const Summary& summary);

[[nodiscard]] std::string asText(const std::vector<Run>& runs);
[[nodiscard]] std::string asJson(const std::vector<Run>& runs);
// One page that needs no other file and runs no script.
[[nodiscard]] std::string asHtml(const std::vector<Run>& runs);

}  // namespace gc::analysis
