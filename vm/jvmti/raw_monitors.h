// Raw monitors: the locks that JVMTI gives to agents. They work in every phase and on any thread, attached or not.
#pragma once

namespace vm::jvmti {

// Agent_OnLoad runs on the process's first thread, which is not Java's main thread. An agent takes them to be the same,
// so the main thread calls this to become the owner of the monitors that Agent_OnLoad has left entered.
void adoptRawMonitorsOfOnLoad();

}  // namespace vm::jvmti
