// jsr and ret are removed at link time, so that nothing after the verifier needs to know them.
#pragma once

#include "vm/classes/members.h"
#include "vm/support/arena.h"

namespace vm {

constexpr uint16_t kLastVersionWithSubroutines = 50;

// Gives each call of a subroutine its own copy. False, with nothing changed, if the code would pass 65535 bytes.
bool inlineSubroutines(Method& method, Arena& arena);

}  // namespace vm
