// Checks the references and ids that an agent passes in. A jmethodID is a Method* and a jfieldID is a Field*, as in
// JNI. Agents keep ids for longer than classes live, so an id is checked against the classes that are loaded now.
//
// The calling thread must be Running, and none of these functions reaches a safepoint.
#pragma once

#include "vm/jvmti/specification.h"
#include "vm/model/class.h"
#include "vm/model/thread.h"

namespace vm::jvmti {

// Each of these gives null if its argument is null, stale or of the wrong kind.
Handle<Object> objectOf(jobject reference);
Handle<Object> threadObjectOf(jthread reference);
Class* classOf(jclass reference);
// The result is a body: the current one, unless the id is that of an obsolete body.
Method* methodOf(jmethodID id);
Field* fieldOf(jfieldID id);

inline jmethodID idOf(const Method& method) { return reinterpret_cast<jmethodID>(&method.identity()); }
// For the method of a frame or of compiled code. A body that a redefinition has replaced has an id of its own.
jmethodID idOfBody(const Method& body);
inline jfieldID idOf(const Field& field) { return reinterpret_cast<jfieldID>(const_cast<Field*>(&field)); }

// A function that takes a class and a field needs the class to declare or inherit that field.
inline jvmtiError checkFieldOf(const Class& type, const Field& field) {
  return type.isSubtypeOf(*field.holder) ? JVMTI_ERROR_NONE : JVMTI_ERROR_INVALID_FIELDID;
}

// Agents see the positions of the class file, which differ from the VM's where it has inlined subroutines. The
// location in a native method is -1.
jlocation locationOf(const Method& method, int bci);

}  // namespace vm::jvmti
