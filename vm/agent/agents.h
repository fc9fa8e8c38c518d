// -Xagent: loads agents, which are shared libraries written against vitrine/agent.h.
#pragma once

#include "options/values.h"
#include "port/problem.h"

namespace vm::agent {

bool isAnyRequested(const options::Values& values);
// Call this before the heap is created. The agents are unloaded at exit.
Problem loadRequested(const options::Values& values);

}  // namespace vm::agent
