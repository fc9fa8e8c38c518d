// The optimisations. Each takes a graph whose dominators and loops are up to date, and leaves it so. Its file opens
// with an example, and with why it is correct.
#pragma once

#include <span>
#include <string_view>

#include "jit/ir/graph.h"

namespace jit {

// Frequencies are estimates. A block that has this share of another's is taken to run as often.
constexpr float kAboutAsOften = 0.9F;

void removeDeadCode(Graph& graph);
void simplifyPhis(Graph& graph);
void numberValues(Graph& graph);
void eliminateLoads(Graph& graph);
void eliminateStores(Graph& graph);
void mergeAccesses(Graph& graph);
void eliminateAllocations(Graph& graph);
void eliminateRemainingAllocations(Graph& graph);
void flattenLoops(Graph& graph);
void peelLoops(Graph& graph);
void duplicateMerges(Graph& graph);
void hoistInvariants(Graph& graph);
void unswitchLoops(Graph& graph);
void simplifyCounters(Graph& graph);
void removeEmptyLoops(Graph& graph);
void reassociateChains(Graph& graph);
void sinkCode(Graph& graph);
void hoistBoundsChecks(Graph& graph);
void hoistLongChecks(Graph& graph);
void mineStrips(Graph& graph);
void convertBranches(Graph& graph);
void vectorizeLoops(Graph& graph);
void unboxVectorPhis(Graph& graph);
void eliminateVectorBoxes(Graph& graph);
void unrollLoops(Graph& graph);
void reduceDivisions(Graph& graph);
void decodeArrayBases(Graph& graph);
void coarsenLocks(Graph& graph);
void omitBarriers(Graph& graph);
// Checkpoints hold frame states for the guards that passes add. No pass after this one may add a guard.
void dropCheckpoints(Graph& graph);

// Folds what a pass has made foldable by copying code.
inline void tidyUp(Graph& graph) {
  simplifyPhis(graph);
  numberValues(graph);
}

struct Pass {
  std::string_view name;
  void (*run)(Graph&);
  bool isRequired = false;  // it replaces nodes that nothing later knows, so it cannot be disabled
};

bool isDisabled(const Pass& pass, const options::Values& values);
std::span<const Pass> quickPipeline();
std::span<const Pass> probingPipeline();
std::span<const Pass> optimizingPipeline();
inline std::span<const Pass> allPasses() { return optimizingPipeline(); }

}  // namespace jit
