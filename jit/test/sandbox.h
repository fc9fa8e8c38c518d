// Runs graphs as machine code, with no VM round them: a few made-up classes, a buffer to allocate from, no collector.
#pragma once

#include <string>
#include <vector>

#include "gc/object.h"
#include "jit/ir/graph.h"
#include "jit/test/sandbox_classes.h"

namespace jit {

// The world that the code runs in. Each run leaves its effects here until `reset`.
struct Sandbox {
  static void reset(size_t bufferBytes = kHeapBytes / 2);
  // Allocates outside the thread's buffer, and returns the compressed reference.
  static uint32_t make(vm::Class& type, int32_t length = 0);
  static gc::Object& object(uint32_t reference) { return *gc::CompressedRef{reference}.get(); }

  static constexpr size_t kHeapBytes = size_t{1} << 20;
  static constexpr uint16_t kLockId = 7;
  static inline std::vector<SlowPath> slowPathsTaken;
};

class SandboxCode {
 public:
  // The graph is used up. A parameter is an int, or a reference that `make` has given.
  explicit SandboxCode(Graph& graph, bool optimize = true);

  [[nodiscard]] const void* entry() const { return entry_; }
  [[nodiscard]] const std::string& fault() const { return fault_; }
  // The result as a 32-bit number, "throws", or "deoptimises at BCI".
  [[nodiscard]] std::string run(const std::vector<int64_t>& arguments) const;

 private:
  std::string fault_;
  const void* entry_ = nullptr;
};

}  // namespace jit
