// A loaded class, interface, array type or primitive type.
#pragma once

#include <cstdint>
#include <optional>
#include <span>
#include <string>
#include <string_view>

#include "gc/object.h"
#include "port/sync.h"
#include "vm/classfile/member_index.h"
#include "vm/model/members.h"
#include "vm/model/object.h"
#include "vm/support/atomics.h"

namespace vm {

struct GivenClasses;
struct Loader;
struct Package;

enum class ClassState : uint8_t { Loaded, Linked, Initializing, Failed, Initialized };

// One slot of a class's open-addressed table of all the interfaces that it implements. Probing starts at
// `interface.interfaceHash & interfaceMask`, goes up, wraps, and ends at an empty slot; there is always one.
struct InterfaceEntry {
  Low<Class> interface;
  Low<Low<Method>> methods;  // by Method::tableIndex, none of them null; absent in abstract classes and interfaces
};

// The vtable follows this struct.
// Guards the links between classes and their subclasses, and is taken to mark a class as linked.
port::Mutex& hierarchyLock();

struct Class : gc::Shape {
  static constexpr uint32_t kDisplaySize = 8;
  static constexpr uint32_t kNotInDisplay = ~0U;

  // display[n] is the supertype with displayIndex n, or null. Interfaces, arrays of them, and types deeper than the
  // display have no index.
  Low<Class> display[kDisplaySize];
  uint32_t displayIndex;
  Low<InterfaceEntry> interfaceTable;
  uint32_t interfaceMask;
  uint32_t interfaceHash;
  Low<Root> mirrorRoot;
  Low<Class> component;  // arrays
  Low<Class> arrayType;  // once it has been made

  ClassState state;
  Type primitiveType;  // Reference for all but int.class and its kin
  AccessFlags access;
  uint16_t majorVersion;
  uint16_t minorVersion;
  uint16_t thisIndex;
  bool isHidden;
  bool isRecord;
  bool hasFinalizer;
  bool isCloneable;
  bool declaresInstanceBodies;  // of an interface, which is then initialised with its classes (JVMS 5.5)
  bool skipsVerification;

  SymbolRef name;  // java/lang/String, [I, int; a hidden class's ends in +0x and its address
  Low<Loader> loader;
  Low<Package> package;   // an array's is its element's; a primitive's is java/lang
  Low<Class> superclass;  // java.lang.Object for interfaces and arrays
  Low<Class> nestHost;    // once it has been asked for
  Low<Class> nextInLoader;
  // These two leave out interfaces and arrays.
  Low<Class> firstSubclass VM_GUARDED_BY(hierarchyLock());
  Low<Class> nextSibling VM_GUARDED_BY(hierarchyLock());
  Low<Root> initializationError;  // the cause to give later users; null if there was no room for it
  mutable Low<GivenClasses> givenClasses;
  Thread* initializer;

  uint32_t depth;  // superclasses above it
  uint32_t vtableLength;
  uint32_t interfaceMethodCount;
  uint32_t fieldsEnd;  // instanceSize before alignment
  uint32_t staticReferenceCount;
  uint32_t staticBytes;

  std::span<Class*> directInterfaces;
  std::span<Field> fields;  // in the order of the class file, then the injected ones
  std::span<Method> methods;
  MemberIndex fieldIndex;
  MemberIndex methodIndex;
  ConstantPool pool;
  Attributes attributes;

  [[nodiscard]] std::span<Low<Method>> vtable() const {
    return {reinterpret_cast<Low<Method>*>(const_cast<Class*>(this + 1)), vtableLength};
  }
  [[nodiscard]] std::span<InterfaceEntry> interfaceSlots() const { return {interfaceTable.get(), interfaceMask + 1}; }
  [[nodiscard]] Ref<Object> mirror() const { return mirrorRoot->load(); }

  [[nodiscard]] bool isInterface() const { return access.isInterface(); }
  [[nodiscard]] bool isArray() const { return component != nullptr; }
  [[nodiscard]] bool isPrimitive() const { return primitiveType != Type::Reference; }
  [[nodiscard]] bool isInitialized() const { return acquire(state) == ClassState::Initialized; }
  [[nodiscard]] Type elementType() const { return component->primitiveType; }
  [[nodiscard]] Class& innermostElement();  // itself, if it is no array

  [[nodiscard]] const InterfaceEntry* findInterface(const Class& interface) const {
    for (uint32_t index = interface.interfaceHash;; ++index) {
      const InterfaceEntry& slot = interfaceTable.get()[index & interfaceMask];
      if (slot.interface == &interface) return &slot;
      if (slot.interface == nullptr) return nullptr;
    }
  }

  [[nodiscard]] bool isSubtypeOf(const Class& other) const {
    if (other.displayIndex != kNotInDisplay) return display[other.displayIndex] == &other;
    return this == &other || isSubtypeOutsideDisplay(other);
  }

  [[nodiscard]] Field* declaredField(const SymbolRef& fieldName, const SymbolRef& descriptor) const;
  [[nodiscard]] Method* declaredMethod(const SymbolRef& methodName, const SymbolRef& descriptor) const;
  // Only one that this version of class file has, and whose layout has therefore been checked.
  [[nodiscard]] std::optional<Bytes> attribute(std::string_view attributeName) const;
  [[nodiscard]] const SymbolRef& sourceFile() const;  // or null
  [[nodiscard]] std::string externalName() const;     // as Class.getName gives it
  [[nodiscard]] std::string descriptor() const;

 private:
  [[nodiscard]] bool isSubtypeOutsideDisplay(const Class& other) const;
};

inline const ConstantPool& Method::pool() const { return holder->pool; }

// The method that a virtual or interface call of `method` runs; null if `receiver` lacks the interface.
inline Method* selectMethod(const Class& receiver, Method& method) {
  if (method.tableIndex == Method::kNoTableIndex) return &method;
  if (!method.holder->isInterface()) return receiver.vtable()[method.tableIndex];
  const InterfaceEntry* entry = receiver.findInterface(*method.holder);
  return entry == nullptr ? nullptr : entry->methods.get()[method.tableIndex].get();
}

}  // namespace vm
