// The text of the XML log that has yet to be written, and the forms of its times.
#pragma once

#include <fmt/core.h>

#include <iterator>
#include <string>
#include <utility>

#include "port/time.h"
#include "port/time_text.h"

namespace gc::xml {

inline std::string millis(int64_t nanos) {
  return fmt::format("{:.3f}", static_cast<double>(nanos) / port::kNanosPerMilli);
}

inline std::string timestamp(int64_t nanosAgo = 0) {
  return port::isoText(port::localTime(port::wallClockNanos() - nanosAgo));
}

// The time between elements of one kind.
class Interval {
 public:
  std::string next(int64_t nanosAgo = 0) {
    const int64_t now = port::monotonicNanos() - nanosAgo;
    return millis(now - std::exchange(last_, now));
  }

 private:
  int64_t last_ = port::monotonicNanos();
};

class Text {
 public:
  template <typename... Arguments>
  void line(fmt::format_string<Arguments...> format, Arguments&&... arguments) {
    fmt::vformat_to(std::back_inserter(text_), format, fmt::make_format_args(arguments...));
    text_ += '\n';
  }

  // Starts a <gc-op>. `tagEnd` is ">" if children follow, and else " />".
  void operation(const char* type, int64_t nanos, uint64_t contextId, const char* tagEnd, const char* indent = "") {
    line(R"({}<gc-op id="{}" type="{}" timems="{}" contextid="{}" timestamp="{}"{})", indent, nextId(), type,
         millis(nanos), contextId, timestamp(), tagEnd);
  }

  // One counter numbers all the elements of a process.
  uint64_t nextId() { return ++lastId_; }
  std::string take() { return std::exchange(text_, {}); }

 private:
  std::string text_;
  uint64_t lastId_ = 0;
};

}  // namespace gc::xml
