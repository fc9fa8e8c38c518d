// Subroutine inlining removes jsr and ret when a class is linked, so that the interpreter, the compiler and the
// collector never meet them.
#pragma once

#include "port/problem.h"
#include "vm/model/members.h"
#include "vm/support/arena.h"

namespace vm {

constexpr uint16_t kLastVersionWithSubroutines = 50;

// Gives each call of a subroutine its own copy of the subroutine. The code must be well formed, but need not be well
// typed. On failure the method is unchanged.
Problem inlineSubroutines(Method& method, TentativeArena& arena);

}  // namespace vm
