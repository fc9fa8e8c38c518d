// The settings of the recorder as a whole, from -XX:FlightRecorderOptions and from the command JFR.configure. The JDK's
// Java code keeps them, and passes on to the VM those that it needs.
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>

#include "options/values.h"
#include "port/problem.h"
#include "vm/model/thread.h"

namespace vm::recorder {

// What is absent stays as it is.
struct Configuration {
  std::optional<std::string> repository;
  std::optional<std::string> dumpPath;
  std::optional<uint64_t> stackDepth;
  std::optional<uint64_t> bufferCount;
  std::optional<uint64_t> bufferBytes;
  std::optional<uint64_t> threadBufferBytes;
  std::optional<uint64_t> memoryBytes;
  std::optional<uint64_t> chunkBytes;
  std::optional<bool> preservesRepository;

  // Takes the names of both the option and the command.
  Problem set(std::string_view name, std::string_view value);
};

// Returns what the JDK prints, which is nothing unless `isVerbose`.
Result<std::string> configure(Thread& thread, Configuration configuration, bool isVerbose);

// The values must last as long as the process.
void adoptOptions(const options::Values& values);
// Applies -XX:FlightRecorderOptions, unless that is done. It waits for the recorder's first use, because it loads
// classes.
Result<> applyRecorderOptions(Thread& thread);

bool isDisabled();
constexpr std::string_view kDisabledMessage = "Flight Recorder is disabled by -XX:-FlightRecorder";

}  // namespace vm::recorder
