#include "vm/support/text.h"

#include <fnmatch.h>

namespace vm {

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

std::string inLowerCase(std::string_view text) {
  std::string result(text);
  for (char& letter : result) letter = 'A' <= letter && letter <= 'Z' ? static_cast<char>(letter - 'A' + 'a') : letter;
  return result;
}

bool matchesPattern(const std::string& pattern, const std::string& text) {
  return fnmatch(pattern.c_str(), text.c_str(), FNM_NOESCAPE) == 0;
}

}  // namespace vm
