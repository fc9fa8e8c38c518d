// Converts between the objects of java.lang.reflect and the VM's own Methods and Fields.
#pragma once

#include "vm/model/class.h"
#include "vm/model/thread.h"

namespace vm {

Method& methodOfReflected(Ref<Object> methodOrConstructor);
Field& fieldOfReflected(Ref<Object> field);

// The version stays loaded until the HandleScope ends, even if the class is redefined meanwhile.
Class& holdNewestVersion(Thread& thread, const Class& type);

Result<Ref<Object>> reflectMethod(Thread& thread, Method& identity);  // a Constructor for <init>
Result<Ref<Object>> reflectField(Thread& thread, Field& field);

// Whether the method is part of the machinery of reflection or method handles. Reflection.getCallerClass and similar
// methods skip its frames, so that a reflective call has the same caller as a direct call.
bool isReflectionFrame(const Method& method);

// A member's Signature attribute as a String, or null.
Result<Ref<Object>> genericSignature(Thread& thread, const ConstantPool& pool, Attributes attributes);

// Applies the identity or a widening primitive conversion (JLS 5.1.2). Returns nothing if neither converts `from` to
// `to`.
std::optional<Slot> widen(Slot value, Type from, Type to);

// These implement Array.getInt, Array.setInt and the accessors for the other primitive types, with all their checks.
Result<Slot> getWidenedElement(Thread& thread, Handle<Object> array, int32_t index, Type wanted);
Result<> setWidenedElement(Thread& thread, Handle<Object> array, int32_t index, Type given, Slot value);

}  // namespace vm
