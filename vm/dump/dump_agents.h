// -Xdump: which dumps are written at which events.
#pragma once

#include <cstdint>
#include <string>

#include "options/values.h"

namespace vm {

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
  bool isDefault = false;  // nobody asked for it, so it gives way to whatever forbids core files
};

// Also installs the report of crashes.
void startDumpAgents(const options::Values& values);

}  // namespace vm
