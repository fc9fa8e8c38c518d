// The JDK's management agent, which runs the JMX servers.
#pragma once

#include "vm/known/known.h"

namespace vm {

// A static method of jdk.internal.agent.Agent, ready to be called. This loads the agent's module if need be.
Result<Method*> managementAgentMethod(Thread& thread, KnownMethod method);

}  // namespace vm
