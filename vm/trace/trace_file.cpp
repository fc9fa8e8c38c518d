#include "vm/trace/trace_file.h"

#include <fmt/core.h>

#include "port/file.h"

namespace vm::trace {

void TraceFile::append(std::string_view text) {
  constexpr size_t kBufferBytes = size_t{64} << 10;
  port::LockGuard guard(lock_);
  if (isOpen_) buffer_ += text;
  if (buffer_.size() >= kBufferBytes) flush();
}

void TraceFile::close(std::string_view ending) {
  port::LockGuard guard(lock_);
  if (!isOpen_) return;
  buffer_ += ending;
  flush();
  isOpen_ = false;
}

void TraceFile::flush() {
  isOpen_ = file_.write(buffer_);
  if (!isOpen_)
    port::writeError(fmt::format("warning: the trace in {} stops here: {}\n", path_, port::lastErrorText()));
  buffer_.clear();
}

}  // namespace vm::trace
