// -Xagent: shared libraries that are written against vitrine/agent.h.
#pragma once

#include <string_view>

#include "vm/support/problem.h"

namespace vm::agent {

// Takes PATH[=OPTIONS], before there is a heap. The agent is unloaded at exit.
Problem load(std::string_view request);

}  // namespace vm::agent
