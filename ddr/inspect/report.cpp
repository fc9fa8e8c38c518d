#include "ddr/inspect/report.h"

#include <fmt/core.h>

#include "ddr/inspect/memory.h"

namespace ddr {
namespace {

// Text from a core may hold anything, so no control character reaches the terminal.
std::string escaped(std::string_view text, bool forJson) {
  std::string result;
  for (char letter : text) {
    auto byte = static_cast<uint8_t>(letter);
    if (byte < 0x20 || byte == 0x7f)
      result += fmt::format("\\u{:04x}", byte);
    else
      result.append(forJson && (letter == '"' || letter == '\\') ? "\\" : "").push_back(letter);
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
      text += fmt::format("{} {}{}", escaped(cell.name, false), escaped(cell.text, false),
                          &cell == &row.cells.back() ? "\n" : "  ");
  }
  return text;
}

std::string Report::asJson() const {
  std::string text = "[";
  for (const Row& row : rows_) {
    text += fmt::format("{}\n  {{\"depth\": {}", &row == rows_.data() ? "" : ",", row.depth);
    for (const Cell& cell : row.cells)
      text += fmt::format(", \"{}\": {}", escaped(cell.name, true),
                          cell.isNumber ? cell.text : '"' + escaped(cell.text, true) + '"');
    text += '}';
  }
  return text + "\n]\n";
}

}  // namespace ddr
