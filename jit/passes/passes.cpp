#include "jit/passes/passes.h"

namespace jit {
namespace {

constexpr Pass kPhis{"phis", simplifyPhis};
constexpr Pass kValues{"values", numberValues};
constexpr Pass kDeadCode{"dead-code", removeDeadCode};

constexpr Pass kQuick[] = {kPhis};

constexpr Pass kOptimizing[] = {
    kPhis,
    kValues,
    kDeadCode,
};

}  // namespace

std::span<const Pass> quickPipeline() { return kQuick; }
std::span<const Pass> optimizingPipeline() { return kOptimizing; }

}  // namespace jit
