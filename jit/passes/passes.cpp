#include "jit/passes/passes.h"

namespace jit {
namespace {

constexpr Pass kPhis{"phis", simplifyPhis};
constexpr Pass kValues{"values", numberValues};
constexpr Pass kDeadCode{"dead-code", removeDeadCode};

constexpr Pass kLoads{"loads", eliminateLoads};
constexpr Pass kInvariants{"invariants", hoistInvariants};
constexpr Pass kDivision{"division", reduceDivisions};

constexpr Pass kQuick[] = {kPhis, kDivision};

constexpr Pass kOptimizing[] = {
    kPhis,
    kValues,
    {"escape", eliminateAllocations},
    kPhis,
    kValues,
    kInvariants,
    kLoads,
    kPhis,
    kValues,
    kInvariants,
    {"bounds", hoistBoundsChecks},
    {"strips", mineStrips},
    {"snapshots", dropSnapshots},
    kDeadCode,
    {"stores", eliminateStores},
    {"selects", convertBranches},
    {"vectorize", vectorizeLoops},
    kDivision,
    {"unroll", unrollLoops},
    {"array-bases", decodeArrayBases},
    kValues,
};

}  // namespace

std::span<const Pass> quickPipeline() { return kQuick; }
std::span<const Pass> optimizingPipeline() { return kOptimizing; }

}  // namespace jit
