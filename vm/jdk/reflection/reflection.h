// Between java.lang.reflect's objects and the VM's members.
#pragma once

#include "vm/model/class.h"
#include "vm/model/thread.h"

namespace vm {

Method& methodOfReflected(Ref<Object> methodOrConstructor);
Field& fieldOfReflected(Ref<Object> field);

Result<Ref<Object>> reflectMethod(Thread& thread, Method& method);  // a Constructor for <init>
Result<Ref<Object>> reflectField(Thread& thread, Field& field);

// Frames of reflection and method handles, which Reflection.getCallerClass and its kin look through.
bool isReflectionFrame(const Method& method);

// A member's Signature attribute as a String, or null.
Result<Ref<Object>> genericSignature(Thread& thread, const ConstantPool& pool, Attributes attributes);

// A widening primitive conversion (JLS 5.1.2), or the identity; nothing if there is none between the types.
std::optional<Slot> widen(Slot value, Type from, Type to);

// Array.getInt, Array.setInt and their kin, with all their checks.
Result<Slot> getWidenedElement(Thread& thread, Handle<Object> array, int32_t index, Type wanted);
Result<> setWidenedElement(Thread& thread, Handle<Object> array, int32_t index, Type given, Slot value);

}  // namespace vm
