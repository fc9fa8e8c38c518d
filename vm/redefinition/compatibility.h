// Decides whether a class file may replace that of a loaded class.
#pragma once

#include "vm/parser/class_parser.h"
#include "vm/redefinition/refusal.h"

namespace vm {

MaybeRefusal compareWithNewest(const Class& type, const ParsedClass& parsed);
// The part of that comparison whose result depends on which version is the newest.
MaybeRefusal compareMethods(const Class& type, const Class& next);

// The identity that would get `body`, or null if the method is a new one.
Method* identityFor(const Class& type, const Method& body);

}  // namespace vm
