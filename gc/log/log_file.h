// Where the XML goes: a stream, a file, or a ring of files. A failure is reported once and never stops the program.
#pragma once

#include <optional>
#include <string>

#include "gc/log/verbose_log.h"
#include "port/output_file.h"

namespace gc {

class LogFile {
 public:
  explicit LogFile(const LogSettings& settings);

  // Opens the first file, or the next of the ring. Falls back to standard error.
  void openNext();
  void write(std::string_view text);
  // Counts a pause. True if the current file now holds its quota of pauses, and the next should be opened.
  bool isFullAfterPause();

 private:
  [[nodiscard]] std::string nameOf(uint32_t index) const;
  [[nodiscard]] uint32_t firstUnusedOrOldest() const;

  std::string pattern_;  // with every token but the sequence number filled in
  uint32_t files_;
  uint32_t pausesPerFile_;
  uint32_t nextIndex_ = 0;
  uint32_t pauses_ = 0;
  std::string name_;
  std::optional<port::OutputFile> file_;
  bool hasWarned_ = false;
};

}  // namespace gc
