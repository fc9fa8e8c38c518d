// Turns the profiler's call tree into a report, with the names of methods and their line numbers.
#pragma once

#include <string>
#include <unordered_map>
#include <vector>

#include "vm/profiler/call_tree.h"

namespace port {
class OutputFile;
}

namespace vm {
struct Class;
struct Method;
}  // namespace vm

namespace vm::profiler {

// Only one thread may use a Report at a time, and no other thread may unload a class meanwhile.
class Report {
 public:
  explicit Report(CallTree& tree) : tree_(tree) {}

  // Copies the names and line numbers of the class's sampled frames. Call it before the class is freed. A frame that
  // is never named is reported as "[unknown]".
  void nameFramesOf(const Class& type);
  void nameFramesOf(const Method& method);

  // Where the time went, and the hottest methods and lines.
  [[nodiscard]] std::string summary() const;
  // A line for each stack: its frames, oldest first and separated by semicolons, then its samples.
  [[nodiscard]] bool writeCollapsedStacks(const port::OutputFile& file) const;

 private:
  struct Name {
    std::string method;
    std::string sourceFile;
  };
  struct Label {
    const Name* name = nullptr;
    int line = -1;
  };

  void indexNewNodes();
  [[nodiscard]] std::string_view methodOf(uint32_t node) const;
  [[nodiscard]] std::string lineOf(uint32_t node) const;
  // Returns the frames of the node's stack, oldest first.
  [[nodiscard]] std::vector<std::string_view> framesOf(uint32_t node) const;

  CallTree& tree_;
  std::vector<Label> labels_{1};  // indexed by node; the first label is the root's
  std::unordered_map<MethodKey, std::vector<uint32_t>> unnamed_;
  std::unordered_map<std::string, Name> names_;
};

}  // namespace vm::profiler
