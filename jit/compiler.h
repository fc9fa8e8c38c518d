// The compiler's only public function, with which the launcher makes the vm::Compiler.
#pragma once

#include "options/values.h"
#include "port/problem.h"

namespace vm {
class Compiler;
}

namespace jit {

// The values must outlive the compiler.
OrProblem<vm::Compiler*> createCompiler(const options::Values& values);

}  // namespace jit
