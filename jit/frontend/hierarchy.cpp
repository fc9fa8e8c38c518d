#include "jit/frontend/hierarchy.h"

#include "vm/model/loader.h"

namespace jit {

// Walks the tree of subclasses in preorder, and gives up on a large one.
vm::Method* onlyTargetUnder(vm::Class& type, vm::Method& declared) {
  constexpr int kMostClasses = 500;
  const port::LockGuard guard(vm::hierarchyLock());
  vm::Method* target = nullptr;
  const vm::Class* member = &type;
  for (int seen = 0; seen < kMostClasses; ++seen) {
    if (!member->access.isAbstract()) {
      vm::Method* selected = vm::selectMethod(*member, declared);
      if (target != nullptr && target != selected) break;
      target = selected;
    }
    if (member->firstSubclass != nullptr) {
      member = member->firstSubclass;
      continue;
    }
    while (member != &type && member->nextSibling == nullptr) member = member->superclass;
    if (member == &type) return target;
    member = member->nextSibling;
  }
  return nullptr;
}

}  // namespace jit
