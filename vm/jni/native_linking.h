// Finds the C function of a native method, by the rules of JNI and those that JVMTI adds to them.
#pragma once

#include "port/library.h"
#include "vm/model/class.h"
#include "vm/model/thread.h"
#include "vm/support/text.h"

namespace vm {

// Searches the libraries for the method's function, and binds it. Throws UnsatisfiedLinkError if there is none.
Result<void*> linkNative(Thread& thread, Method& method);
// If the method is one that the VM implements and an agent has renamed, this gives it that implementation and returns
// true.
bool bindRenamedBuiltIn(Method& method);
// Listeners may substitute another function. Returns the function that was bound.
void* bindJniFunction(Thread& thread, Method& method, void* function);

// An agent's library serves the native methods of every class, after the libraries of that class's loader.
void addAgentLibrary(port::LibraryHandle library);

// To instrument the native method `read`, an agent renames it to, say, `$wrapped$read`, and adds a Java method `read`
// that calls it. The C function keeps its name, so the VM must know the prefixes, in the order that they were applied.
void setNativePrefixes(const Words& prefixes);
// The native method that an agent has put behind this Java method, or null.
Method* nativeWrappedBy(const Method& wrapper);

}  // namespace vm
