#pragma once

#include <string>
#include <string_view>

namespace vm {

class Compiler;

// Takes the text after -Xjit:. Null, with `error` set, if that is wrong. Called once the heap exists, before boot.
using CompilerFactory = Compiler* (*)(std::string_view options, std::string& error);

// Does all that the command line asks, and ends the process. With no factory, everything is interpreted.
[[noreturn]] void launch(int argc, char** argv, CompilerFactory makeCompiler, std::string_view ddrBlob);

}  // namespace vm
