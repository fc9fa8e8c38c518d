// Access control and nests (JVMS 5.4.4).
#pragma once

#include "port/problem.h"
#include "vm/model/class.h"
#include "vm/model/result.h"

namespace vm {

// For an IllegalAccessError.
Problem classAccessProblem(const Class& user, Class& target);

// `named` is the class in the reference. Private access to another class needs both nest hosts to be known already.
bool canAccessMember(const Class& user, const Class& named, const Class& holder, AccessFlags access);

// The class itself if its claim to a nest does not hold. Only a VirtualMachineError fails.
Result<Class*> nestHostOf(Thread& thread, Class& type);
// To be appended to an IllegalAccessError's message. Empty if neither class has a claim that does not hold.
Result<std::string> explainRejectedNestClaims(Thread& thread, Class& first, Class& second);

// The JDK's generated reflection accessors, which may use anything and are not verified.
bool isMagicAccessor(const Class& type);

}  // namespace vm
