// The native methods of java.lang.Class. Those that list a class's members are in reflection.cpp.
#include "vm/classes/access.h"
#include "vm/classes/loading.h"
#include "vm/classfile/versions.h"
#include "vm/jdk/builders/builders.h"
#include "vm/jdk/reflection/annotations.h"
#include "vm/jdk/reflection/natives.h"
#include "vm/jdk/reflection/reflection.h"
#include "vm/known/known.h"
#include "vm/linking/resolution.h"
#include "vm/model/inner_classes.h"
#include "vm/runtime/allocation.h"
#include "vm/runtime/exceptions.h"
#include "vm/runtime/mirrors.h"
#include "vm/runtime/strings.h"

namespace vm {
namespace {

Class& typeOfMirror(Object* mirror) { return classOf(Ref<Object>(mirror)); }
// The outer class must confirm the inner class's claim. Otherwise any class could pose as a member of another.
Result<> checkInnerClassClaim(Thread& thread, Class& outer, const Class& inner, bool isMember) {
  // An edit may have added the inner class, or may have dropped one that still has instances.
  for (Class* version : {&holdNewestVersion(thread, outer), &outer}) {
    const std::optional<InnerClass> row = findInnerClass(*version, [&](const InnerClass& each) {
      return version->pool.className(each.inner) == inner.name &&
             (isMember ? namesItself(*version, each.outer) : each.outer == 0);
    });
    if (row && TRY(resolveClass(thread, *version, row->inner)) == &inner) return {};
  }
  return raise(thread, errors::kIncompatibleClassChange, "{} and {} disagree on InnerClasses attribute",
               outer.externalName(), inner.externalName());
}

bool isInstance(Object* self, Object* object) {
  return object != nullptr && object->type().isSubtypeOf(typeOfMirror(self));
}
bool isInterface(Object* self) { return typeOfMirror(self).isInterface(); }
bool isArray(Object* self) { return typeOfMirror(self).isArray(); }
bool isPrimitive(Object* self) { return typeOfMirror(self).isPrimitive(); }
bool isHidden(Object* self) { return typeOfMirror(self).isHidden; }
bool isRecord(Object* self) { return typeOfMirror(self).isRecord; }
Object* getProtectionDomain(Object* self) { return protectionDomainOf(Ref<Object>(self)).get(); }

// Caches the result in the mirror. kIsKnown tells a cached 0 from an empty cache.
int32_t getModifiers(Object* self) {
  constexpr int32_t kIsKnown = 1 << 16;
  Ref<Object> mirror(self);
  if (known::Class::vmModifiers.get(mirror) == 0)
    known::Class::vmModifiers.set(mirror, modifiersOf(classOf(mirror)) | kIsKnown);
  return known::Class::vmModifiers.get(mirror) & ~kIsKnown;
}

int32_t getAccessFlags(Object* self) {
  Class& type = typeOfMirror(self);
  return type.isPrimitive() || type.isArray() ? modifiersOf(type) : type.access.bits;
}

// The minor version is in the high half. A primitive type has no class file, and counts as the newest.
int32_t getClassFileVersion(Object* self) {
  const Class& type = typeOfMirror(self);
  if (type.isPrimitive()) return runningRelease.newestClassVersion;
  return static_cast<int32_t>(uint32_t{type.minorVersion} << 16 | type.majorVersion);
}

Object* getSuperclass(Object* self) {
  const Class& type = typeOfMirror(self);
  return type.isInterface() || type.superclass == nullptr ? nullptr : type.superclass->mirror().get();
}

Result<bool> isAssignableFrom(Thread& thread, Handle<Object> self, Handle<Object> other) {
  if (!other) return raiseNullPointer(thread);
  return self.get() == other.get() || classOf(other).isSubtypeOf(classOf(self));
}

Result<Ref<Object>> initClassName(Thread& thread, Handle<Object> self) {
  Ref<Object> name = TRY(internString(thread, classOf(self).externalName()));
  known::Class::name.set(self, name);
  return name;
}

Result<Ref<Array>> getInterfaces(Thread& thread, Handle<Object> self) {
  if (classOf(self).isArray())
    return buildClassArray(thread, std::array{coreClasses.cloneable, coreClasses.serializable});
  return buildClassArray(thread, classOf(self).directInterfaces);
}

Result<Ref<Object>> getSigners(Thread& thread, Handle<Object> self) {
  Handle<Object> signers = thread.hold(known::Class::vmSigners.get(self));
  return signers ? TRY(cloneObject(thread, signers)) : nullptr;
}

void setSigners(Thread& /*thread*/, Handle<Object> self, Handle<Object> signers) {
  if (!classOf(self).isPrimitive() && !classOf(self).isArray()) known::Class::vmSigners.set(self, signers);
}

// The JDK expects three elements: the enclosing class, and the name and descriptor of the enclosing method. The last
// two are null if no method encloses the class (JVMS 4.7.7).
Result<Ref<Array>> getEnclosingMethod(Thread& thread, Handle<Object> self) {
  Class& type = holdNewestVersion(thread, classOf(self));
  ByteReader reader = attributeReader(type, "EnclosingMethod");
  uint16_t classIndex = reader.u2();
  uint16_t methodIndex = reader.u2();
  if (classIndex == 0) return nullptr;
  return buildArray(thread, *coreClasses.object, 3, [&](size_t i) -> Result<Ref<Object>> {
    if (i == 0) return TRY(resolveClass(thread, type, classIndex))->mirror();
    if (methodIndex == 0) return nullptr;
    return newString(thread, type.pool.text(i == 1 ? type.pool.first(methodIndex) : type.pool.second(methodIndex)));
  });
}

Result<Ref<Object>> getDeclaringClass(Thread& thread, Handle<Object> self) {
  Class& type = classOf(self);
  std::optional<InnerClass> row = ownInnerClassRow(type);
  if (!row || row->outer == 0) return nullptr;
  Class* outer = TRY(resolveClass(thread, type, row->outer));
  TRY(checkInnerClassClaim(thread, *outer, type, true));
  return outer->mirror();
}

Result<Ref<Array>> getDeclaredClasses(Thread& thread, Handle<Object> self) {
  Class& type = holdNewestVersion(thread, classOf(self));
  std::vector<uint16_t> indexes;
  findInnerClass(type, [&](const InnerClass& row) {
    if (namesItself(type, row.outer)) indexes.push_back(row.inner);
    return false;
  });
  return buildArray(thread, *coreClasses.classClass, indexes.size(), [&](size_t i) -> Result<Ref<Object>> {
    return TRY(resolveClass(thread, type, indexes[i]))->mirror();
  });
}

Result<Ref<Object>> getSimpleBinaryName(Thread& thread, Handle<Object> self) {
  std::optional<InnerClass> row = ownInnerClassRow(classOf(self));
  if (!row || row->name == 0) return nullptr;
  return internString(thread, classOf(self).pool.text(row->name));
}

Result<Ref<Object>> getGenericSignature(Thread& thread, Handle<Object> self) {
  const Class& version = holdNewestVersion(thread, classOf(self));
  return genericSignature(thread, version.pool, version.attributes);
}

template <AnnotationKind Kind>
Result<Ref<Array>> getAnnotations(Thread& thread, Handle<Object> self) {
  Class& version = classOf(self).newestVersion();
  if (version.majorVersion < kJava5) return nullptr;
  return annotationBytes(thread, version, version.attributes, Kind);
}

Result<Ref<Object>> getNestHost(Thread& thread, Handle<Object> self) {
  return TRY(nestHostOf(thread, classOf(self)))->mirror();
}

Result<bool> areNestMates(Thread& thread, Handle<Object> first, Handle<Object> second) {
  Class* host = TRY(nestHostOf(thread, classOf(first)));
  return host == TRY(nestHostOf(thread, classOf(second)));
}

// Loads the classes that an attribute lists. A class that fails to load is left out, unless the failure is a
// VirtualMachineError.
Result<std::vector<Class*>> loadListedClasses(Thread& thread, Class& type, std::string_view attribute) {
  std::vector<Class*> classes;
  ByteReader reader = attributeReader(type, attribute);
  for (int left = reader.u2(); left > 0; --left) {
    Class* listed = resolveClass(thread, type, reader.u2()).value();
    if (listed != nullptr) {
      if (!listed->isArray()) classes.push_back(listed);
    } else if (pendingIs(thread, errors::kVirtualMachine)) {
      return Thrown{};
    } else {
      thread.takeException();
    }
  }
  return classes;
}

Result<Ref<Array>> getNestMembers(Thread& thread, Handle<Object> self) {
  Class* host = TRY(nestHostOf(thread, classOf(self)));
  std::vector<Class*> members = {host};
  std::vector<Class*> listed = TRY(loadListedClasses(thread, holdNewestVersion(thread, *host), "NestMembers"));
  for (Class* member : listed) {
    if (TRY(nestHostOf(thread, *member)) == host) members.push_back(member);
  }
  return buildClassArray(thread, members);
}

Result<Ref<Array>> getPermittedSubclasses(Thread& thread, Handle<Object> self) {
  Class& type = classOf(self);
  if (!type.attribute("PermittedSubclasses")) return nullptr;
  std::vector<Class*> permitted = TRY(loadListedClasses(thread, type, "PermittedSubclasses"));
  return buildClassArray(thread, permitted);
}

}  // namespace

void bindClassNatives(NativeTable& natives) {
  constexpr auto kClass = "java/lang/Class";
  natives.bindLeaf<isInstance>(kClass, "isInstance");
  natives.bindLeaf<isInterface>(kClass, "isInterface", kUntil21);
  natives.bindLeaf<isArray>(kClass, "isArray", kUntil21);
  natives.bindLeaf<isPrimitive>(kClass, "isPrimitive", kUntil21);
  natives.bindLeaf<isHidden>(kClass, "isHidden");
  natives.bindLeaf<isRecord>(kClass, "isRecord0");
  natives.bindLeaf<getModifiers>(kClass, "getModifiers", kUntil21);
  natives.bindLeaf<getClassFileVersion>(kClass, "getClassFileVersion0", kSince21);
  natives.bindLeaf<getAccessFlags>(kClass, "getClassAccessFlagsRaw0", kSince21);
  natives.bindLeaf<getSuperclass>(kClass, "getSuperclass");
  natives.bindLeaf<getProtectionDomain>(kClass, "getProtectionDomain0", kUntil21);
  natives.bind<isAssignableFrom>(kClass, "isAssignableFrom");
  natives.bind<initClassName>(kClass, "initClassName");
  natives.bind<getInterfaces>(kClass, "getInterfaces0");
  natives.bind<getSigners>(kClass, "getSigners", kUntil21);
  natives.bind<setSigners>(kClass, "setSigners", kUntil21);
  natives.bind<getEnclosingMethod>(kClass, "getEnclosingMethod0");
  natives.bind<getDeclaringClass>(kClass, "getDeclaringClass0");
  natives.bind<getDeclaredClasses>(kClass, "getDeclaredClasses0");
  natives.bind<getSimpleBinaryName>(kClass, "getSimpleBinaryName0");
  natives.bind<getGenericSignature>(kClass, "getGenericSignature0");
  natives.bind<getAnnotations<AnnotationKind::Declaration>>(kClass, "getRawAnnotations");
  natives.bind<getAnnotations<AnnotationKind::Types>>(kClass, "getRawTypeAnnotations");
  natives.bind<getNestHost>(kClass, "getNestHost0");
  natives.bind<getNestMembers>(kClass, "getNestMembers0");
  natives.bind<getPermittedSubclasses>(kClass, "getPermittedSubclasses0");

  natives.bindLeaf<getAccessFlags>("jdk/internal/reflect/Reflection", "getClassAccessFlags");
  natives.bind<areNestMates>("jdk/internal/reflect/Reflection", "areNestMates");
  natives.bindLeaf<getProtectionDomain>("java/security/AccessController", "getProtectionDomain", kUntil21);
}

}  // namespace vm
