#include "gc/log/log_file.h"

#include <fmt/core.h>

#include <algorithm>

#include "port/file.h"
#include "port/file_name.h"

namespace gc {
namespace {

bool isStream(std::string_view name) { return name == "stderr" || name == "stdout"; }

}  // namespace

LogFile::LogFile(const LogSettings& settings)
    : pattern_(port::expandFileName(settings.file, "#")),
      files_(isStream(pattern_) ? 0 : settings.files),
      pausesPerFile_(settings.pausesPerFile) {
  if (files_ != 0) nextIndex_ = firstUnusedOrOldest();
}

std::string LogFile::nameOf(uint32_t index) const {
  if (files_ == 0) return pattern_;
  const std::string number = fmt::format("{:03}", index + 1);
  const size_t mark = pattern_.rfind('#');
  return mark == std::string::npos ? pattern_ + "." + number : std::string(pattern_).replace(mark, 1, number);
}

uint32_t LogFile::firstUnusedOrOldest() const {
  uint32_t oldest = 0;
  int64_t oldestNanos = INT64_MAX;
  for (uint32_t index = 0; index < files_; ++index) {
    const std::optional<port::FileStatus> status = port::fileStatus(nameOf(index));
    if (!status) return index;
    if (status->modifiedNanos >= oldestNanos) continue;
    oldest = index;
    oldestNanos = status->modifiedNanos;
  }
  return oldest;
}

void LogFile::openNext() {
  name_ = nameOf(nextIndex_);
  if (files_ != 0) nextIndex_ = (nextIndex_ + 1) % files_;
  if (isStream(name_)) {
    file_ = name_ == "stdout" ? port::OutputFile::standardOutput() : port::OutputFile::standardError();
    return;
  }
  port::createParentDirectories(name_);
  file_ = port::OutputFile::create(name_, files_ == 0 ? port::FileUse::Log : port::FileUse::Result);
  if (file_) return;
  port::warn(fmt::format("cannot open the GC log {}: {}; it goes to standard error", name_, port::lastErrorText()));
  file_ = port::OutputFile::standardError();
  files_ = 0;
}

void LogFile::write(std::string_view text) {
  if (!file_ || file_->write(text)) return;
  if (!std::exchange(hasWarned_, true)) {
    port::warn(fmt::format("cannot write the GC log {}: {}; it is cut off here", name_, port::lastErrorText()));
  }
  file_.reset();  // more output after half an element would spoil what was written
}

bool LogFile::isFullAfterPause() { return files_ != 0 && ++pauses_ % pausesPerFile_ == 0; }

}  // namespace gc
