// The steps of a compilation, each timed, dumped and checked as the options ask.
#pragma once

#include <atomic>
#include <string>

#include "jit/codegen/back_end.h"
#include "jit/frontend/compilation.h"
#include "vm/code/code_cache.h"

namespace jit {

// Processor time, which does not count waiting for a core.
int64_t threadNanos();

// For -Xjit:stats.
struct Statistics {
  struct Step {
    std::string_view name;
    int64_t nanos[2];  // by tier
  };
  static constexpr size_t kMostSteps = 48;

  Step steps[kMostSteps] = {};
  uint64_t methods[2] = {};
  uint64_t bytecodes[2] = {};
  uint64_t codeBytes[2] = {};
  uint64_t debugBytes = 0;
  Recorder::Statistics chunks;
  std::atomic<uint64_t> deoptimizations = 0;

  void addTime(std::string_view step, Tier tier, int64_t nanos);
  [[nodiscard]] std::string report() const;
};

class Pipeline {
 public:
  Pipeline(Compilation& compilation, const BackEnd& backEnd, Statistics& statistics);

  void parse();
  // Reads metadata, but not the heap.
  MachineCode generate(CodeOptions options);
  void finish(const vm::CompiledMethod& code);

 private:
  template <typename Step>
  void timed(std::string_view name, Step step);
  void inspect(std::string_view after);
  void optimize();

  Compilation& compilation_;
  const BackEnd& backEnd_;
  Graph& graph_;
  const Options& options_;
  Statistics& statistics_;
  bool dumps_;
};

}  // namespace jit
