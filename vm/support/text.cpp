#include "vm/support/text.h"

#include <fnmatch.h>

#include <algorithm>
#include <charconv>
#include <numeric>
#include <utility>

namespace vm {
namespace {

size_t editDistance(std::string_view from, std::string_view to) {
  std::vector<size_t> row(to.size() + 1);
  std::iota(row.begin(), row.end(), 0);
  for (char c : from) {
    size_t diagonal = row[0]++;
    for (size_t i = 1; i < row.size(); ++i) {
      diagonal = std::exchange(row[i], std::min({row[i] + 1, row[i - 1] + 1, diagonal + (c == to[i - 1] ? 0 : 1)}));
    }
  }
  return row.back();
}

}  // namespace

Words splitAt(char separator, std::string_view text) {
  Words words(1);
  for (char c : text) {
    if (c == separator) {
      words.emplace_back();
    } else {
      words.back() += c;
    }
  }
  return words;
}

std::string joinWith(char separator, const Words& words) {
  std::string text;
  for (const std::string& word : words) text += word + separator;
  if (!text.empty()) text.pop_back();
  return text;
}

bool matchesPattern(const std::string& pattern, const std::string& text) {
  return fnmatch(pattern.c_str(), text.c_str(), FNM_NOESCAPE) == 0;
}

std::optional<size_t> parseSize(std::string_view text) {
  size_t count = 0;
  auto [end, error] = std::from_chars(text.begin(), text.end(), count);
  if (error != std::errc() || text.end() - end > 1) return std::nullopt;
  if (end == text.end()) return count;
  size_t unit = std::string_view("kKmMgGtT").find(*end);
  if (unit == std::string_view::npos) return std::nullopt;
  size_t shift = 10 * (unit / 2 + 1);
  return count > SIZE_MAX >> shift ? std::nullopt : std::optional(count << shift);
}

std::string_view nearestWord(std::string_view word, const std::vector<std::string_view>& candidates) {
  constexpr size_t kLongestCompared = 64;
  return std::ranges::min(candidates, {}, [&](std::string_view candidate) {
    return editDistance(word.substr(0, kLongestCompared), candidate);
  });
}

}  // namespace vm
