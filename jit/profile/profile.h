// What the compiler knows of a method's past: the counters of its quick code, and the speculations that failed.
#pragma once

#include <cstdint>
#include <vector>

#include "jit/ir/node.h"
#include "port/sync.h"
#include "vm/code/tier.h"
#include "vm/support/function_ref.h"

namespace vm {
struct CompiledMethod;
}

namespace jit {

// Guards the installed code, the queues of the compiler, and each method's part in both.
inline constinit port::Mutex codeLock{port::LockRank::JitCode};

using vm::Tier;

// The first few classes seen at a bytecode. Racing updates may lose counts.
struct TypeProfile {
  static constexpr size_t kRows = 3;
  uint32_t classes[kRows];
  uint32_t counts[kRows];
  uint32_t others;
  uint32_t nulls;
};

// Quick code counts these down, and calls the tiering policy at zero.
struct Budgets {
  int32_t calls;
  int32_t iterations;
};

enum class Counter : uint8_t {
  Successors,  // of a branch (taken, not taken) or switch
  Loop,        // at a loop header: entries, iterations
  Types,       // a TypeProfile
};

// During class unloading: whether the class is about to go.
bool isUnloading(const vm::Class& type);

// The profile of one method, which lives as long as the method does. The counters are in the method's arena, so that
// code can name them in 32 bits.
class MethodProfile {
 public:
  explicit MethodProfile(vm::Method& method);

  static MethodProfile& of(vm::Method& method);  // makes it if need be
  static MethodProfile* ifAny(const vm::Method& method);
  // Between compilations: frees the profiles of unloaded methods, and forgets unloaded classes in the rest.
  static void purgeUnloading(vm::FunctionRef<void()> betweenSteps);

  // Only the thread that is compiling may call these.
  uint32_t* makeCounters(Counter kind, int bci, size_t words);
  [[nodiscard]] const uint32_t* findCounters(Counter kind, int bci) const;

  void noteFailure(int bci, Reason reason);
  [[nodiscard]] bool hasFailed(int bci, Reason reason) const;
  // The same for Reason::Intrinsic, at a call in this method's compiled code. `where` is this method or one inlined.
  void noteIntrinsicFailure(const vm::Method& where, int bci);
  [[nodiscard]] bool hasIntrinsicFailed(const vm::Method& where, int bci) const;

  vm::Method& method;
  Budgets& budgets;
  bool sawException = false;      // an exception reached one of its frames that has handlers or locks
  bool sawSharedSession = false;  // its compiled code, with what that inlines, failed for Reason::SharedSession

  // The rest belong to the tiering policy.
  struct Request {
    Tier tier;
    int loopBci;
    bool operator==(const Request&) const = default;
  };
  std::vector<vm::CompiledMethod*> code VM_GUARDED_BY(codeLock);  // none of it retired
  std::vector<Request> queued VM_GUARDED_BY(codeLock);
  uint8_t refusedTiers = 0;  // a bit for each kind of request that could not be met
  uint32_t recompilations = 0;
  uint32_t heat VM_GUARDED_BY(codeLock) = 0;  // requests since it was last compiled
  int32_t callsAtLastHotLoop = 0;

 private:
  struct Site {
    uint32_t key;
    uint32_t* counters;
  };
  void forgetUnloadingClasses();
  static uint32_t keyOf(Counter kind, int bci) { return static_cast<uint32_t>(bci) << 2 | static_cast<uint32_t>(kind); }

  std::vector<Site> sites_;      // by key
  uint8_t* failures_ = nullptr;  // by bci, a bit for each Reason
  uint64_t failedIntrinsics_ = 0;  // a bit for each hash of a call site; a collision only forgoes a speculation
};

}  // namespace jit
