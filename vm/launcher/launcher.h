// The VM's entry point: reads the command line, starts the subsystems, boots the JDK and runs the program.
#pragma once

#include <string>
#include <string_view>

#include "options/values.h"
#include "port/problem.h"

namespace vm {

class Compiler;

// Makes the JIT compiler. It is called after the heap has been created and before the JDK boots.
using CompilerFactory = OrProblem<Compiler*> (*)(const options::Values& values);

// Does everything that the command line asks, and then ends the process. If `makeCompiler` is null, all code is
// interpreted.
[[noreturn]] void launch(int argc, char** argv, CompilerFactory makeCompiler, std::string_view ddrBlob);

}  // namespace vm
