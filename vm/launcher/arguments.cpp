#include "vm/launcher/arguments.h"

#include <algorithm>
#include <charconv>
#include <numeric>
#include <utility>

#include "port/file.h"

namespace vm::launcher {
namespace {

constexpr std::string_view kSpace = " \t\f\r\n";
constexpr std::string_view kByteOrderMark = "\xef\xbb\xbf";

bool isSpace(char c) { return kSpace.find(c) != kSpace.npos; }
bool isQuote(char c) { return c == '"' || c == '\''; }
bool isLineEnd(char c) { return c == '\n' || c == '\r'; }

char take(std::string_view& text) {
  char first = text.front();
  text.remove_prefix(1);
  return first;
}

void skipTo(std::string_view& text, size_t index) { text.remove_prefix(std::min(index, text.size())); }

// Up to the closing quote, or the end of the line unless a backslash continues it.
void readQuoted(std::string_view& text, char quote, std::string& word) {
  while (!text.empty() && !isLineEnd(text.front())) {
    char c = take(text);
    if (c == quote) return;
    if (c != '\\' || text.empty()) {
      word += c;
    } else if (isLineEnd(text.front())) {
      skipTo(text, text.find_first_not_of(kSpace));
    } else {
      char escaped = take(text);
      size_t control = std::string_view("nrtf").find(escaped);
      word += control == std::string_view::npos ? escaped : "\n\r\t\f"[control];
    }
  }
}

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

Words splitArgumentFile(std::string_view text) {
  if (text.starts_with(kByteOrderMark)) text.remove_prefix(kByteOrderMark.size());
  Words words;
  for (bool isInWord = false; !text.empty();) {
    char c = take(text);
    if (c == '#') skipTo(text, text.find_first_of("\r\n"));
    bool wasInWord = std::exchange(isInWord, c != '#' && !isSpace(c));
    if (!isInWord) continue;
    if (!wasInWord) words.emplace_back();
    if (isQuote(c)) {
      readQuoted(text, c, words.back());
    } else {
      words.back() += c;
    }
  }
  return words;
}

std::optional<Words> splitVariable(std::string_view text) {
  Words words;
  for (bool isInWord = false; !text.empty();) {
    char c = take(text);
    bool wasInWord = std::exchange(isInWord, !isSpace(c));
    if (!isInWord) continue;
    if (!wasInWord) words.emplace_back();
    if (isQuote(c)) {
      size_t end = text.find(c);
      if (end == text.npos) return std::nullopt;
      words.back() += text.substr(0, end);
      skipTo(text, end + 1);
    } else {
      words.back() += c;
    }
  }
  return words;
}

Words splitAt(char separator, std::string_view text) {
  Words words(1);
  for (char c : text) c == separator ? static_cast<void>(words.emplace_back()) : words.back().push_back(c);
  return words;
}

std::string joinWith(char separator, const Words& words) {
  std::string text;
  for (const std::string& word : words) text += word + separator;
  if (!text.empty()) text.pop_back();
  return text;
}

std::string expandClassPath(std::string_view path) {
  Words expanded;
  for (const std::string& entry : splitAt(':', path)) {
    size_t before = expanded.size();
    if ((entry == "*" || entry.ends_with("/*")) && !port::fileExists(entry)) {
      std::string folder = entry.substr(0, entry.size() - 1);
      for (const std::string& name : port::listDirectory(folder + ".").value_or(Words())) {
        if ((name.ends_with(".jar") || name.ends_with(".JAR")) && name.find(':') == name.npos)
          expanded.push_back(folder + name);
      }
    }
    if (expanded.size() == before) expanded.push_back(entry);
  }
  return joinWith(':', expanded);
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

}  // namespace vm::launcher
