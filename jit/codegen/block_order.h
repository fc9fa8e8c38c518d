// The order in which blocks are written out, once their registers are allocated and it is known which are empty.
#pragma once

#include "jit/regalloc/allocation.h"

namespace jit {

// The first block on from this one that has any code. Jumps go straight there.
const Block* skipEmpty(const Allocation& allocation, const Block* block);

// The blocks that have code, with the slow paths last.
std::vector<const Block*> emissionOrder(const Graph& graph, const Allocation& allocation, bool optimize);

// Whether the block is in a loop that runs long enough to be worth starting on a boundary of the instruction cache.
bool isInLoopWorthAligning(const Block* block);

}  // namespace jit
