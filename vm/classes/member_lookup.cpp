#include "vm/classes/member_lookup.h"

#include "vm/classes/method_tables.h"
#include "vm/known/tables/members.h"
#include "vm/model/loader.h"

namespace vm {
namespace {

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
    // Descending only where there is a match keeps a lattice of interfaces from taking exponential time.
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
    bool isHiddenFromInterfaces = method != nullptr && (!method->access.isPublic() || method->access.isStatic());
    if (type.isInterface() && holder != &type && isHiddenFromInterfaces) continue;
    if (method == nullptr) method = lookUpPolymorphic(*holder, name);
    if (method != nullptr) return method;
  }
  return findInSuperinterfaces(type, name, descriptor).chosen;
}

}  // namespace vm
