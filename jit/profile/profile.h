// What the compiler knows of a method's past: the counters of its quick code, and the speculations that failed.
#pragma once

#include <cstdint>
#include <memory>
#include <span>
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

constexpr uint8_t kFirstHotRound = 1;  // see Compilation::round
// A path that was never taken is replaced by a deoptimisation only if the others were taken this often.
constexpr int kMatureCount = 24;

// The first few classes seen at a bytecode. Racing updates may lose counts.
struct TypeProfile {
  struct Row {
    uint32_t type;  // 0 if the row is free
    uint32_t count;
  };
  uint32_t others;
  uint32_t nulls;
  uint32_t rowCount;
  Row first;  // the other rows follow

  static constexpr size_t wordsFor(size_t rows) {
    return (offsetof(TypeProfile, first) + rows * sizeof(Row)) / sizeof(uint32_t);
  }
  [[nodiscard]] std::span<Row> rows() { return {&first, rowCount}; }
  [[nodiscard]] std::span<const Row> rows() const { return {&first, rowCount}; }
};

// Quick code counts these down, and calls the tiering policy at zero.
struct Budgets {
  int32_t calls;
  int32_t iterations;
};

// Optimised code that may yet be bettered counts these down by the work that it does, and calls the tiering policy at
// zero.
struct Meters {
  int32_t atEntry;
  int32_t atOwnLoop;  // a loop from which the frame can move to other code
  int32_t atOtherLoop;
  bool isLastChance;  // atOtherLoop has run out, and none of the others has since
};

enum class Counter : uint8_t {
  Successors,  // of a branch (taken, not taken) or switch
  Loop,        // at a loop header: entries, iterations
  Types,       // a TypeProfile
};

// During class unloading: whether the class is about to go.
bool isUnloading(const vm::Class& type);

// Counters and failed speculations, by bytecode. The counters are in the owner's arena, so that code can name them in
// 32 bits.
class BytecodeProfile {
 public:
  BytecodeProfile(vm::Method& method, vm::Method& owner) : method(method), owner_(owner) {}

  uint32_t* makeCounters(Counter kind, int bci, size_t words);
  [[nodiscard]] const uint32_t* findCounters(Counter kind, int bci) const;

  void noteFailure(int bci, Reason reason);
  [[nodiscard]] bool hasFailed(int bci, Reason reason) const;

  vm::Method& method;

 protected:
  void forgetUnloadingClasses();

  vm::Method& owner_;

 private:
  struct Site {
    uint32_t key;
    uint32_t* counters;
  };
  static uint32_t keyOf(Counter kind, int bci) { return static_cast<uint32_t>(bci) << 2 | static_cast<uint32_t>(kind); }

  std::vector<Site> sites_;      // by key
  uint8_t* failures_ = nullptr;  // by bci, a bit for each Reason
};

// What a method does when it is reached by one chain of calls from a hot method, the root of this tree. Probing code
// fills it in. Code that many callers share, such as a stream's, often meets only one class for each of them.
class CallerProfile : public BytecodeProfile {
 public:
  CallerProfile(vm::Method& method, vm::Method& root, int callBci) : BytecodeProfile(method, root), callBci_(callBci) {}

  CallerProfile& ofCallee(int bci, vm::Method& callee);  // makes it if need be
  [[nodiscard]] CallerProfile* findCallee(int bci, const vm::Method& callee) const;
  void forgetUnloading();

 private:
  int callBci_;
  std::vector<std::unique_ptr<CallerProfile>> callees_;
};

// What one call of a method costs, with its callees, as estimated from its latest optimised code.
struct CallCost {
  float work;        // nodes that are run
  float dispatches;  // virtual and interface calls that are made
  bool returnsNewObject;
};

// The profile of one method for all its callers together, which lives as long as the method does. Quick code fills it
// in.
class MethodProfile : public BytecodeProfile {
 public:
  explicit MethodProfile(vm::Method& method);

  static MethodProfile& of(vm::Method& method);  // makes it if need be
  static MethodProfile* ifAny(const vm::Method& method);
  // Between compilations: frees the profiles of unloaded methods, and forgets unloaded classes in the rest.
  static void purgeUnloading(vm::FunctionRef<void()> betweenSteps);

  CallerProfile& asRoot();  // makes it if need be

  // Failures for Reason::Intrinsic, at a call in this method's compiled code. `where` is this method or one inlined.
  void noteIntrinsicFailure(const vm::Method& where, int bci);
  [[nodiscard]] bool hasIntrinsicFailed(const vm::Method& where, int bci) const;

  Budgets& budgets;
  bool sawException = false;      // an exception reached one of its frames that has handlers or locks
  bool sawSharedSession = false;  // its compiled code, with what that inlines, failed for Reason::SharedSession
  uint32_t firstCodeBytes = 0;    // of its optimised code, before that was found to stay hot
  CallCost cost{};                // all zero until it has been optimised

  // The rest belong to the tiering policy.
  struct Request {
    Tier tier;
    int loopBci;
    uint8_t round = 0;  // see Compilation::round
    // In refusedTiers: there is one for each tier, with and without on-stack replacement.
    [[nodiscard]] uint8_t bit() const { return static_cast<uint8_t>(tier) << (loopBci < 0 ? 0 : 2); }
    bool operator==(const Request&) const = default;
  };
  std::vector<vm::CompiledMethod*> code VM_GUARDED_BY(codeLock);  // none of it retired
  std::vector<Request> queued VM_GUARDED_BY(codeLock);
  uint8_t refusedTiers = 0;  // a bit for each kind of request that could not be met
  uint32_t recompilations = 0;
  uint32_t hotFailures = 0;                   // how often a speculation has undone its probing or final code
  bool keepsFirstCode = false;                // it is probed no more
  uint32_t heat VM_GUARDED_BY(codeLock) = 0;  // requests since it was last compiled
  int32_t callsAtLastHotLoop = 0;

 private:
  std::unique_ptr<CallerProfile> asRoot_;
  uint64_t failedIntrinsics_ = 0;  // a bit for each hash of a call site; a collision only forgoes a speculation
};

}  // namespace jit
