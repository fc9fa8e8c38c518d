// The VM's description of a loaded class, interface, array type or primitive type.
//
// Two tables make subtype tests fast. The display (Cohen's method) lists a class's superclasses by depth, so the test
// "is S a subclass of T" is the one comparison `S.display[T.displayIndex] == T`. The interface table is a hash table of
// all the interfaces that the class implements, and serves both instanceof and invokeinterface.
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

struct ClassVersions;
struct GivenClasses;
struct Loader;
struct Package;

enum class ClassState : uint8_t { Loaded, Linked, Initializing, Failed, Initialized };

// One slot of a class's open-addressed interface table. Linear probing starts at `interface.interfaceHash &
// interfaceMask`. The table is never full, so a failing search ends at an empty slot.
struct InterfaceEntry {
  Low<Class> interface;
  Low<Low<Method>> methods;  // by Method::tableIndex, none of them null; absent in abstract classes and interfaces
};

// Guards the links between classes and their subclasses. It is also held while a class is marked as linked.
port::Mutex& hierarchyLock();

// How the locks of a class's instances are taken; threads/lock_reservation.h explains it.
struct LockReservation {
  static constexpr uint32_t kNobody = 0;  // by compare-and-swap, for now
  static constexpr uint32_t kChanging = 0x10000;
  static constexpr uint32_t kShared = 0x10001;  // by compare-and-swap, for good

  uint32_t reserver;  // a thread's lock id, or one of the above
  uint32_t endedAtMillis;
  uint8_t quickEnds;
  uint8_t slowLocks;
};

// The vtable follows this struct in memory.
struct Class : gc::Shape {
  static constexpr uint32_t kDisplaySize = 8;
  static constexpr uint32_t kNotInDisplay = ~0U;

  // display[n] is the supertype whose displayIndex is n, or null. Interfaces, arrays of interfaces, and types that are
  // too deep for the display have the index kNotInDisplay.
  Low<Class> display[kDisplaySize];
  uint32_t displayIndex;
  Low<InterfaceEntry> interfaceTable;
  uint32_t interfaceMask;
  uint32_t interfaceHash;  // of an interface: a serial number, in order of loading
  Low<Root> mirrorRoot;    // holds the mirror, which is the java.lang.Class object
  Low<Class> component;    // the element type of an array type, or else null
  Low<Class> arrayType;    // the type of arrays of this class; null until first needed

  LockReservation locks;

  ClassState state;
  Type primitiveType;  // Reference, unless this is a primitive type such as int.class
  AccessFlags access;
  uint16_t majorVersion;
  uint16_t minorVersion;
  uint16_t thisIndex;  // this_class in the constant pool
  bool isHidden;
  bool isRecord;
  bool hasFinalizer;
  bool isCloneable;
  // Whether an interface has an instance method that is not abstract. If so, initialising a class that implements the
  // interface also initialises the interface (JVMS 5.5).
  bool declaresInstanceBodies;
  bool skipsVerification;

  SymbolRef name;  // java/lang/String, [I, int; a hidden class's ends in +0x and its address
  Low<Loader> loader;
  Low<Package> package;   // an array's is its element's; a primitive's is java/lang
  Low<Class> superclass;  // java.lang.Object for interfaces and arrays
  Low<Class> nestHost;    // null until nestHostOf has been called
  Low<Class> nextInLoader;
  // See model/class_versions.h.
  Low<ClassVersions> versions;  // null until the class is redefined
  Low<Class> versionOf;         // null unless this is only a later version of that class
  // The tree of subclasses. Interfaces and arrays are not in it.
  Low<Class> firstSubclass VM_GUARDED_BY(hierarchyLock());
  Low<Class> nextSibling VM_GUARDED_BY(hierarchyLock());
  Low<Class> previousSibling VM_GUARDED_BY(hierarchyLock());
  // If initialisation failed, the cause of each later NoClassDefFoundError. Null if there was no memory to record it.
  Low<Root> initializationError;
  mutable Low<GivenClasses> givenClasses;  // see classes/package_access.h
  Thread* initializer;                     // the thread that is initialising the class, or null

  uint32_t depth;  // the number of superclasses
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
  [[nodiscard]] Class& innermostElement();  // the class itself, if it is not an array
  // The class of which this is a version, and the newest version of a class. Both are usually the class itself.
  [[nodiscard]] Class& identity() { return versionOf != nullptr ? *versionOf : *this; }
  [[nodiscard]] Class& newestVersion() const;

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
  // Finds an attribute only if the class file's version defines it, because otherwise its layout has not been checked.
  [[nodiscard]] std::optional<Bytes> attribute(std::string_view attributeName) const;
  [[nodiscard]] const SymbolRef& sourceFile() const;  // or null
  [[nodiscard]] std::string externalName() const;     // as Class.getName gives it
  [[nodiscard]] std::string descriptor() const;
  [[nodiscard]] Bytes classFile() const;  // not of an array or a primitive type

 private:
  [[nodiscard]] bool isSubtypeOutsideDisplay(const Class& other) const;
};

inline const ConstantPool& Method::pool() const { return version().pool; }

Method& selectMethodByName(const Class& receiver, Method& added);

// Method selection (JVMS 5.4.6): returns the method that a virtual or interface call of `method` runs. Returns null if
// `receiver` does not implement the interface.
inline Method* selectMethod(const Class& receiver, Method& method) {
  if (method.tableIndex < 0)
    return method.tableIndex == Method::kNoTableIndex ? &method : &selectMethodByName(receiver, method);
  if (!method.holder->isInterface()) return receiver.vtable()[method.tableIndex];
  const InterfaceEntry* entry = receiver.findInterface(*method.holder);
  return entry == nullptr ? nullptr : entry->methods.get()[method.tableIndex].get();
}

}  // namespace vm
