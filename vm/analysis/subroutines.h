// jsr and ret are removed at link time, so that nothing after the verifier needs to know them.
#pragma once

#include "port/problem.h"
#include "vm/model/members.h"
#include "vm/support/arena.h"

namespace vm {

constexpr uint16_t kLastVersionWithSubroutines = 50;

// Gives each call of a subroutine its own copy. The code must be well formed, but need not be well typed.
// If it fails, nothing has changed.
Problem inlineSubroutines(Method& method, TentativeArena& arena);

}  // namespace vm
