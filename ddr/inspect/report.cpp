#include "ddr/inspect/report.h"

#include <fmt/core.h>

#include "ddr/inspect/memory.h"
#include "port/escape.h"

namespace ddr {
namespace {

// Text from a core may hold anything, so no control character reaches the terminal.
std::string printable(std::string_view text) {
  std::string result;
  for (char letter : text) {
    auto byte = static_cast<uint8_t>(letter);
    result += byte < 0x20 || byte == 0x7f ? fmt::format("\\u{:04x}", byte) : std::string(1, letter);
  }
  return result;
}

}  // namespace

std::string hex(uint64_t value) { return fmt::format("{:#x}", value); }

bool Report::attempt(const std::function<void()>& step) {
  try {
    step();
    return true;
  } catch (const CorruptData& problem) {
    add({{"error", problem.what()}});
    return false;
  }
}

std::string Report::asText() const {
  std::string text;
  for (const Row& row : rows_) {
    text.append(size_t{2} * row.depth, ' ');
    for (const Cell& cell : row.cells)
      text +=
          fmt::format("{} {}{}", printable(cell.name), printable(cell.text), &cell == &row.cells.back() ? "\n" : "  ");
  }
  return text;
}

std::string Report::asJson() const {
  std::string text = "[";
  for (const Row& row : rows_) {
    text += fmt::format("{}\n  {{\"depth\": {}", &row == rows_.data() ? "" : ",", row.depth);
    for (const Cell& cell : row.cells)
      text += fmt::format(", \"{}\": {}", port::escapeJson(cell.name),
                          cell.isNumber ? cell.text : '"' + port::escapeJson(cell.text) + '"');
    text += '}';
  }
  return text + "\n]\n";
}

}  // namespace ddr
