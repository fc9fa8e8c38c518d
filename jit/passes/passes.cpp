#include "jit/passes/passes.h"

#include <fmt/core.h>

#include "options/option.h"
#include "vm/support/text.h"

namespace jit {
namespace {

constexpr Pass kPhis{"phis", simplifyPhis};
constexpr Pass kValues{"values", numberValues};
constexpr Pass kDeadCode{"dead-code", removeDeadCode};

constexpr Pass kEscape{"escape", eliminateAllocations};
constexpr Pass kFlatten{"flatten", flattenLoops};
constexpr Pass kSnapshots{"snapshots", dropCheckpoints};  // the name by which users give it to -Xjit:disable
constexpr Pass kLoads{"loads", eliminateLoads};
constexpr Pass kInvariants{"invariants", hoistInvariants};
constexpr Pass kDivision{"division", reduceDivisions};
constexpr Pass kVectorBoxes{"vector-boxes", eliminateVectorBoxes, true};  // it borrows the states of checkpoints
constexpr Pass kBarriers{"barriers", omitBarriers};  // no pass that adds or moves a safepoint may follow it

constexpr Pass kQuick[] = {kPhis, kDivision, kDeadCode, kBarriers};

// Probing code runs only briefly, and each of its loops must keep its poll, where the work is metered.
constexpr Pass kProbing[] = {kPhis,        kValues,    kEscape,   kPhis,     kValues,
                             kVectorBoxes, kSnapshots, kDivision, kDeadCode, kBarriers};

constexpr Pass kOptimizing[] = {
    kPhis,
    kValues,
    kFlatten,
    {"peel", peelLoops},
    {"duplicate", duplicateMerges},
    kEscape,
    {"vector-phis", unboxVectorPhis},
    kPhis,
    kValues,
    kInvariants,
    kLoads,
    kPhis,
    kValues,
    kFlatten,
    {"escape-again", eliminateRemainingAllocations},
    kInvariants,
    {"unswitch", unswitchLoops},
    {"counters", simplifyCounters},
    {"bounds", hoistBoundsChecks},
    {"long-bounds", hoistLongChecks},
    {"strips", mineStrips},
    kVectorBoxes,
    kSnapshots,
    kDeadCode,
    {"empty-loops", removeEmptyLoops},
    {"merge-accesses", mergeAccesses},
    {"stores", eliminateStores},
    kDivision,
    kDeadCode,
    {"selects", convertBranches},
    {"vectorize", vectorizeLoops},
    {"reassociate", reassociateChains},
    kDeadCode,
    {"unroll", unrollLoops},
    {"array-bases", decodeArrayBases},
    kValues,
    {"coarsen-locks", coarsenLocks},
    kDeadCode,
    {"sink", sinkCode},
    kBarriers,
};

Problem checkLastPassName(const std::vector<std::string>& names) {
  vm::Words known;
  for (const Pass& pass : allPasses()) {
    if (pass.name == names.back())
      return pass.isRequired ? fmt::format("the pass '{}' cannot be skipped", pass.name) : Problem();
    if (std::ranges::count(known, pass.name) == 0) known.emplace_back(pass.name);
  }
  return fmt::format("there is no pass '{}'; the passes are {}", names.back(), vm::joinWith(',', known));
}

struct DisabledPasses {
  std::vector<std::string> names;
};
VM_OPTION options::Declaration kDisable{"-Xjit", "disable=<PASS>",
                                        options::field<&DisabledPasses::names, checkLastPassName>, "skip a pass"};

}  // namespace

bool isDisabled(const Pass& pass, const options::Values& values) {
  return std::ranges::count(values.get<DisabledPasses>().names, pass.name) != 0;
}

std::span<const Pass> quickPipeline() { return kQuick; }
std::span<const Pass> probingPipeline() { return kProbing; }
std::span<const Pass> optimizingPipeline() { return kOptimizing; }

}  // namespace jit
