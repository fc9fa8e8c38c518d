#include "vm/launcher/arguments.h"

#include <algorithm>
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

// Appends to `word` the text up to the closing quote. The end of a line also closes the quote, unless a backslash
// continues the line.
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

}  // namespace vm::launcher
