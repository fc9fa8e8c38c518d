// Partial inlining. Many methods begin with tests that often return at once, as a recursion's base case does. Where the
// whole method is not worth inlining, those tests may be:
//
//   f(n)    =>    n < 2 ? n : f(n)
//
// The tests have no effects, so the call may repeat them.
#pragma once

#include <vector>

#include "jit/frontend/scope_profile.h"

namespace jit {

struct EarlyReturns {
  std::vector<bool> blocks;  // those of the MethodShape that have no effects, and lead to a return without any
  int size = 0;              // of their bytecode
  float share = 0;           // of the calls that return within them
};

EarlyReturns findEarlyReturns(Compilation& compilation, vm::Method& method, const ScopeProfile& profile);

}  // namespace jit
