// The event ClassFileLoadHook, through which agents change a class file before the VM parses it.
//
// The environments form a chain, and each sees what the one before has made. Those that cannot retransform come first.
// A retransformation runs only the rest of the chain again, so it starts from the file as it was between the two parts.
#pragma once

#include "vm/model/class.h"
#include "vm/runtime/tool_events.h"

namespace vm::jvmti {

enum class Change : uint8_t { Redefinition, Retransformation };

// Runs the chain for a class that is loaded already. The bytes must not be in the Java heap.
tool_events::Transformation transformAgain(Thread& thread, Class& type, Bytes bytes, Change change);
// Call this once the class has the code that the chain has made. It keeps the input of the next retransformation, and
// lets the class's module read the classes of agents. It may run Java code.
void noteTransformed(Thread& thread, Class& type, tool_events::Transformation& transformation);
// What a retransformation starts from, if that is not the class's own newest file.
std::optional<std::vector<uint8_t>> retransformationInputOf(const Class& type);

}  // namespace vm::jvmti
