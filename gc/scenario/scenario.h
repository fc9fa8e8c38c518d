// The scenario language of docs/gc-tools.md: object graphs built and changed in a real heap, and checks on its log.
#pragma once

#include <optional>
#include <string>
#include <variant>
#include <vector>

#include "gc/heap.h"
#include "port/problem.h"

namespace gc::scenario {

constexpr size_t kMostObjects = 5'000'000;

enum class ObjectType : uint8_t { Root, Normal, Garbage };

struct ObjectTree {
  unsigned line;
  std::string prefix;
  ObjectType type;
  std::vector<uint32_t> slots;     // used in a cycle, one for each object
  std::vector<uint32_t> breadths;  // used in a cycle, one for each row
  uint32_t depth;
  std::vector<ObjectTree> children;
};

struct GarbagePolicy {
  std::string prefix;
  double percentage;
  bool perObject;
  bool asTree;
};

struct Allocation {
  std::optional<GarbagePolicy> garbage;
  std::vector<ObjectTree> trees;
};

struct Collect {
  CollectionReason reason;
};

struct LogCheck {
  std::string nodes;
  std::string condition;
  std::string policies;  // comma-separated; empty for all
};

struct Link {
  std::string from;
  std::optional<uint32_t> slot;
  std::string to;
};

struct Unlink : Link {};

struct RootChange {
  std::string name;
  bool adds;
};

struct Shuffle {
  std::string prefix;
  uint32_t count;
  uint32_t seed;
};

struct Step {
  unsigned line;
  std::variant<Allocation, Collect, LogCheck, Link, Unlink, RootChange, Shuffle> action;
};

// An error or warning about one line of a scenario file.
struct Diagnostic {
  unsigned line;
  std::string text;

  // As a compiler prints it: "FILE:LINE: KIND: TEXT".
  [[nodiscard]] std::string describe(const std::string& file, const std::string& kind) const {
    return file + ':' + std::to_string(line) + ": " + kind + ": " + text;
  }
};

struct Scenario {
  std::string file;
  unsigned optionLine = 1;
  Settings settings{.policy = "optthruput", .concurrentMark = false};
  std::string logPrefix = "VerboseGCOutput";
  uint32_t logFiles = 0;
  uint32_t pausesPerLogFile = 0;
  std::vector<Step> steps;
  std::vector<Diagnostic> warnings;
};

// The name of the file is only for messages.
OrProblem<Scenario> parse(const std::string& file, const std::string& text);

struct Outcome {
  Problem failure;
  unsigned checksPassed = 0;
  unsigned checksSkipped = 0;
  Statistics statistics{};
  std::vector<std::string> keptLogs;
};

// A kept log is written to the current directory.
[[nodiscard]] Outcome run(const Scenario& scenario, bool keepLog);

}  // namespace gc::scenario
