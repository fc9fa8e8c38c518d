// The format checks of JVMS 4.8, beyond those that parsing itself needs.
#pragma once

#include <fmt/core.h>

#include <optional>
#include <string>

#include "vm/classfile/class_parser.h"

namespace vm {

using Problem = std::optional<std::string>;

template <typename... Args>
Problem problem(fmt::format_string<Args...> format, Args&&... args) {
  return fmt::vformat(format, fmt::make_format_args(args...));
}

bool areLegalClassFlags(AccessFlags access, int version);
Problem checkConstantPool(const ConstantPool& pool, int version);
// Flags, names and duplicates; then the attributes.
Problem checkDeclarations(const ParsedClass& parsed);
Problem checkAttributes(const Class& type);

}  // namespace vm
