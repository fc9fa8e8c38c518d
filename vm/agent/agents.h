// -Xagent: shared libraries that are written against vitrine/agent.h.
#pragma once

#include <string>
#include <string_view>

namespace vm::agent {

// Takes PATH[=OPTIONS], before there is a heap. The agent is unloaded at exit. Gives the problem, if there is one.
std::string load(std::string_view request);

}  // namespace vm::agent
