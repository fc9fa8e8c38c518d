// Gives the JDK the bytes of annotations, which it parses itself.
//
// The bytes hold indexes of a constant pool, and the JDK may look those up much later, after the class has been
// redefined. So all the annotations of a class, in all its versions, refer to one pool that only grows: the first class
// file's pool, followed by the constants of later annotations.
#pragma once

#include "vm/model/class.h"
#include "vm/model/thread.h"

namespace vm {

enum class AnnotationKind : uint8_t { Declaration, Parameters, Types, Default };

// `attributes` are in `version`. Returns a byte array, or null if they have no such annotations.
Result<Ref<Array>> annotationBytes(Thread& thread, Class& version, Attributes attributes, AnnotationKind kind);

ConstantPool annotationPoolOf(const Class& type);

}  // namespace vm
