// Runs graphs as machine code, with no VM round them: a few made-up classes, a buffer to allocate from, no collector.
#pragma once

#include <string>
#include <vector>

#include "jit/ir/graph.h"
#include "jit/test/sandbox_classes.h"

namespace jit {

class SandboxCode {
 public:
  // The graph's parameters are integers, in order. It is used up.
  explicit SandboxCode(Graph& graph);

  [[nodiscard]] const std::string& allocationFault() const { return fault_; }
  // The result as a 32-bit number, or "deoptimises at BCI".
  [[nodiscard]] std::string run(const std::vector<int64_t>& arguments) const;

 private:
  std::string fault_;
  const void* entry_ = nullptr;
};

}  // namespace jit
