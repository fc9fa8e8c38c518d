// Direct pointers to the classes that the VM loads before any Java code runs.
#pragma once

#include "vm/model/class.h"

namespace vm {

struct CoreClasses {
  Class* object;
  Class* classClass;
  Class* string;
  Class* cloneable;
  Class* serializable;
  Class* throwable;
  Class* objectArray;
  Class* byteArray;
  Class* primitives['Z' - 'A' + 1];  // by the letter of their Type
  Method* objectConstructor;         // its bytecode is empty, but it runs as a native method that registers finalizers

  Class*& primitive(Type type) { return primitives[static_cast<char>(type) - 'A']; }
};
extern CoreClasses coreClasses;

inline Class& primitiveClass(Type type) { return *coreClasses.primitive(type); }
inline Class& primitiveArrayClass(Type element) { return *primitiveClass(element).arrayType; }

}  // namespace vm
