// Mirrors and boxes. A mirror is the java.lang.Class object of a class.
#pragma once

#include "vm/known/known.h"
#include "vm/model/loader.h"

namespace vm {

inline Class& classOf(Ref<Object> classMirror) { return *known::Class::vmType.get(classMirror); }

// The field of a mirror that holds its ProtectionDomain. The VM injects one if the JDK has none.
inline KnownField<> protectionDomainField() {
  return known::Class::protectionDomain.exists() ? known::Class::protectionDomain : known::Class::vmProtectionDomain;
}
inline Ref<Object> protectionDomainOf(Ref<Object> classMirror) { return protectionDomainField().get(classMirror); }

// The Loader of a java.lang.ClassLoader, made on first use. Null gives the boot loader.
Loader& loaderOf(Ref<Object> classLoader);

// Creates the mirror, which also holds the class's static fields after its own instance fields (gc::Tail).
Result<> createMirror(Thread& thread, Class& type, Handle<Object> protectionDomain, Handle<Object> classData);

// Boxes a primitive value. For Type::Reference it returns the object itself, and for Type::Void it returns null.
Result<Ref<Object>> box(Thread& thread, Type type, Slot value);
Type boxedTypeOf(Ref<Object> object);  // Reference if it is no box
Slot unbox(Ref<Object> boxed);

}  // namespace vm
