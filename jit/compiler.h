// The way in for the launcher.
#pragma once

#include <string>
#include <string_view>

namespace vm {
class Compiler;
}

namespace jit {

// `options` is the text after -Xjit:. Null, with the cause in `error`, if it is wrong or this machine will not do.
vm::Compiler* createCompiler(std::string_view options, std::string& error);

}  // namespace jit
