// Access control, nests and loader constraints (JVMS 5.4.4, 5.3.4).
#pragma once

#include <optional>
#include <string>

#include "vm/classes/class.h"
#include "vm/runtime/result.h"

namespace vm {

// The message of the IllegalAccessError, or nothing if access is allowed.
std::optional<std::string> classAccessProblem(const Class& user, Class& target);

// `named` is the class in the reference. Private access to another class needs both nest hosts to be known already.
bool canAccessMember(const Class& user, const Class& named, const Class& holder, AccessFlags access);

// The class itself if its claim to a nest does not hold. Only a VirtualMachineError fails.
Result<Class*> nestHostOf(Thread& thread, Class& type);

// The JDK's generated reflection accessors, which may use anything and are not verified.
bool isMagicAccessor(const Class& type);

// Requires that both loaders mean the same class by each name in a descriptor. Returns a name for which they do not.
const Symbol* constrainLoaders(std::string_view descriptor, Loader& first, Loader& second);
// Whether `loader` may come to know `type` by its name; if so, those constrained with it now must too.
bool satisfyConstraints(Loader& loader, Class& type);
void forgetUnloadedConstraints();

}  // namespace vm
