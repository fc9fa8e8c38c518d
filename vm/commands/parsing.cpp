#include "vm/commands/parsing.h"

#include <fmt/format.h>

#include <algorithm>
#include <cctype>
#include <optional>

#include "options/option.h"
#include "port/file_name.h"
#include "vm/support/text.h"

namespace vm::commands {
namespace {

constexpr std::string_view kBlanks = " \t\r\n";

void trim(std::string_view& text) {
  text.remove_prefix(std::min(text.find_first_not_of(kBlanks), text.size()));
  text = text.substr(0, text.find_last_not_of(kBlanks) + 1);
}

const std::string* valueOf(const Arguments::Values& values, const Parameter& parameter) {
  const auto found = std::ranges::find(values, &parameter, &Arguments::Values::value_type::first);
  return found == values.end() ? nullptr : &found->second;
}

// Checks a value against its parameter's type, and returns it in the form that Arguments keeps.
OrProblem<std::string> checkedValue(const Parameter& parameter, const std::string& text) {
  const std::string subject = fmt::format("The argument '{}'", parameter.name);
  auto inDecimal = [](const OrProblem<uint64_t>& number) -> OrProblem<std::string> {
    if (number.failed()) return number.problem();
    return std::to_string(*number);
  };
  switch (parameter.type) {
    case Type::Boolean:
      if (text.empty()) return std::string("true");
      if (inLowerCase(text) == "true" || inLowerCase(text) == "false") return inLowerCase(text);
      return Problem(fmt::format("{} must be true or false, but is '{}'.", subject, text));
    case Type::Integer:
      return inDecimal(options::parseNumber(text, {}, subject));
    case Type::Size:
      return inDecimal(options::parseSize(text, {}, subject));
    case Type::File:
      if (text.empty()) return Problem(subject + " needs the name of a file.");
      return port::expandFileName(text, "1");
    case Type::Text:
      break;
  }
  return text;
}

// A mistyped option must not become a positional argument, such as the name of a file. A negative number may.
bool looksLikeOption(const Word& word) {
  return !word.startsWithQuote && word.text.size() > 1 && word.text[0] == '-' &&
         std::isdigit(static_cast<uint8_t>(word.text[1])) == 0;
}

// The parameter that a word is for, and the word's value. A positional parameter may be given by name too.
std::optional<Arguments::Values::value_type> match(const Command& command, const Word& word,
                                                   const Arguments::Values& earlier) {
  const bool hasValue = word.equalsSign != std::string::npos;
  for (const Parameter* parameter : command.details.parameters) {
    if (word.startsWithQuote || word.text.substr(0, word.equalsSign) != parameter->name) continue;
    if (hasValue) return {{parameter, word.text.substr(word.equalsSign + 1)}};
    if (!parameter->details.isPositional) return {{parameter, ""}};
  }
  if (looksLikeOption(word)) return std::nullopt;
  for (const Parameter* parameter : command.details.parameters) {
    if (parameter->details.isPositional && valueOf(earlier, *parameter) == nullptr) return {{parameter, word.text}};
  }
  return std::nullopt;
}

}  // namespace

Word Word::file(std::string_view name, std::string_view path) {
  std::string pattern;
  for (const char letter : path) pattern.append(letter == '%' ? 2 : 1, letter);
  return option(name, pattern);
}

std::string_view takeName(std::string_view& line) {
  trim(line);
  const std::string_view name = line.substr(0, line.find_first_of(kBlanks));
  line.remove_prefix(name.size());
  trim(line);
  return name;
}

OrProblem<std::vector<Word>> splitWords(std::string_view text) {
  std::vector<Word> words;
  bool isInWord = false;
  char openQuote = 0;
  for (const char letter : text) {
    const bool isQuote = letter == '"' || letter == '\'';
    if (openQuote == 0 && kBlanks.find(letter) != std::string_view::npos) {
      isInWord = false;
      continue;
    }
    if (!std::exchange(isInWord, true)) words.push_back({.startsWithQuote = isQuote});
    Word& word = words.back();
    if (openQuote == 0 ? isQuote : letter == openQuote) {
      openQuote = openQuote == 0 ? letter : 0;
      continue;
    }
    if (letter == '=' && openQuote == 0) word.equalsSign = std::min(word.equalsSign, word.text.size());
    word.text += letter;
  }
  if (openQuote != 0) return Problem(fmt::format("The quote {} in the diagnostic command is not closed.", openQuote));
  return words;
}

OrProblem<Arguments::Values> matchParameters(const Command& command, const std::vector<Word>& words) {
  Arguments::Values values;
  for (const Word& word : words) {
    const auto matched = match(command, word, values);
    if (!matched) {
      return Problem(fmt::format("Unknown argument '{}' in diagnostic command. See: help {}", word.text, command.name));
    }
    const Parameter& parameter = *matched->first;
    if (valueOf(values, parameter) != nullptr)
      return Problem(fmt::format("The argument '{}' is given twice.", parameter.name));
    OrProblem<std::string> value = checkedValue(parameter, matched->second);
    if (value.failed()) return value.problem();
    values.emplace_back(&parameter, std::move(*value));
  }
  for (const Parameter* parameter : command.details.parameters) {
    if (parameter->details.isMandatory && valueOf(values, *parameter) == nullptr)
      return Problem(fmt::format("The argument '{}' is mandatory.", parameter->name));
  }
  return values;
}

bool Arguments::has(const Parameter& parameter) const { return valueOf(values_, parameter) != nullptr; }

std::string Arguments::text(const Parameter& parameter) const {
  if (const std::string* value = valueOf(values_, parameter)) return *value;
  return *parameter.details.byDefault == '\0' ? "" : *checkedValue(parameter, parameter.details.byDefault);
}

bool Arguments::isOn(const Parameter& parameter) const { return text(parameter) == "true"; }

uint64_t Arguments::number(const Parameter& parameter) const {
  return options::parseNumber(text(parameter), {}).value_or(0);
}

}  // namespace vm::commands
