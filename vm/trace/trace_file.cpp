#include "vm/trace/trace_file.h"

#include <fmt/core.h>

#include "port/file.h"

namespace vm::trace {

void TraceFile::append(std::string_view text) {
  constexpr size_t kBufferBytes = size_t{64} << 10;
  port::LockGuard guard(lock_);
  if (file_) buffer_ += text;
  if (buffer_.size() >= kBufferBytes) flush();
}

void TraceFile::close(std::string_view ending) {
  port::LockGuard guard(lock_);
  if (!file_) return;
  buffer_ += ending;
  flush();
  file_.reset();
}

void TraceFile::flush() {
  if (!file_->write(buffer_)) {
    port::warn(fmt::format("the trace in {} stops here: {}", path_, port::lastErrorText()));
    file_.reset();
  }
  buffer_.clear();
}

}  // namespace vm::trace
