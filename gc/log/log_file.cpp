#include "gc/log/log_file.h"

#include <fmt/core.h>

#include <algorithm>
#include <array>

#include "port/system.h"
#include "port/time.h"

namespace gc {
namespace {

std::string expandTokens(std::string_view pattern) {
  const port::LocalTime now = port::localTime(port::wallClockNanos());
  const auto twoDigits = [](int number) { return fmt::format("{:02}", number); };
  const std::array<std::pair<std::string_view, std::string>, 11> tokens = {{
      {"%pid", std::to_string(port::processId())},
      {"%p", std::to_string(port::processId())},
      {"%Y", std::to_string(now.year)},
      {"%y", twoDigits(now.year % 100)},
      {"%m", twoDigits(now.month)},
      {"%d", twoDigits(now.day)},
      {"%H", twoDigits(now.hour)},
      {"%M", twoDigits(now.minute)},
      {"%S", twoDigits(now.second)},
      {"%seq", "#"},
      {"%%", "%"},
  }};
  std::string name;
  while (!pattern.empty()) {
    const auto* token =
        std::find_if(tokens.begin(), tokens.end(), [&](auto& each) { return pattern.starts_with(each.first); });
    name += token != tokens.end() ? std::string_view(token->second) : pattern.substr(0, 1);
    pattern.remove_prefix(token != tokens.end() ? token->first.size() : 1);
  }
  return name;
}

bool isStream(std::string_view name) { return name == "stderr" || name == "stdout"; }

}  // namespace

LogFile::LogFile(const LogSettings& settings)
    : pattern_(expandTokens(settings.file)),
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
  file_ = port::OutputFile::create(name_);
  if (file_) return;
  port::writeError(
      fmt::format("warning: cannot open the GC log {}: {}; it goes to standard error\n", name_, port::lastErrorText()));
  file_ = port::OutputFile::standardError();
  files_ = 0;
}

void LogFile::write(std::string_view text) {
  if (!file_ || file_->write(text)) return;
  if (!std::exchange(hasWarned_, true)) {
    port::writeError(
        fmt::format("warning: cannot write the GC log {}: {}; it is cut off here\n", name_, port::lastErrorText()));
  }
  file_.reset();  // going on after half an element would spoil what was written
}

bool LogFile::isFullAfterPause() { return files_ != 0 && ++pauses_ % pausesPerFile_ == 0; }

}  // namespace gc
