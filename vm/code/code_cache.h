// Compiled methods, and the memory that their code lives in.
#pragma once

#include <vector>

#include "gc/object.h"
#include "vm/code/debug_info.h"
#include "vm/code/tier.h"

namespace gc {
class SlotVisitor;
}

namespace vm {

struct Loader;

struct CompiledMethod {
  static constexpr int kNoLoop = -1;

  Method* method;
  int loopBci = kNoLoop;  // of an entry for on-stack replacement
  Tier tier = Tier::Quick;
  bool isRetired = false;  // gets no new calls, and is freed when no frame uses it
  bool isInvalid = false;  // its frames deoptimise when they next run
  bool isOnStack = false;  // as of the last markActiveCode
  bool rootsVisited = false;
  uint32_t deoptimizations = 0;
  uint32_t frameBytes = 0;        // without the return address
  uint32_t prologueBytes = 0;     // up to where the frame exists
  uint32_t instructionBytes = 0;  // published last: until then a profiler must not read the rest
  std::span<uint8_t> code;        // instructions, then data
  DebugInfo debugInfo;
  std::vector<uint32_t> referenceOffsets;    // of compressed references within the code
  std::vector<gc::CompressedRef> constants;  // those that the debug info names; the first is null
  std::vector<Loader*> loaders;              // that it refers to and that can be unloaded

  [[nodiscard]] uint32_t offsetOf(uintptr_t pc) const { return pc - reinterpret_cast<uintptr_t>(code.data()); }
  // The account of the frame at a return address. Null if the call is from no safepoint.
  [[nodiscard]] const Site* safepointAt(uintptr_t pc) const;
  void visitReferences(gc::SlotVisitor& visitor);
};

// Its callers take turns, except that any thread may call find at any time.
namespace code_cache {

// The stubs come first.
constexpr size_t kStubBytes = 8192;

[[nodiscard]] bool reserve(size_t limitBytes);
// False if the cache is full.
[[nodiscard]] bool place(CompiledMethod& method, size_t bytes);
void release(CompiledMethod& method);
// Null outside any method's code.
CompiledMethod* find(uintptr_t pc);
size_t usedBytes();

}  // namespace code_cache
}  // namespace vm
