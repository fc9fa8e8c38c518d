#pragma once

#include <string>
#include <string_view>

#include "options/values.h"
#include "port/problem.h"

namespace vm {

class Compiler;

// Called once the heap exists, before the JDK boots.
using CompilerFactory = OrProblem<Compiler*> (*)(const options::Values& values);

// Does all that the command line asks, and ends the process. With no factory, everything is interpreted.
[[noreturn]] void launch(int argc, char** argv, CompilerFactory makeCompiler, std::string_view ddrBlob);

}  // namespace vm
