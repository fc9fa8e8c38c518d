// Reads verbose GC logs: this VM's or OpenJ9's, whole, rotated, cut off, or mixed with a program's own output.
#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "port/problem.h"

namespace gc::analysis {

// A step of a concurrent collection is Concurrent, whatever it holds. Any other pause goes by its largest cycle.
enum class PauseKind : uint8_t { Scavenge, Global, Concurrent, Other };

struct Phase {
  std::string name;
  double millis;
};

struct Pause {
  double startSeconds;  // from the start of the run's first file
  double millis;
  double millisToStop;
  PauseKind kind;
  uint64_t usedBefore;
  uint64_t usedAfter;
  uint64_t heapBytes;
  uint64_t allocatedBytes;  // since the pause before
  uint64_t promotedBytes;
  std::vector<Phase> phases;
};

struct ConcurrentCollection {
  double startSeconds;
  double millis;
  double pacedMillis;  // that allocating threads waited for it
};

// What happened beside the program.
struct Background {
  std::vector<ConcurrentCollection> collections;
  std::vector<Phase> phases;
  std::vector<std::string> haltReasons;  // one for each collection that was halted or aborted
  uint64_t evacuatedBytes = 0;
  uint64_t returnedBytes = 0;
};

// What one process logged.
struct Run {
  std::vector<std::string> files;
  std::string policy;
  std::vector<Pause> pauses;
  Background background;
  bool isCutOff = false;
  unsigned damagedPauses = 0;  // left out

  [[nodiscard]] std::string name() const;
};

// Files that continue one another make one run, in whatever order they are given. A name that does not exist stands for
// its rotated files, NAME.001 and up.
OrProblem<std::vector<Run>> readLogs(const std::vector<std::string>& paths);

}  // namespace gc::analysis
