// Handlers that change the flow of control within a method.
#include <algorithm>

#include "vm/interpreter/frames.h"
#include "vm/interpreter/handlers.h"
#include "vm/model/vm.h"
#include "vm/probes/debugged_thread.h"
#include "vm/threads/thread_object.h"
#include "vm/upcalls/compiler.h"

namespace vm {
namespace {

// Back edges are sampled. A thread polls once in this many back edges, and charges all of them to the method that it is
// then running. The number is prime, so that the samples do not keep falling on the same loop of a nest.
constexpr int32_t kTicksPerSample = 61;

// Evaluates a comparison that is fused with its branch. IfUnordered is what the comparison gives for a NaN: -1 for
// fcmpl and dcmpl, and 1 for fcmpg and dcmpg.
template <Condition Test, int IfUnordered, typename T>
bool holds(T left, T right) {
  if constexpr (Test == Condition::Equal)
    return left == right;
  else if constexpr (Test == Condition::Less)
    return IfUnordered < 0 ? !(left >= right) : left < right;
  else if constexpr (Test == Condition::Greater)
    return IfUnordered > 0 ? !(left <= right) : left > right;
  else
    return !holds<opposite(Test), IfUnordered>(left, right);
}

template <typename T, Condition Test, int IfUnordered, bool Immediate>
Exit branch(const Instruction* ip, Slot* fp, Thread& thread) {
  T right = Immediate ? static_cast<T>(static_cast<int16_t>(ip->c)) : fp[ip->c].as<T>();
  if (!holds<Test, IfUnordered>(fp[ip->b].as<T>(), right)) return next(ip, fp, thread);
  // This stops the C++ compiler from merging the two dispatches into a conditional move and one indirect jump. Two
  // separate jumps are predicted far better.
  asm volatile("");
  return jumpTo(ip->pointer<Instruction>(), fp, thread);
}

template <typename T, int IfUnordered = 0, bool Immediate = false>
Handler branchOn(Condition condition) {
  using enum Condition;
  constexpr Handler kHandlers[] = {
      branch<T, Equal, IfUnordered, Immediate>,   branch<T, NotEqual, IfUnordered, Immediate>,
      branch<T, Less, IfUnordered, Immediate>,    branch<T, GreaterOrEqual, IfUnordered, Immediate>,
      branch<T, Greater, IfUnordered, Immediate>, branch<T, LessOrEqual, IfUnordered, Immediate>};
  return kHandlers[static_cast<int>(condition)];
}

Exit jump(const Instruction* ip, Slot* fp, Thread& thread) { return jumpTo(ip->pointer<Instruction>(), fp, thread); }

// Polls, and counts the sampled back edges. Returns compiled code for the rest of the method, if the loop is hot and
// such code is ready.
[[gnu::noinline]] const void* sampleLoop(const Instruction* ip, Thread& thread) {
  Compiler* compiler = theVm.compiler;
  int32_t ticks =
      compiler == nullptr ? kTicksPerSample : std::clamp(compiler->thresholds().iterations, 1, kTicksPerSample);
  thread.interpreter.loopTicks = ticks - 1;
  if (pollInterruptibly(thread).failed() || compiler == nullptr) return nullptr;
  Method& method = *thread.stack.frame->method;
  method.loopCountdown -= ticks;
  if (method.loopCountdown >= 0) return nullptr;
  const void* code = compiler->loopIsHot(thread, method, ip->a);
  return forbidsLoopReplacement(thread) ? nullptr : code;
}

[[gnu::noinline]] Exit loopSlowly(const Instruction* ip, Slot* fp, Thread& thread) {
  Frame& frame = *thread.stack.frame;
  frame.ip = ip;
  const void* code = sampleLoop(ip, thread);
  if (thread.hasException()) return unwind(thread);
  if (code == nullptr) return jump(ip, fp, thread);
  // On-stack replacement. The compiled frame represents the method from here on, so this record becomes a boundary.
  frame.method = nullptr;
  frame.ip = Boundary::call(BoundaryKind::TierChange);
  frame.exitSp = 0;
  Slot result = theVm.compiler->enterLoop(thread, code, fp);
  thread.stack.exitSp = 0;
  return leaveFrame(thread, result);
}

template <bool Increments>
Exit loop(const Instruction* ip, Slot* fp, Thread& thread) {
  if constexpr (Increments) fp[ip->b] = Slot::of(fp[ip->b].as<uint32_t>() + static_cast<int16_t>(ip->c));
  if (--thread.interpreter.loopTicks < 0) [[unlikely]]
    return loopSlowly(ip, fp, thread);
  return jumpTo(ip->pointer<Instruction>(), fp, thread);
}

Exit tableSwitch(const Instruction* ip, Slot* fp, Thread& thread) {
  SwitchTable& table = *ip->pointer<SwitchTable>();
  // A key below the lowest wraps round to a large index, so one comparison tests both bounds.
  uint32_t index = fp[ip->b].as<uint32_t>() - table.cases()[0].key;
  return jumpTo(index < table.count ? table.cases()[index].target : table.fallback, fp, thread);
}

Exit lookupSwitch(const Instruction* ip, Slot* fp, Thread& thread) {
  SwitchTable& table = *ip->pointer<SwitchTable>();
  auto key = fp[ip->b].as<int32_t>();
  for (uint32_t low = 0, high = table.count; low < high;) {
    uint32_t middle = (low + high) / 2;
    const SwitchTable::Case& candidate = table.cases()[middle];
    if (candidate.key == key) return jumpTo(candidate.target, fp, thread);
    if (candidate.key < key)
      low = middle + 1;
    else
      high = middle;
  }
  return jumpTo(table.fallback, fp, thread);
}

}  // namespace

Handler branchHandler(Op comparison, Condition condition) {
  switch (comparison) {
    case Op::Iload:
      return branchOn<int32_t>(condition);
    case Op::Fcmpl:
      return branchOn<float, -1>(condition);
    case Op::Fcmpg:
      return branchOn<float, 1>(condition);
    case Op::Dcmpl:
      return branchOn<double, -1>(condition);
    case Op::Dcmpg:
      return branchOn<double, 1>(condition);
    default:
      return branchOn<int64_t>(condition);
  }
}

Handler immediateBranchHandler(Op comparison, Condition condition) {
  return comparison == Op::Iload ? branchOn<int32_t, 0, true>(condition) : branchOn<int64_t, 0, true>(condition);
}

Handler jumpHandler() { return jump; }

Handler loopHandler(bool increments) { return increments ? loop<true> : loop<false>; }

Handler switchHandler(Op op) { return op == Op::Tableswitch ? tableSwitch : lookupSwitch; }

}  // namespace vm
