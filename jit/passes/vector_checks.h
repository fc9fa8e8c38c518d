// The tests that decide, before a loop, whether its vector form may run.
#pragma once

#include "jit/passes/vector_plan.h"

namespace jit {

// The values that are computed once before the vector loops.
struct VectorEntry {
  Node* count;                  // the iterations that vectors may do, as a long; a copy of the body counts as one
  std::vector<Node*> pointers;  // for each stream, the address of its leader in the first iteration
};

// Whether no two accesses are certain to meet, in the wrong order, within `lanes` iterations.
bool mayBeIndependent(const VectorPlan& plan, int lanes);

// Adds the tests after `code.block`, which has no terminator, and leaves that as the block in which all have passed.
// The blocks in which one has failed are added to `failed`. At least `least` iterations are asked for.
VectorEntry addEntryChecks(VectorBuilder& code, const VectorPlan& plan, int lanes, int least,
                           std::vector<Block*>& failed);

}  // namespace jit
