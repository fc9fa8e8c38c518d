// Loads the libraries of JVMTI agents, and calls their entry points. A Java agent is the JDK's library `instrument`,
// with the jar as its options.
#pragma once

#include <string>

#include "options/values.h"
#include "port/problem.h"
#include "vm/model/thread.h"

namespace vm::jvmti {

struct AgentRequest {
  std::string library;  // a path, or a name such as "jdwp", which is looked for first in the JDK
  bool isPath = false;
  std::string options;
  bool hasOptions = false;  // an agent gets null for options that are absent
  bool isXrun = false;
};

bool hasJavaAgent(const options::Values& values);

// Makes JVMTI available through GetEnv, and runs Agent_OnLoad for each agent of the command line.
Problem loadRequestedAgents(const options::Values& values);

// Loads an agent into the running VM, on a Java thread that is Running. Gives what Agent_OnAttach has returned, which
// is 0 for success, or a problem if that could not be called.
OrProblem<int> attachAgent(Thread& thread, const AgentRequest& request);

// These two serve life_cycle.cpp. The first starts the libraries of -Xrun that are older than JVMTI.
void startOldStyleAgents(Thread& thread);
void unloadAgents(Thread& thread);

}  // namespace vm::jvmti
