#include "vm/logging/output.h"

#include <fmt/core.h>

#include <algorithm>

#include "options/option.h"
#include "port/file.h"
#include "port/file_name.h"
#include "port/system.h"
#include "port/thread.h"
#include "port/time.h"
#include "port/time_text.h"
#include "vm/runtime/process.h"

namespace vm::logging {
namespace {

struct DecoratorName {
  std::string_view full;
  std::string_view brief;
};

constexpr DecoratorName kDecoratorNames[kDecoratorCount] = {
    {"time", "t"},          {"utctime", "utc"},  {"uptime", "u"},       {"timemillis", "tm"},
    {"uptimemillis", "um"}, {"timenanos", "tn"}, {"uptimenanos", "un"}, {"hostname", "hn"},
    {"pid", "p"},           {"tid", "ti"},       {"level", "l"},        {"tags", "tg"}};

constexpr uint64_t kMostEarlierFiles = 1000;

// In the form of ISO 8601.
std::string timeText(const port::LocalTime& time) {
  const int minutes = std::abs(time.secondsEastOfUtc) / 60;
  return fmt::format("{}{}{:02}{:02}", port::isoText(time), time.secondsEastOfUtc < 0 ? '-' : '+', minutes / 60,
                     minutes % 60);
}

std::string decoration(Decorator decorator, std::string_view tags, Level level) {
  const int64_t uptime = process.uptimeNanos();
  switch (decorator) {
    case Decorator::Time:
      return timeText(port::localTime(port::wallClockNanos()));
    case Decorator::UtcTime:
      return timeText(port::universalTime(port::wallClockNanos()));
    case Decorator::Uptime:
      return fmt::format("{:.3f}s", static_cast<double>(uptime) / port::kNanosPerSecond);
    case Decorator::TimeMillis:
      return fmt::format("{}ms", port::wallClockMillis());
    case Decorator::UptimeMillis:
      return fmt::format("{}ms", uptime / port::kNanosPerMilli);
    case Decorator::TimeNanos:
      return fmt::format("{}ns", port::monotonicNanos());
    case Decorator::UptimeNanos:
      return fmt::format("{}ns", uptime);
    case Decorator::HostName:
      return port::hostName();
    case Decorator::Pid:
      return std::to_string(port::processId());
    case Decorator::Tid:
      return std::to_string(port::currentThreadId());
    case Decorator::Level:
      return std::string(kLevelNames[static_cast<int>(level)]);
    default:
      return std::string(tags);
  }
}

}  // namespace

OrProblem<Decorators> parseDecorators(std::string_view given) {
  const std::string lowered = inLowerCase(given);
  std::string_view text = lowered;
  Decorators chosen;
  if (text == "none") return chosen;
  if (text.empty()) text = "uptime,level,tags";
  while (!text.empty()) {
    const std::string_view word = takeUntil(text, ',');
    const auto* found = std::ranges::find_if(
        kDecoratorNames, [&](const DecoratorName& name) { return name.full == word || name.brief == word; });
    if (found == std::end(kDecoratorNames))
      return Problem(fmt::format("there is no decorator '{}'; -Xlog:help lists them", word));
    chosen.set(found - kDecoratorNames);
  }
  return chosen;
}

OrProblem<Rotation> parseRotation(std::string_view text) {
  Rotation rotation;
  while (!text.empty()) {
    std::string_view value = takeUntil(text, ',');
    const std::string_view name = takeUntil(value, '=');
    if (name == "filecount") {
      const OrProblem<uint64_t> count = options::parseNumber(value, {0, kMostEarlierFiles}, name);
      if (count.failed()) return count.problem();
      rotation.earlierFiles = *count;
    } else if (name == "filesize") {
      const OrProblem<size_t> bytes = options::parseSize(value, {}, name);
      if (bytes.failed()) return bytes.problem();
      rotation.fileBytes = *bytes;
    } else if (name == "foldmultilines" && (value == "true" || value == "false")) {
      rotation.foldsLines = value == "true";
    } else {
      return Problem("an output takes filecount=N, filesize=SIZE and foldmultilines=true|false");
    }
  }
  return rotation;
}

Problem Output::open() {
  if (!isFile()) {
    file_ = name_ == "stdout" ? port::OutputFile::standardOutput() : port::OutputFile::standardError();
    return {};
  }
  if (path_.empty()) path_ = port::expandFileName(name_.substr(name_.find('=') + 1), "");
  std::optional<port::OutputFile> opened = rotation_.earlierFiles == 0
                                               ? port::OutputFile::create(path_, port::FileUse::Result)
                                               : port::OutputFile::createLog(path_, rotation_.earlierFiles);
  if (!opened) return fmt::format("cannot open {}: {}", path_, port::lastErrorText());
  file_ = std::move(opened);
  return {};
}

// If no new file can be opened, the old one takes another quota of lines.
void Output::rotate() {
  bytesWritten_ = 0;
  if (!isFile() || rotation_.earlierFiles == 0) return;
  if (const Problem problem = open()) warn(problem.text());
}

void Output::warn(std::string_view what) {
  if (!std::exchange(hasWarned_, true)) port::warn(fmt::format("-Xlog: {}", what));
}

std::string Output::decorationsOf(std::string_view tags, Level level) {
  std::string text;
  for (size_t i = 0; i < kDecoratorCount; ++i) {
    if (!decorators[i]) continue;
    const std::string part = decoration(static_cast<Decorator>(i), tags, level);
    widths_[i] = std::max(widths_[i], part.size());
    text += fmt::format("[{:<{}}]", part, widths_[i]);
  }
  return text.empty() ? text : text + " ";
}

// A full disk loses lines, but the log goes on once there is room again.
void Output::write(std::string_view tags, Level level, std::string_view text) {
  const std::string prefix = decorationsOf(tags, level);
  std::string lines = prefix;
  for (const char letter : text) {
    if (letter == '\n') {
      lines += rotation_.foldsLines ? "\\n" : "\n" + prefix;
    } else {
      lines.append(letter == '\\' && rotation_.foldsLines ? 2 : 1, letter);
    }
  }
  lines += '\n';
  if (file_ && !file_->write(lines) && isFile()) warn(fmt::format("cannot write {}: {}", path_, port::lastErrorText()));
  bytesWritten_ += lines.size();
  if (rotation_.fileBytes != 0 && bytesWritten_ >= rotation_.fileBytes) rotate();
}

std::string Output::describe() const {
  Words names;
  for (size_t i = 0; i < kDecoratorCount; ++i) {
    if (decorators[i]) names.emplace_back(kDecoratorNames[i].full);
  }
  std::string text = fmt::format("{} {} {}", name_, selection.text(), names.empty() ? "none" : joinWith(',', names));
  if (isFile())
    text += fmt::format(" filecount={},filesize={}", rotation_.earlierFiles, options::sizeText(rotation_.fileBytes));
  return text;
}

}  // namespace vm::logging
