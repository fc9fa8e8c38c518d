// The format checks of JVMS 4.8, beyond those that parsing itself needs.
#pragma once

#include "vm/parser/class_parser.h"
#include "vm/support/problem.h"

namespace vm {

bool areLegalClassFlags(AccessFlags access, int version);
Problem checkConstantPool(const ConstantPool& pool, int version);
// Flags, names and duplicates; then the attributes.
Problem checkDeclarations(const ParsedClass& parsed);
Problem checkAttributes(const Class& type);
// In a class file older than an attribute, its name means nothing and its contents are not checked.
bool isCheckedAttribute(std::string_view name, int version);

}  // namespace vm
