// Decides whether a class file may replace that of a loaded class.
#pragma once

#include "vm/parser/class_parser.h"
#include "vm/redefinition/refusal.h"

namespace vm {

MaybeRefusal compareWithNewest(const Class& type, const ParsedClass& parsed);

}  // namespace vm
