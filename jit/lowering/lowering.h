// Lowering: rewrites an optimised graph in the few operations that every processor has. A back end then selects its
// instructions, with the help of the last two functions here. Nothing moves once a graph is lowered.
#pragma once

#include "jit/ir/graph.h"

namespace jit {

// Expands allocation, locking, type tests, dispatch and barriers into loads, stores, branches and slow paths, and drops
// the Pis and checkpoints. Unless `optimize` is set, the rarer cases are left to the runtime, which keeps graphs small.
void lower(Graph& graph, bool optimize);

// Lets an access that would fault on null stand for the null check before it.
void mergeNullChecks(Graph& graph);

// Copies each constant into a register just before its use, unless `accepts` says that the instruction can hold it.
void placeConstants(Graph& graph, bool (*accepts)(const Node* node, size_t input));

}  // namespace jit
