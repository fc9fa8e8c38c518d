#include "ddr/compare.h"

#include <fmt/core.h>

#include <map>

#include "ddr/names.h"

namespace ddr {
namespace {

// Pairs the items that have the same name. Where one list lacks the name, its half of the pair is null.
template <typename T>
std::map<std::string, std::pair<const T*, const T*>> pairUp(const std::vector<T>& actual,
                                                            const std::vector<T>& expected) {
  std::map<std::string, std::pair<const T*, const T*>> pairs;
  for (const T& item : actual) pairs[item.name].first = &item;
  for (const T& item : expected) pairs[item.name].second = &item;
  return pairs;
}

template <typename T>
std::string absence(const std::string& subject, std::pair<const T*, const T*> pair) {
  return pair.first != nullptr && pair.second != nullptr
             ? ""
             : fmt::format("  {} is {}\n", subject, pair.first == nullptr ? "missing" : "unexpected");
}

template <typename T>
std::string difference(const std::string& subject, const T& actual, const T& expected) {
  return actual == expected ? "" : fmt::format("  {} is {}; expected {}\n", subject, actual, expected);
}

std::string differencesOf(const Structure& actual, const Structure& expected) {
  auto orNone = [](const std::string& name) { return name.empty() ? "none" : name; };
  std::string text = difference("size", actual.size, expected.size) +
                     difference("superclass", orNone(actual.superclass), orNone(expected.superclass));
  for (const auto& [name, pair] : pairUp(actual.constants, expected.constants)) {
    std::string absent = absence("constant " + name, pair);
    text += absent.empty() ? difference("constant " + name, pair.first->value, pair.second->value) : absent;
  }
  for (const auto& [name, pair] : pairUp(actual.fields, expected.fields)) {
    std::string absent = absence("field " + name, pair);
    text += absent.empty() ? difference("offset of " + name, pair.first->offset, pair.second->offset) +
                                 difference("type of " + name, pair.first->type, pair.second->type)
                           : absent;
  }
  return text;
}

}  // namespace

std::string describeDifferences(const Blob& actual, const Blob& expected) {
  std::string text;
  for (const auto& [name, pair] : pairUp(actual.structures, expected.structures)) {
    std::string lines = absence("type", pair);
    if (lines.empty()) lines = differencesOf(*pair.first, *pair.second);
    if (!lines.empty()) text += fmt::format("Type: {}\n{}", name, lines);
  }
  return text;
}

std::string formatSuperset(const Blob& blob) {
  std::string text;
  for (const Structure& structure : blob.structures) {
    text += fmt::format("S|{0}|{0}Pointer|{1}\n", replaced(structure.name, "__", "$", 1),
                        replaced(structure.superclass, "__", "$", 1));
    for (const Constant& constant : structure.constants) text += fmt::format("C|{}\n", constant.name);
    for (const Field& field : structure.fields) {
      std::string type = replaced(field.type, "::", "$");
      for (std::string_view keyword : {"struct ", "class ", "enum "}) type = replaced(type, keyword, "");
      text += fmt::format("F|{0}|{1}|{2}|{2}\n", replaced(field.name, ".", "$"), field.name, type);
    }
  }
  return text;
}

}  // namespace ddr
