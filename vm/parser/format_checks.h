// The format checks of JVMS 4.8, beyond those that parsing itself needs.
#pragma once

#include "port/problem.h"
#include "vm/parser/class_parser.h"

namespace vm {

bool areLegalClassFlags(AccessFlags access, int version);
Problem checkConstantPool(const ConstantPool& pool, int version);
// Checks the flags and names of the class and its members, looks for duplicates, and then calls checkAttributes.
Problem checkDeclarations(const ParsedClass& parsed);
Problem checkAttributes(const Class& type);
}  // namespace vm
