// What a back end is asked for, and what it makes: position-independent machine code and its debug info.
#pragma once

#include <cstring>
#include <vector>

#include "jit/debuginfo/recorder.h"
#include "vm/support/low.h"

namespace jit {

struct CodeOptions {
  vm::Method* method = nullptr;  // null for code that is entered in the middle, and checks no stack
  bool isOptimized = false;
  bool recordsPositions = false;
  int32_t* stressCountdown = nullptr;  // if given, a guard also fails whenever this runs out
  bool isFinal = false;                // no better code is to follow, so recursive calls may stay in this code
};

struct MachineCode {
  struct Patch {
    uint32_t offset;
    uint32_t value;
  };
  std::vector<uint8_t> bytes;
  uint32_t instructionBytes = 0;
  uint32_t frameBytes = 0;
  uint32_t prologueBytes = 0;
  std::vector<Patch> calls;            // 32-bit displacements to fixed addresses
  std::vector<Patch> addresses;        // absolute addresses of offsets within the code
  std::vector<Patch> references;       // compressed references, by index of the constant table
  std::vector<uint32_t> constants{0};  // the indexes that the debug info names
  vm::DebugInfo debugInfo;
  Recorder::Statistics statistics;

  // Leaves the references to the caller.
  void copyTo(uint8_t* start) const {
    std::memcpy(start, bytes.data(), bytes.size());
    const uint32_t base = vm::lowAddress(start);
    auto write = [&](uint32_t offset, uint32_t word) { std::memcpy(start + offset, &word, sizeof word); };
    for (const Patch& patch : calls) write(patch.offset, patch.value - (base + patch.offset + 4));
    for (const Patch& patch : addresses) write(patch.offset, base + patch.value);
  }
};

}  // namespace jit
