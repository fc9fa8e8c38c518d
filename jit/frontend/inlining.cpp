// A call is inlined if its merit, which is its benefit divided by its cost, reaches a threshold.
//
//   benefit   how often the call runs, times the instructions that inlining would save each time
//   cost      the bytecode that would be parsed, which leaves out what the profile has never seen run
//
// One threshold holds for the whole tree of calls. That solves a knapsack problem greedily: the calls of highest merit
// get the budget, wherever they stand. If the graph of a hot method outgrows its budget, the threshold is raised to the
// merit at which it would have fitted, and the method is parsed again. Besides, the threshold rises steeply as the
// graph passes its budget, which bounds every attempt.
#include "jit/frontend/inlining.h"

#include <cmath>

#include "jit/frontend/method_shape.h"
#include "jit/frontend/scope_profile.h"
#include "vm/code/code_cache.h"
#include "vm/model/class.h"
#include "vm/model/core_classes.h"

namespace jit {
namespace {

// In nodes.
constexpr float kFirstBudget = 2000;
constexpr float kHotBudget = 5000;
constexpr float kFirstMerit = 0.1F;
constexpr float kHotMerit = 0.01F;
constexpr float kLeastSharePerByte = 4e-6F;
constexpr int kMostTightenings = 3;

// In bytes of bytecode.
constexpr int kTrivialSize = 8;  // a getter or setter, which is smaller than the call
constexpr float kSizeOfCall = 14;
constexpr float kFirstLargest = 325;
constexpr float kHotLargest = 1200;
// A callee needs much of what it has itself inlined, or else it is slower for being inlined.
constexpr float kCostOfCodeByte = 0.05F;

constexpr int kMostDepth = 24;
// Beyond this, inlining only the early returns does as well with less code.
constexpr int kMostRecursions = 1;

// In instructions.
constexpr float kSavedCall = 14;
constexpr float kSavedByConstant = 4;
constexpr float kSavedByExactClass = 4;
constexpr float kSavedByNewObject = 24;
// Beside this much work the call itself is nothing, and the callee's own code may be the better for having been probed.
constexpr float kLongCall = 2000;
// For each virtual call within the callee, which may have few targets for this caller.
constexpr float kSavedByDispatch = 4;

// The size of the blocks that the parser would reach.
int liveSizeOf(const MethodShape& shape, const ScopeProfile& profile) {
  std::vector<bool> isReached(shape.blocks().size());
  isReached[0] = true;
  int size = 0;
  for (size_t index = 0; index < isReached.size(); ++index) {
    if (!isReached[index]) continue;
    const MethodShape::BlockShape& block = shape.blocks()[index];
    size += block.end - block.start;
    const vm::Bytecode last = shape.lastIn(block);
    const std::vector<int> targets = successorsOf(last);
    const Successors odds = profile.successorsAt(last.bci(), targets.size(), last.bci());
    for (size_t i = 0; i < targets.size(); ++i) {
      if (!odds.isNeverTaken(i)) isReached[shape.blockAt(targets[i])] = true;
    }
  }
  return size;
}

uint32_t optimizedSizeOf(const vm::Method& method) {
  const MethodProfile* profile = MethodProfile::ifAny(method);
  return profile != nullptr ? profile->firstCodeBytes : 0;
}

float savingOf(const CallToInline& call, bool isHot) {
  const CallCost cost = call.profile.cost();
  float saving = cost.work > kLongCall ? 0 : kSavedCall + (cost.returnsNewObject ? kSavedByNewObject : 0);
  bool knowsClass = false;
  for (Node* argument : call.arguments) {
    const Node* value = argument->root();
    const bool isExact = argument->type == Type::Ref && argument->stamp.exact;
    knowsClass |= isExact;
    if (value->isAllocation() || value->is(Op::Box)) {
      saving += kSavedByNewObject;
    } else if (value->isConst() || isExact) {
      saving += value->isConst() ? kSavedByConstant : kSavedByExactClass;
    }
  }
  return saving + (isHot || knowsClass ? cost.dispatches * kSavedByDispatch : 0);
}

// What is saved must be a share of all that the method does.
float leastHotMeritOf(const Compilation& compilation) {
  const float work = compilation.loopBci < 0 ? MethodProfile::of(compilation.method).cost.work : 0;
  return std::max(kHotMerit, work * kLeastSharePerByte);
}

}  // namespace

InliningPolicy::InliningPolicy(Compilation& compilation)
    : compilation_(compilation),
      budget_(compilation.isHot() ? kHotBudget : kFirstBudget),
      leastMerit_(compilation.isHot() ? leastHotMeritOf(compilation) : kFirstMerit) {}

// The result need be exact only if it is at most `affordable`.
float InliningPolicy::costOf(const CallToInline& call, float affordable) const {
  const vm::Method& callee = call.callee;
  const float largest = compilation_.isHot() ? kHotLargest : kFirstLargest;
  constexpr float kLeastLiveShare = 0.25F;  // of a method that is worth looking into
  constexpr int kShortSize = 35;
  float size = callee.codeLength;
  if (size > kShortSize && size * kLeastLiveShare <= std::min(largest, affordable + kSizeOfCall))
    size = static_cast<float>(liveSizeOf(compilation_.shapes.of(callee), call.profile));
  if (size > largest) return INFINITY;
  return std::max(std::max(size, static_cast<float>(optimizedSizeOf(callee)) * kCostOfCodeByte) - kSizeOfCall, 1.0F);
}

bool InliningPolicy::accepts(const CallToInline& call) {
  const vm::Method& callee = call.callee;
  if (call.recursions > kMostRecursions) return false;
  if (callee.codeLength <= kTrivialSize) return true;
  if (call.depth >= kMostDepth) return false;
  // Filling in the stack trace takes far longer than the calls do.
  const bool makesException = callee.isConstructor() && callee.holder->isSubtypeOf(*vm::coreClasses.throwable);
  constexpr float kUsualFrequency = 0.2F;
  if (makesException && call.frequency < kUsualFrequency) return false;

  const float benefit = call.frequency * savingOf(call, compilation_.isHot());
  const float cost = costOf(call, benefit / leastMerit_);
  return decide(benefit, cost);
}

std::optional<EarlyReturns> InliningPolicy::acceptsInPart(const CallToInline& call) {
  constexpr float kLeastShare = 0.25F;
  constexpr float kShortestTest = 6;
  if (call.frequency * kSavedCall < leastMerit_ * kShortestTest || call.depth >= kMostDepth) return std::nullopt;
  EarlyReturns early = findEarlyReturns(compilation_, call.callee, call.profile);
  // A call that does not return early makes the tests twice.
  constexpr float kInstructionsPerByte = 0.15F;
  const auto size = static_cast<float>(early.size);
  const float saving = early.share * kSavedCall - (1 - early.share) * size * kInstructionsPerByte;
  if (early.share < kLeastShare || saving <= 0 || !decide(call.frequency * saving, size)) return std::nullopt;
  return early;
}

bool InliningPolicy::decide(float benefit, float cost) {
  const float merit = benefit / cost;
  const float fullness = std::max(static_cast<float>(compilation_.graph.nodeCount()) / budget_, 1.0F);
  constexpr float kFullest = 2.5F;
  constexpr float kSteepness = 8;
  const bool isInlined = fullness < kFullest && merit >= leastMerit_ * std::pow(fullness, kSteepness);
  if (merit >= leastMerit_) decisions_.push_back({merit, cost + kSizeOfCall, isInlined});
  return isInlined;
}

bool InliningPolicy::tighten() {
  std::vector<Decision> decisions = std::exchange(decisions_, {});
  if (!compilation_.isHot() || tightenings_ == kMostTightenings || std::ranges::all_of(decisions, &Decision::isInlined))
    return false;
  float inlined = 0;
  for (const Decision& each : decisions) inlined += each.isInlined ? each.cost : 0;
  float room = inlined * budget_ / static_cast<float>(compilation_.graph.nodeCount());
  std::ranges::sort(decisions, std::greater(), &Decision::merit);
  for (const Decision& each : decisions) {
    room -= each.cost;
    if (room >= 0) continue;
    leastMerit_ = each.merit;
    ++tightenings_;
    return true;
  }
  return false;
}

}  // namespace jit
