// A buffered file that several threads append to.
#pragma once

#include <optional>
#include <string>

#include "port/output_file.h"
#include "port/sync.h"

namespace vm::trace {

class TraceFile {
 public:
  TraceFile(port::OutputFile file, std::string path) : file_(std::move(file)), path_(std::move(path)) {}

  void append(std::string_view text);
  // Writes the buffer and then `ending`. Text that is appended afterwards is dropped.
  void close(std::string_view ending = {});

 private:
  void flush() VM_REQUIRES(lock_);

  port::Mutex lock_{port::LockRank::TraceFile};
  std::optional<port::OutputFile> file_ VM_GUARDED_BY(lock_);  // absent once it is closed
  std::string path_;
  std::string buffer_ VM_GUARDED_BY(lock_);
};

}  // namespace vm::trace
