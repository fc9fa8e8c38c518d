// Mirrors, injected fields and boxes. A mirror is the java.lang.Class object of a class. An injected field is a field
// that the VM adds to a JDK class, for example to point from a Java object to its metadata.
#pragma once

#include <span>
#include <string_view>

#include "vm/known/known.h"
#include "vm/model/loader.h"

namespace vm {

struct InjectedField {
  const char* className;
  const char* name;
  const char* descriptor;
};
std::span<const InjectedField> injectedFields();

namespace mirror {
inline constinit KnownField<Class*> type{"java/lang/Class", "vmType"};
inline constinit KnownField<> protectionDomain{"java/lang/Class", "vmProtectionDomain"};
inline constinit KnownField<> signers{"java/lang/Class", "vmSigners"};
inline constinit KnownField<> module{"java/lang/Class", "module"};
}  // namespace mirror

inline Class& classOf(Ref<Object> classMirror) { return *mirror::type.get(classMirror); }

// The Loader of a java.lang.ClassLoader, made on first use. Null gives the boot loader.
Loader& loaderOf(Ref<Object> classLoader);

// Creates the mirror, which also holds the class's static fields after its own instance fields (gc::Tail).
Result<> createMirror(Thread& thread, Class& type, Handle<Object> protectionDomain, Handle<Object> classData);

// Boxes a primitive value. For Type::Reference it returns the object itself, and for Type::Void it returns null.
Result<Ref<Object>> box(Thread& thread, Type type, Slot value);
Type boxedTypeOf(Ref<Object> object);  // Reference if it is no box
Slot unbox(Ref<Object> boxed);

}  // namespace vm
