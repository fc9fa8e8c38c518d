#include "gc/log/verbose_log.h"

#include <fmt/core.h>

#include <charconv>

#include "gc/log/listeners.h"

namespace gc {
namespace {

class ChosenLogs final : public VerboseLog {
 public:
  explicit ChosenLogs(const LogSettings& settings)
      : xml_(settings.xml ? startXmlLog(settings) : nullptr), lines_(settings.lines ? startLineLog() : nullptr) {}

  void close() override {
    if (xml_) xml_->close();
  }

 private:
  std::unique_ptr<VerboseLog> xml_;
  std::unique_ptr<VerboseLog> lines_;
};

// Zero if it is not a number.
uint32_t countIn(std::string_view text) {
  uint32_t count = 0;
  return std::from_chars(text.begin(), text.end(), count).ptr == text.end() ? count : 0;
}

}  // namespace

std::string applyLogFileOption(LogSettings& settings, std::string_view text) {
  const size_t comma = text.find(',');
  settings.xml = true;
  settings.file = text.substr(0, comma);
  if (settings.file.empty()) settings.file = "verbosegc.%Y%m%d.%H%M%S.%pid.txt";
  settings.files = settings.pausesPerFile = 0;
  if (comma == std::string_view::npos) return {};

  const std::string_view counts = text.substr(comma + 1);
  if (const size_t second = counts.find(','); second != std::string_view::npos) {
    settings.files = countIn(counts.substr(0, second));
    settings.pausesPerFile = countIn(counts.substr(second + 1));
  }
  if (settings.files != 0 && settings.pausesPerFile != 0) return {};
  return "it needs two counts above zero to rotate: -Xverbosegclog:FILE,FILES,PAUSES";
}

std::unique_ptr<VerboseLog> startVerboseLog(const LogSettings& settings) {
  return std::make_unique<ChosenLogs>(settings);
}

}  // namespace gc
