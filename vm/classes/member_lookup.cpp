#include "vm/classes/member_lookup.h"

#include "vm/classes/method_tables.h"
#include "vm/known/tables/members.h"
#include "vm/model/loader.h"

namespace vm {
namespace {

// A signature-polymorphic method, such as MethodHandle.invokeExact, matches any descriptor (JVMS 2.9.3).
Method* lookUpPolymorphic(const Class& type, const SymbolRef& name) {
  if (!type.loader->isBoot() || !type.package->name->is(packageOf(rowOf(ClassId::MethodHandle).name))) return nullptr;
  for (Method& method : type.methods) {
    if (method.name == name && method.isSignaturePolymorphic) return &method;
  }
  return nullptr;
}

Field* lookUpInterfaceField(const Class& type, const SymbolRef& name, const SymbolRef& descriptor) {
  for (const Class* interface : type.directInterfaces) {
    if (Field* field = interface->declaredField(name, descriptor)) return field;
    // Recurse only if some superinterface has the field. An interface may be inherited along many paths, and following
    // all of them could take exponential time.
    for (const InterfaceEntry& above : interface->interfaceSlots()) {
      if (above.interface == nullptr || above.interface->declaredField(name, descriptor) == nullptr) continue;
      return lookUpInterfaceField(*interface, name, descriptor);
    }
  }
  return nullptr;
}

}  // namespace

Field* lookUpField(const Class& type, const SymbolRef& name, const SymbolRef& descriptor) {
  for (const Class* holder = &type; holder != nullptr; holder = holder->superclass) {
    if (Field* field = holder->declaredField(name, descriptor)) return field;
    if (Field* field = lookUpInterfaceField(*holder, name, descriptor)) return field;
  }
  return nullptr;
}

Method* lookUpMethod(const Class& type, const SymbolRef& name, const SymbolRef& descriptor) {
  for (const Class* holder = &type; holder != nullptr; holder = holder->superclass) {
    Method* method = holder->declaredMethod(name, descriptor);
    // An interface inherits only the public instance methods of Object (JVMS 5.4.3.4).
    bool isHiddenFromInterfaces = method != nullptr && (!method->access.isPublic() || method->access.isStatic());
    if (type.isInterface() && holder != &type && isHiddenFromInterfaces) continue;
    if (method == nullptr) method = lookUpPolymorphic(*holder, name);
    if (method != nullptr) return method;
  }
  return findInSuperinterfaces(type, name, descriptor).chosen;
}

}  // namespace vm
