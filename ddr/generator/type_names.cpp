// A recursive-descent parser of type names. Each take function consumes a prefix of `text` and returns it in canonical
// form.
#include "ddr/generator/type_names.h"

#include <algorithm>
#include <cctype>
#include <vector>

namespace ddr {
namespace {

bool isInName(char letter) {
  return std::isalnum(static_cast<unsigned char>(letter)) != 0 || letter == '_' || letter == ':';
}

std::string takeArgument(std::string_view& text);

// From an opening bracket to the one that closes it.
std::string takeList(std::string_view& text) {
  std::string list;
  while (!text.empty()) {
    const char mark = text.front();
    text.remove_prefix(1);
    list += mark;
    if (mark == '>' || mark == ')') break;
    list += (mark == ',' ? " " : "") + takeArgument(text);
  }
  return list;
}

// A keyword, a number, or a qualified name with its template arguments.
std::string takeWord(std::string_view& text) {
  std::string word;
  while (!text.empty() && (isInName(text.front()) || text.front() == '<')) {
    if (text.front() == '<') {
      word += takeList(text);
    } else {
      word += text.front();
      text.remove_prefix(1);
    }
  }
  if (std::isdigit(static_cast<unsigned char>(word.front())) != 0) word.erase(word.find_last_not_of("UL") + 1);
  return word;
}

std::string joinSpecifiers(std::vector<std::string> words) {
  constexpr std::string_view kLeading[] = {"const", "volatile", "unsigned", "signed", "short", "long"};
  const auto rank = [&](const std::string& word) { return std::find(kLeading, std::end(kLeading), word); };
  std::stable_sort(words.begin(), words.end(), [&](const auto& a, const auto& b) { return rank(a) < rank(b); });
  if (std::any_of(words.begin(), words.end(), [](const auto& word) { return word == "short" || word == "long"; }))
    std::erase(words, "int");
  std::string text;
  for (const std::string& word : words) text += (text.empty() ? "" : " ") + word;
  return text;
}

// Up to a comma or a closing bracket.
std::string takeArgument(std::string_view& text) {
  std::vector<std::string> specifiers;
  std::string declarator;
  while (!text.empty() && std::string_view(",>)").find(text.front()) == std::string_view::npos) {
    if (isInName(text.front())) {
      std::string word = takeWord(text);
      if (declarator.empty())
        specifiers.push_back(word);
      else
        declarator += (isInName(declarator.back()) ? " " : "") + word;
    } else if (text.front() == '(' || text.front() == '<') {
      declarator += takeList(text);
    } else {
      if (text.front() != ' ') declarator += text.front();
      text.remove_prefix(1);
    }
  }
  return joinSpecifiers(specifiers) + declarator;
}

}  // namespace

std::string canonicalName(std::string_view name) { return takeArgument(name); }

}  // namespace ddr
