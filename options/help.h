// Describing the registry to people: the text of -help and -X, and the tables of the manual.
#pragma once

#include <initializer_list>
#include <string>
#include <string_view>
#include <vector>

#include "options/option.h"

namespace options {

// In the order of the source files, topic by topic. Sub-options are left out.
std::vector<const Declaration*> optionsOf(std::initializer_list<Topic> topics);
std::vector<const Declaration*> subOptionsOf(std::string_view parent);

// As a user would type it: "-cp, --class-path PATH".
std::string usageOf(const Spelling& spelling);

// A line or more for each option of the topics, followed by its sub-options.
std::string helpText(std::initializer_list<Topic> topics);

struct NamedTable {
  std::string_view name;
  std::string markdown;
};

// Returns a Markdown page with its tables of options regenerated. Such a table follows a line `<!-- options: WHAT...
// -->`, where each WHAT is a topic in lower case, the parent of some sub-options, or the name of one of `others`.
OrProblem<std::string> refreshManual(std::string_view page, std::span<const NamedTable> others = {});

// Finds declarations that contradict each other: a name that is declared twice, or a sub-option with no parent.
Problem checkDeclarations(std::span<const Declaration> options);

}  // namespace options
