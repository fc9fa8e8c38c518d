// One place that log lines go to: a standard stream, or a file that is rotated when it is full.
#pragma once

#include <array>
#include <bitset>
#include <optional>
#include <string>

#include "port/output_file.h"
#include "vm/logging/selection.h"

namespace vm::logging {

// In the order in which they stand in front of a line.
enum class Decorator : uint8_t {
  Time,
  UtcTime,
  Uptime,
  TimeMillis,
  UptimeMillis,
  TimeNanos,
  UptimeNanos,
  HostName,
  Pid,
  Tid,
  Level,
  Tags,
  Count
};

constexpr auto kDecoratorCount = static_cast<size_t>(Decorator::Count);
using Decorators = std::bitset<kDecoratorCount>;

OrProblem<Decorators> parseDecorators(std::string_view text);

struct Rotation {
  unsigned earlierFiles = 5;            // with 0, the file is replaced at the start and never rotated
  size_t fileBytes = size_t{20} << 20;  // 0 for no limit
  bool foldsLines = false;              // writes a text of several lines as one
};

OrProblem<Rotation> parseRotation(std::string_view text);

class Output {
 public:
  // The name is stdout, stderr or file=PATH.
  Output(std::string name, Rotation rotation) : name_(std::move(name)), rotation_(rotation) {}

  Problem open();
  void write(std::string_view tags, Level level, std::string_view text);
  // Does nothing for a stream.
  void rotate();

  [[nodiscard]] const std::string& name() const { return name_; }
  [[nodiscard]] std::string describe() const;

  Selection selection;
  Decorators decorators;

 private:
  [[nodiscard]] bool isFile() const { return name_.starts_with("file="); }
  std::string decorationsOf(std::string_view tags, Level level);
  void warn(std::string_view what);

  std::string name_;
  Rotation rotation_;
  std::string path_;
  std::optional<port::OutputFile> file_;
  size_t bytesWritten_ = 0;
  bool hasWarned_ = false;
  std::array<size_t, kDecoratorCount> widths_{};  // the widest so far, so that the lines stay in columns
};

}  // namespace vm::logging
