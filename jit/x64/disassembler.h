#pragma once

#include <string>

#include "vm/code/code_cache.h"

namespace jit {

// The instructions, with the scopes of each site. Loads Capstone on first use.
std::string disassemble(const vm::CompiledMethod& code);

}  // namespace jit
