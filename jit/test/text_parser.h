#pragma once

#include "jit/ir/text.h"

namespace jit {

using ClassFinder = vm::Class* (*)(std::string_view name);

// Into an empty graph, which it leaves analysed. Returns what is wrong with the text, or nothing.
std::string parseGraph(std::string_view text, Graph& graph, ClassFinder findClass);

}  // namespace jit
