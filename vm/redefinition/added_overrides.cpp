#include "vm/redefinition/added_overrides.h"

#include <fmt/core.h>

#include <algorithm>
#include <set>

#include "vm/classes/loader_constraints.h"
#include "vm/redefinition/compatibility.h"
#include "vm/redefinition/subclasses.h"

namespace vm {
namespace {

// Every class that has a method which a method of `type` could override, or be overridden by.
std::set<const Class*> relativesOf(Class& type) {
  std::set<const Class*> relatives;
  for (const Class* above = type.superclass; above != nullptr; above = above->superclass) relatives.insert(above);
  const port::LockGuard guard(hierarchyLock());
  forClassAndSubclasses(type, [&](const Class& each) {
    relatives.insert(&each);
    for (const InterfaceEntry& entry : each.interfaceSlots()) {
      if (entry.methods != nullptr) relatives.insert(entry.interface);
    }
  });
  return relatives;
}

bool declaresVirtual(const Class& type, const Method& like) {
  const Method* declared = type.declaredMethod(like.name, like.descriptor);
  return declared != nullptr && declared->isVirtual();
}

}  // namespace

MaybeRefusal constrainAddedOverrides(const Class& version, std::span<Class* const> batch) {
  Class& type = *version.versionOf;
  std::set<const Class*> relatives;  // found only if a method is added
  for (const Method& added : version.methods) {
    if (!added.isVirtual() || identityFor(type, added) != nullptr) continue;
    if (relatives.empty()) relatives = relativesOf(type);
    for (const Class* relative : relatives) {
      auto addsItToo = [&](const Class* other) {
        return other->versionOf == relative && declaresVirtual(*other, added);
      };
      if (!declaresVirtual(*relative, added) && std::ranges::none_of(batch, addsItToo)) continue;
      const KeptSymbol disputed = constrainLoaders(added.descriptor->text(), *type.loader, *relative->loader);
      if (disputed == nullptr) continue;
      return Refusal{Refusal::Kind::MethodAdded,
                     fmt::format("{}{} cannot be added: {} means another class to {}", added.name->text(),
                                 added.descriptor->text(), dotted(disputed->text()), relative->externalName())};
    }
  }
  return std::nullopt;
}

}  // namespace vm
