// java.lang.Class objects, the fields that the VM adds to JDK classes, and boxes.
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

// A mirror holds its class's static fields too, in its tail (gc::Tail).
Result<> createMirror(Thread& thread, Class& type, Handle<Object> protectionDomain, Handle<Object> classData);

// A Reference gives the object itself, and Void null.
Result<Ref<Object>> box(Thread& thread, Type type, Slot value);
Type boxedTypeOf(Ref<Object> object);  // Reference if it is no box
Slot unbox(Ref<Object> boxed);

}  // namespace vm
