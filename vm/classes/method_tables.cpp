#include "vm/classes/method_tables.h"

#include <algorithm>
#include <bit>
#include <tuple>

#include "port/address_map.h"
#include "vm/model/loader.h"

namespace vm {
namespace {

Method* virtualMethodLike(const Class& holder, const Method& other) {
  Method* found = holder.declaredMethod(other.name, other.descriptor);
  return found != nullptr && found->isVirtual() ? found : nullptr;
}

// Overriding is transitive (JVMS 5.4.5). So a method of `type` takes over a vtable slot if it can override any method
// that a superclass has had in that slot.
bool overridesSlot(const Class& type, size_t slot) {
  for (const Class* above = type.superclass; above != nullptr && slot < above->vtableLength;) {
    const Method& occupant = *above->vtable()[slot];
    if (canOverride(type, occupant)) return true;
    above = occupant.holder->superclass;
  }
  return false;
}

void numberInterfaceMethods(Class& interface) {
  for (Method& method : interface.methods) {
    if (method.isVirtual()) method.tableIndex = static_cast<int32_t>(interface.interfaceMethodCount++);
    interface.declaresInstanceBodies |= !method.access.isAbstract() && !method.access.isStatic();
  }
}

std::vector<Class*> allInterfacesOf(const Class& type) {
  std::vector<Class*> all(type.directInterfaces.begin(), type.directInterfaces.end());
  auto addThoseOf = [&](const Class& supertype) {
    for (const InterfaceEntry& slot : supertype.interfaceSlots()) {
      if (slot.interface != nullptr) all.push_back(slot.interface);
    }
  };
  if (type.superclass != nullptr) addThoseOf(*type.superclass);
  for (Class* interface : type.directInterfaces) addThoseOf(*interface);
  std::sort(all.begin(), all.end(), [](Class* a, Class* b) { return a->interfaceHash < b->interfaceHash; });
  all.erase(std::unique(all.begin(), all.end()), all.end());
  return all;
}

// The table is at most half full. A small table is made up to four times larger if that avoids all collisions.
size_t interfaceTableSize(const std::vector<Class*>& interfaces) {
  constexpr size_t kLargestWidened = 64;  // `taken` has a bit for each slot
  size_t smallest = std::bit_ceil(interfaces.size() * 2);
  for (size_t size = smallest; size <= std::min<size_t>(smallest * 4, kLargestWidened); size *= 2) {
    uint64_t taken = 0;
    for (Class* interface : interfaces) taken |= uint64_t{1} << (interface->interfaceHash & (size - 1));
    if (static_cast<size_t>(std::popcount(taken)) == interfaces.size()) return size;
  }
  return smallest;
}

// An interface gets its serial number after its superinterfaces. In this order, a method therefore comes before every
// method that it overrides.
bool isFromNewerInterface(const Method* first, const Method* second) {
  return first->holder->interfaceHash > second->holder->interfaceHash;
}

// Finds the maximally specific methods that have a body (JVMS 5.4.3.3). The candidates share a name and descriptor, and
// are sorted by isFromNewerInterface.
InheritedMethod chooseMostSpecific(std::span<Method* const> candidates) {
  InheritedMethod result;
  for (auto each = candidates.begin(); each != candidates.end() && result.rival == nullptr; ++each) {
    auto overridesIt = [&](const Method* newer) { return newer->holder->findInterface(*(*each)->holder) != nullptr; };
    if ((*each)->access.isAbstract() || std::any_of(candidates.begin(), each, overridesIt)) continue;
    (result.chosen == nullptr ? result.chosen : result.rival) = *each;
  }
  if (result.chosen == nullptr && !candidates.empty()) result.chosen = candidates[0];
  return result;
}

Low<Method>& tableSlotOf(const Class& type, const Method& declared) {
  return type.findInterface(*declared.holder)->methods.get()[declared.tableIndex];
}

// Fills the slots of the interface methods that no class implements. Sorting groups those methods by name and
// descriptor, and the members of a group are exactly the candidates for that group's slots.
void selectDefaults(Class& type, std::vector<Method*>& unimplemented) {
  auto signatureOf = [](const Method* method) {
    return std::pair(lowAddress(method->name->chars()), lowAddress(method->descriptor->chars()));
  };
  std::sort(unimplemented.begin(), unimplemented.end(), [&](const Method* a, const Method* b) {
    return signatureOf(a) != signatureOf(b) ? signatureOf(a) < signatureOf(b) : isFromNewerInterface(a, b);
  });
  for (auto first = unimplemented.begin(); first != unimplemented.end();) {
    auto last = std::find_if(first, unimplemented.end(),
                             [&](const Method* each) { return signatureOf(each) != signatureOf(*first); });
    auto [chosen, rival] = chooseMostSpecific({first, last});
    if (rival != nullptr) chosen = &unselectableCopyOf(*chosen, SelectionFault::ConflictingDefaults, *type.loader);
    for (; first != last; ++first) tableSlotOf(type, **first) = chosen;
  }
}

void fillMethodTables(Class& type, bool addsInterfaces) {
  std::vector<Method*> unimplemented;
  for (InterfaceEntry& entry : type.interfaceSlots()) {
    if (entry.interface == nullptr) continue;
    entry.methods = type.loader->arena.makeArray<Low<Method>>(entry.interface->interfaceMethodCount).data();
    for (Method& declared : entry.interface->methods) {
      if (declared.tableIndex == Method::kNoTableIndex) continue;
      Low<Method>& slot = entry.methods.get()[declared.tableIndex];
      // A method of a class wins over any default method. Failing that, a class that adds no interface selects what its
      // superclass did, but an abstract superclass has no table to copy from.
      if (Method* found = implementationInClasses(type, declared))
        slot =
            found->access.isPublic() ? found : &unselectableCopyOf(declared, SelectionFault::NotPublic, *type.loader);
      else if (!addsInterfaces && !type.superclass->access.isAbstract())
        slot = tableSlotOf(*type.superclass, declared);
      else
        unimplemented.push_back(&declared);
    }
  }
  selectDefaults(type, unimplemented);
}

}  // namespace

bool canOverride(const Class& holder, const Method& inherited) {
  return !inherited.access.isPackagePrivate() ? !inherited.access.isPrivate()
                                              : inherited.holder->package == holder.package;
}

std::vector<Low<Method>> buildVtable(Class& type) {
  std::vector<Low<Method>> vtable;
  if (type.superclass != nullptr) vtable.assign(type.superclass->vtable().begin(), type.superclass->vtable().end());
  if (type.isInterface()) {
    numberInterfaceMethods(type);
    return vtable;
  }
  for (size_t slot = 0; slot < vtable.size(); ++slot) {
    Method* method = virtualMethodLike(type, *vtable[slot]);
    if (method == nullptr || !overridesSlot(type, slot)) continue;
    // A package-private method must not use a slot as its tableIndex if a public or protected method has been in it. A
    // class of another package could take over that slot without overriding the package-private method.
    const Method& replaced = *std::exchange(vtable[slot], method);
    bool isPackageOnly = replaced.access.isPackagePrivate() && replaced.tableIndex == static_cast<int32_t>(slot);
    if (isPackageOnly || !method->access.isPackagePrivate()) method->tableIndex = static_cast<int32_t>(slot);
  }
  // A method that cannot be overridden is called directly, and so needs no new slot.
  if (type.access.isFinal()) return vtable;
  for (Method& method : type.methods) {
    if (method.tableIndex != Method::kNoTableIndex || method.access.isFinal() || !method.isVirtual()) continue;
    method.tableIndex = static_cast<int32_t>(vtable.size());
    vtable.emplace_back(&method);
  }
  return vtable;
}

void buildInterfaceTable(Class& type) {
  std::vector<Class*> interfaces = allInterfacesOf(type);
  std::span<InterfaceEntry> table = type.loader->arena.makeArray<InterfaceEntry>(interfaceTableSize(interfaces));
  type.interfaceTable = table.data();
  type.interfaceMask = table.size() - 1;
  bool addsInterfaces = false;
  for (Class* interface : interfaces) {
    uint32_t index = interface->interfaceHash;
    while (table[index & type.interfaceMask].interface != nullptr) ++index;
    table[index & type.interfaceMask].interface = interface;
    addsInterfaces |= type.superclass->findInterface(*interface) == nullptr;
  }
  if (!type.access.isAbstract()) fillMethodTables(type, addsInterfaces);
}

InheritedMethod findInSuperinterfaces(const Class& type, const SymbolRef& name, const SymbolRef& descriptor) {
  std::vector<Method*> candidates;
  for (const InterfaceEntry& entry : type.interfaceSlots()) {
    Method* method = entry.interface == nullptr ? nullptr : entry.interface->declaredMethod(name, descriptor);
    if (method != nullptr && method->isVirtual()) candidates.push_back(method);
  }
  std::sort(candidates.begin(), candidates.end(), isFromNewerInterface);
  return chooseMostSpecific(candidates);
}

Method& unselectableCopyOf(const Method& declared, SelectionFault fault, Loader& keeper) {
  Method& copy = *keeper.arena.make<Method>();
  copy.compiledEntry = reinterpret_cast<const void*>(port::kCodeCacheRange.start);
  copy.entry = MethodEntry::Unselectable;
  copy.selectionFault = fault;
  copy.argumentSlots = declared.argumentSlots;
  copy.returnType = declared.returnType;
  copy.tableIndex = declared.tableIndex;
  copy.holder = declared.holder;
  copy.name = keeper.symbols.intern(declared.name->text());
  copy.descriptor = keeper.symbols.intern(declared.descriptor->text());
  copy.access.bits = AccessFlags::kPublic | AccessFlags::kAbstract;
  return copy;
}

Method* implementationInClasses(const Class& type, const Method& declared) {
  for (const Class* holder = &type; holder != nullptr; holder = holder->superclass) {
    if (Method* found = virtualMethodLike(*holder, declared)) return found;
    // If the superclass has a method table for the interface, that table holds the result of the rest of this search.
    const Class* above = holder->superclass;
    const InterfaceEntry* entry = above == nullptr ? nullptr : above->findInterface(*declared.holder);
    if (entry == nullptr || entry->methods == nullptr) continue;
    Method* inherited = entry->methods.get()[declared.tableIndex];
    if (!inherited->holder->isInterface()) return inherited;
    if (inherited->selectionFault != SelectionFault::NotPublic) return nullptr;
  }
  return nullptr;
}

}  // namespace vm
