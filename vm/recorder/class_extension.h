// Rewrites the class files of events, so that the JDK can instrument them later.
//
// A retransformation may only change the bodies of methods. So as it is loaded, each class of events gets the members
// that the JDK's instrumentation expects: three fields, and empty overrides of the five methods of Event.
#pragma once

#include <cstdint>
#include <vector>

#include "port/problem.h"
#include "vm/parser/class_parser.h"

namespace vm::recorder {

OrProblem<std::vector<uint8_t>> withEventMembers(const ParsedClass& parsed);
// For jdk.jfr.Event, whose methods are final only to keep programs from overriding them.
std::vector<uint8_t> withoutFinalMethods(const Class& parsed);

// The added static field in which the JDK keeps the settings of the class. Null if the class has not been extended.
const Field* configurationFieldOf(const Class& type);
// Whether the JDK has filled in the added methods.
bool isInstrumented(const Class& version);

}  // namespace vm::recorder
