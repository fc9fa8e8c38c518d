// Loading an agent at a tool's request, which both JVMTI.agent_load and the attach command `load` do.
#pragma once

#include "vm/commands/command.h"
#include "vm/jvmti/agent_libraries.h"

namespace vm::commands {

// Obeys -XX:-EnableDynamicAgentLoading. The answer has what Agent_OnAttach returned, in the words that clients parse.
Answer loadAgent(Thread& thread, const jvmti::AgentRequest& request);

}  // namespace vm::commands
