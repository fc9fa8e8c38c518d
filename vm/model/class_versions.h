// What a class keeps once it has been redefined.
//
// Each new class file is parsed into a Class of its own, a *version*, which has only a constant pool, attributes,
// fields and methods. It has no instances and is in no table. Its methods are bodies for the identities of the real
// class (see Method), and its fields only carry attributes. Constant pools are never merged: a frame goes on with the
// pool of its body.
//
// A version has its own Loader, and its "mirror" is a plain object that stands for it. Whatever names a body keeps that
// object alive, as it would keep the mirror of an unloadable class: a frame, a backtrace, compiled code. So a version
// is freed by ordinary class unloading.
#pragma once

#include <vector>

#include "vm/model/class.h"

namespace vm {

// Except for the annotation pool, the fields change only while the world is stopped.
struct ClassVersions {
  Low<Class> newest;
  std::span<Low<Root>> inUse;           // hold the mirrors of the newest version and of those that have a current body
  std::span<Low<Method>> addedMethods;  // the identities that the first class file lacks
  // See jdk/reflection/annotations.h.
  std::span<ConstantPool::Entry> annotationPool;
  uint32_t annotationPoolSize;
};

// The identities of the methods that the class's newest class file declares, in its order.
std::vector<Method*> declaredMethodsOf(const Class& type);
// Numbers every identity of a class, for good.
size_t slotOfMethod(const Method& identity);
Method& methodInSlot(const Class& type, size_t slot);

// The Field whose attributes describe `field` in the newest class file.
inline const Field& declarationOf(const Field& field) {
  const Class& newest = field.holder->newestVersion();
  return field.isInjected ? field : newest.fields[&field - field.holder->fields.data()];
}

// An event: a version is about to be freed. The world is stopped.
struct VersionUnloaded {
  const Class* version;
};

}  // namespace vm
