#include "vm/model/class_versions.h"

#include <algorithm>

namespace vm {

std::vector<Method*> declaredMethodsOf(const Class& type) {
  std::vector<Method*> identities;
  for (const Method& declared : type.newestVersion().methods) identities.push_back(&declared.identity());
  return identities;
}

size_t slotOfMethod(const Method& identity) {
  const std::span<Method> first = identity.holder->methods;
  if (identity.holder->versions != nullptr) {
    const std::span<Low<Method>> added = identity.holder->versions->addedMethods;
    const auto found = std::ranges::find(added, &identity, &Low<Method>::get);
    if (found != added.end()) return first.size() + (found - added.begin());
  }
  return &identity - first.data();
}

Method& methodInSlot(const Class& type, size_t slot) {
  return slot < type.methods.size() ? type.methods[slot] : *type.versions->addedMethods[slot - type.methods.size()];
}

}  // namespace vm
