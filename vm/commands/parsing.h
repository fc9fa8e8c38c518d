// From the text of a command to the values of its parameters.
#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "port/problem.h"
#include "vm/commands/command.h"

namespace vm::commands {

// A word of a command, without its quotes.
struct Word {
  static Word option(std::string_view name, std::string_view value) {
    return {std::string(name).append("=").append(value), name.size()};
  }
  // For a parameter of Type::File, with a path in which no % is to be expanded.
  static Word file(std::string_view name, std::string_view path);

  std::string text;
  size_t equalsSign = std::string::npos;  // the first one outside quotes
  bool startsWithQuote = false;           // then it names no option
};

// Removes the first word from the line, and the blanks around it and at the line's end.
std::string_view takeName(std::string_view& line);
// Blanks separate words, except between a pair of single or double quotes.
OrProblem<std::vector<Word>> splitWords(std::string_view text);
OrProblem<Arguments::Values> matchParameters(const Command& command, const std::vector<Word>& words);

}  // namespace vm::commands
