// Walks the classes whose tables a redefinition may change.
#pragma once

#include <vector>

#include "vm/model/class.h"
#include "vm/model/loader.h"

namespace vm {

template <typename Visit>
void forClassAndSubclasses(Class& type, Visit visit) VM_REQUIRES(hierarchyLock()) {
  for (std::vector<Class*> pending{&type}; !pending.empty();) {
    Class& each = *pending.back();
    pending.pop_back();
    visit(each);
    for (Class* subclass = each.firstSubclass; subclass != nullptr; subclass = subclass->nextSibling)
      pending.push_back(subclass);
  }
}

}  // namespace vm
