// The inspector's commands. To add one, declare a function like those below and give it a row in commands.cpp.
#pragma once

#include "ddr/inspect/heap_view.h"

namespace ddr {

struct Invocation {
  const Target& target;
  std::vector<std::string> arguments;
  Report& report;

  // Hexadecimal, with or without 0x.
  [[nodiscard]] uint64_t addressArgument() const;
  // Whether the name matches the pattern in the arguments, in which * stands for any text. True if there is no
  // argument.
  [[nodiscard]] bool selects(const std::string& name) const;
};

// Runs a line such as "stack main". Throws a Failure if there is no such command, or if it cannot run on this target.
Report runCommand(const Target& target, const std::string& line);

// thread_commands.cpp
void showThreads(const Invocation& call);
void showStacks(const Invocation& call);
void showStackSlots(const Invocation& call);
void showVirtualThreads(const Invocation& call);
void showVirtualStacks(const Invocation& call);
void showVirtualStackSlots(const Invocation& call);

// lock_commands.cpp
void showMonitors(const Invocation& call);
void findDeadlock(const Invocation& call);

// class_commands.cpp
void showClasses(const Invocation& call);
void showClassDetails(const Invocation& call);
void findMethodFromPc(const Invocation& call);

// heap_commands.cpp
void showRegions(const Invocation& call);
void showConcurrentCollection(const Invocation& call);
void showCardTable(const Invocation& call);
void showHistogram(const Invocation& call);
void showObject(const Invocation& call);
void findRootPath(const Invocation& call);
void checkHeap(const Invocation& call);

// trace_commands.cpp
void showTrace(const Invocation& call);

// structure_commands.cpp
void showStructure(const Invocation& call, const std::string& type);
void showNativeMemory(const Invocation& call);
void showBuildFlags(const Invocation& call);
void identifyAddress(const Invocation& call);

}  // namespace ddr
