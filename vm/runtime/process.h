// What the JDK can ask about the process it runs in. The launcher fills it in before it boots.
#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "port/library.h"

namespace vm {

struct Thread;

struct Property {
  std::string name;
  std::string value;
};

struct AssertionRule {
  std::string name;  // with dots; empty for the unnamed package
  bool isPackage;
  bool enables;
};

struct Assertions {
  std::vector<AssertionRule> rules;  // of two for one name, the later counts
  bool inApplication = false;
  bool inSystem = false;
};

struct Process {
  std::vector<Property> properties;  // of two with one name, the later counts
  std::vector<std::string> vmArguments;
  std::string command;  // what is run, and its arguments
  Assertions assertions;
  unsigned processors = 0;             // at start-up
  bool isProcessorCountFixed = false;  // by -XX:ActiveProcessorCount
  int64_t startMillis = 0;             // by the wall clock
  int64_t startNanos = 0;              // by the monotonic one
  std::string jdkHome;
  port::LibraryHandle javaLibrary = nullptr;
  bool handlesSignals = true;       // -Xrs
  bool allowsDynamicAgents = true;  // those that a tool loads into the running VM
  bool warnsOfDynamicAgents = true;
  bool hasBooted = false;

  [[nodiscard]] unsigned currentProcessors() const;
  [[nodiscard]] int64_t uptimeNanos() const;
  [[nodiscard]] int64_t uptimeMillis() const;
  [[nodiscard]] const std::string* property(std::string_view name) const;  // null if it is not set
};

extern Process process;

// -D cannot set these properties. The VM uses them to describe itself and to pass the module options to the JDK, which
// trusts their values.
bool isReservedProperty(std::string_view name);

// Ends the process without running the shutdown hooks.
[[noreturn]] void haltVm(int status);
// The same, when it is the program that ends the VM: stopVm, and then the exit handlers of native libraries.
[[noreturn]] void endVm(Thread& thread, int status);
// Tells agents, which may still run Java code, and then the listeners. After that no other thread runs Java code.
void stopVm(Thread& thread, int status);

}  // namespace vm
