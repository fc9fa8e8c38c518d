// Every option, in one table that both parses and documents them.
#pragma once

#include <span>

#include "vm/launcher/options.h"

namespace vm::launcher {

enum class OptionForm : uint8_t {
  Flag,      // -jar
  Joined,    // -Xmx64m
  Optional,  // -ea, or -ea:name
  Separate,  // -cp path; a name that starts with two dashes also takes =path
};

struct Option {
  std::string_view names;  // apart by spaces; the last is the canonical one
  OptionForm form;
  std::string_view valueName;
  std::string_view help;  // empty for one that is not listed
  Problem (*apply)(Options& options, std::string_view value);
};

std::span<const Option> standardOptions();  // -help
std::span<const Option> extraOptions();     // -X

// Takes what follows -XX:.
Problem applyHotSpotFlag(Options& options, std::string_view text);
Problem setSize(size_t& size, std::string_view text);
Problem setStackSize(Options& options, std::string_view text);

}  // namespace vm::launcher
