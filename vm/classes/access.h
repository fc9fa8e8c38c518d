// Access control and nests (JVMS 5.4.4). Here and in resolution, `user` is the class whose code makes the access.
#pragma once

#include "port/problem.h"
#include "vm/model/class.h"
#include "vm/model/result.h"

namespace vm {

// Returns the message for an IllegalAccessError if `user` may not access `target`.
Problem classAccessProblem(const Class& user, Class& target);

// `named` is the class in the symbolic reference, and `holder` is the class that declares the member. For a private
// member of another class, nestHostOf must already have been called for both `user` and `holder`.
bool canAccessMember(const Class& user, const Class& named, const Class& holder, AccessFlags access);

// A class whose NestHost attribute is missing or invalid is its own host. This can throw only a VirtualMachineError.
Result<Class*> nestHostOf(Thread& thread, Class& type);
// Says why either class's NestHost attribute was rejected, as text to append to an IllegalAccessError's message. The
// text is empty if neither was rejected.
Result<std::string> explainRejectedNestClaims(Thread& thread, Class& first, Class& second);

// Whether this is one of the accessor classes that the JDK generates for reflection. Such classes are exempt from
// access control and from verification.
bool isMagicAccessor(const Class& type);

}  // namespace vm
