// The optimisations. Each takes an analysed graph and leaves one, and its file opens with why it is correct.
#pragma once

#include <span>
#include <string_view>

#include "jit/ir/graph.h"

namespace jit {

void removeDeadCode(Graph& graph);
void simplifyPhis(Graph& graph);
void numberValues(Graph& graph);
void eliminateLoads(Graph& graph);
void eliminateStores(Graph& graph);
void eliminateAllocations(Graph& graph);
void hoistInvariants(Graph& graph);
void hoistBoundsChecks(Graph& graph);
void mineStrips(Graph& graph);
void convertBranches(Graph& graph);
void vectorizeLoops(Graph& graph);
void unrollLoops(Graph& graph);
void reduceDivisions(Graph& graph);
void decodeArrayBases(Graph& graph);
void omitBarriers(Graph& graph);
// Only frame states that passes may still want are lost.
void dropCheckpoints(Graph& graph);

struct Pass {
  std::string_view name;
  void (*run)(Graph&);
};

bool isDisabled(const Pass& pass, const options::Values& values);
std::span<const Pass> quickPipeline();
std::span<const Pass> optimizingPipeline();
inline std::span<const Pass> allPasses() { return optimizingPipeline(); }

}  // namespace jit
