// -Xdump: chooses which dumps are written at which events.
#pragma once

#include <cstdint>
#include <string>

#include "options/values.h"
#include "port/problem.h"

namespace vm {

struct Thread;

// A rule that writes one kind of dump at certain events. It is unrelated to the libraries that -Xagent loads.
struct DumpAgent {
  enum class Kind : uint8_t { System, Java, Heap };
  // Bits of `events`.
  static constexpr uint8_t kFault = 1;
  static constexpr uint8_t kQuitSignal = 2;
  static constexpr uint8_t kUncaught = 4;
  static constexpr uint8_t kVmThrow = 8;
  static constexpr uint8_t kVmStop = 16;

  Kind kind;
  uint8_t events;
  std::string filter;  // a class name with slashes, in which * is any text; empty for all
  std::string file;    // with the tokens of port::expandFileName
  int dumpsLeft = 4;
  bool isDefault = false;  // the user did not ask for it, so it obeys any setting that forbids core files
};

// Also installs the handler that reports crashes.
void startDumpAgents(const options::Values& values);

// Writes a system dump now, and returns its path. An empty path asks for the default name.
OrProblem<std::string> writeSystemDump(Thread& thread, std::string path);

// Writes one dump, and says on standard error where it is or why it failed. A heap dump follows a collection, and is
// compressed as writeHprof says.
void takeDump(Thread& thread, DumpAgent::Kind kind, const std::string& path, int gzipLevel = 0);

}  // namespace vm
