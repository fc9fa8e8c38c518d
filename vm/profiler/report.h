// Names the frames of a call tree, and writes it out.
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
}

namespace vm::profiler {

// For one thread at a time, while no class can be unloaded by another.
class Report {
 public:
  explicit Report(CallTree& tree) : tree_(tree) {}

  // Copies the names and lines of the class's sampled frames. Frames that no class claims are "[unknown]".
  void nameFramesOf(const Class& type);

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
  // Oldest first.
  [[nodiscard]] std::vector<std::string_view> framesOf(uint32_t node) const;

  CallTree& tree_;
  std::vector<Label> labels_{1};  // by node
  std::unordered_map<MethodKey, std::vector<uint32_t>> unnamed_;
  std::unordered_map<std::string, Name> names_;
};

}  // namespace vm::profiler
