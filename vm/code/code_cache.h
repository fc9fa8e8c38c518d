// Compiled methods, and the code cache, which is the executable memory that holds them.
#pragma once

#include <vector>

#include "gc/object.h"
#include "vm/code/debug_info.h"
#include "vm/code/tier.h"
#include "vm/support/atomics.h"
#include "vm/support/function_ref.h"

namespace gc {
class SlotVisitor;
}

namespace vm {

struct Loader;
struct Object;

struct CompiledMethod {
  static constexpr int kNoLoop = -1;

  Method* method;
  int loopBci = kNoLoop;  // the loop header, if this code is for on-stack replacement
  Tier tier = Tier::Quick;
  bool isRetired = false;  // gets no new calls, and is freed when no frame uses it
  bool isInvalid = false;  // its frames deoptimise when they next run
  bool isDead = false;     // nothing can run it or keeps its references valid, and it is about to be freed
  bool isOnStack = false;  // as of the last search of the stacks
  bool rootsVisited = false;
  bool isProbing = false;
  uint8_t round = 0;       // of optimised code: how many versions of it were found to stay hot before this one
  void* meters = nullptr;  // its jit::Meters; null unless better code may follow it
  uint32_t deoptimizations = 0;
  uint32_t frameBytes = 0;        // without the return address
  uint32_t prologueBytes = 0;     // the frame exists from this offset on
  uint32_t instructionBytes = 0;  // published last: until then a profiler must not read the rest
  std::span<uint8_t> code;        // instructions, then data
  DebugInfo debugInfo;
  std::vector<uint32_t> referenceOffsets;    // of compressed references within the code
  std::vector<gc::CompressedRef> constants;  // the objects that the debug info names; the first is null
  std::vector<Loader*> loaders;              // the unloadable loaders that the code refers to
  std::vector<const Method*> bodies;         // that the code stands for: its own, and those inlined or replaced
  // A weak handle to the object that frozen frames of this code keep alive (continuations/stack_chunk.cpp).
  Object** tokenSlot = nullptr;

  [[nodiscard]] Object* token() const { return acquire(tokenSlot) == nullptr ? nullptr : acquire(*tokenSlot); }
  [[nodiscard]] uint32_t offsetOf(uintptr_t pc) const { return pc - reinterpret_cast<uintptr_t>(code.data()); }
  // Returns the description of the frame at a return address, or null if that call is not a safepoint.
  [[nodiscard]] const Site* safepointAt(uintptr_t pc) const;
  void visitReferences(gc::SlotVisitor& visitor);
};

// The cache has no lock, so its callers must exclude each other. Only `find` may be called by any thread at any time.
namespace code_cache {

// The space at the start of the cache that is reserved for stubs.
constexpr size_t kStubBytes = 8192;

[[nodiscard]] bool reserve(size_t mostBytes);
// Allocates `method.code`. Returns false if the cache is full.
[[nodiscard]] bool place(CompiledMethod& method, size_t bytes);
// Code is freed in two steps. After the first, `find` no longer returns the method. That step needs a stopped world,
// because a signal handler in a running thread looks up stale return addresses too, and reads the method that it finds.
void hide(const CompiledMethod& method);
void release(CompiledMethod& method);
// Code that belongs to no method and is never freed. It is also an event of the hooks, which addStub fires.
struct Stub {
  const char* name;
  std::span<const uint8_t> code;
};
// Allocates room for a stub. Returns null if the cache is full.
[[nodiscard]] uint8_t* placeStub(size_t bytes);
// Makes a stub known to tools, once its code is written.
void addStub(const Stub& stub);
// Returns the method whose code contains `pc`, or null.
CompiledMethod* find(uintptr_t pc);
size_t usedBytes();
// The bytes up to the end of the highest code so far, and the most that there may be. Both are 0 without a compiler.
size_t touchedBytes();
size_t limitBytes();

// For tools. The world must be stopped.
std::vector<Stub> stubs();
void forEachMethod(FunctionRef<void(const CompiledMethod&)> visit);

}  // namespace code_cache
}  // namespace vm
