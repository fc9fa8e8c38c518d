#include "jit/runtime/dependencies.h"

#include "vm/classes/class.h"
#include "vm/classes/loader.h"
#include "vm/jdk/method_handles.h"

namespace jit {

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

bool Dependencies::stillHold(const Compilation& compilation) {
  auto object = [&](uint32_t index) { return vm::Ref<vm::Object>(compilation.constants[index]); };
  return std::all_of(compilation.hierarchyAssumptions.begin(), compilation.hierarchyAssumptions.end(),
                     [](const HierarchyAssumption& each) {
                       return onlyTargetUnder(*each.type, *each.declared) == each.target;
                     }) &&
         std::all_of(compilation.callSiteAssumptions.begin(), compilation.callSiteAssumptions.end(),
                     [&](const CallSiteAssumption& each) {
                       return vm::invoke_fields::callSiteTarget.get(object(each.callSite)) == object(each.target);
                     });
}

void Dependencies::add(const Compilation& compilation, vm::CompiledMethod& code) {
  for (const HierarchyAssumption& assumption : compilation.hierarchyAssumptions) {
    std::vector<OnHierarchy>& list = onHierarchy_[assumption.type];
    if (list.empty() || list.back().code != &code) {
      classesOf_[&code].push_back(assumption.type);
    } else if (list.back().assumption.declared == assumption.declared) {
      continue;
    }
    list.push_back({&code, assumption});
  }
  for (const CallSiteAssumption& assumption : compilation.callSiteAssumptions) {
    onCallSites_.push_back({&code, code.constants.size()});
    code.constants.push_back(gc::CompressedRef::of(compilation.constants[assumption.callSite]));
  }
}

void Dependencies::remove(const vm::CompiledMethod& code) {
  std::erase_if(onCallSites_, [&](const OnCallSite& each) { return each.code == &code; });
  const auto classes = classesOf_.extract(&code);
  if (classes.empty()) return;
  for (const vm::Class* type : classes.mapped()) {
    std::erase_if(onHierarchy_[type], [&](const OnHierarchy& each) { return each.code == &code; });
    if (onHierarchy_[type].empty()) onHierarchy_.erase(type);
  }
}

std::vector<vm::CompiledMethod*> Dependencies::brokenBy(const vm::Class& added) const {
  std::vector<vm::CompiledMethod*> broken;
  if (added.access.isAbstract() || added.isInterface()) return broken;
  for (const vm::Class* ancestor = added.superclass; ancestor != nullptr; ancestor = ancestor->superclass) {
    const auto found = onHierarchy_.find(ancestor);
    if (found == onHierarchy_.end()) continue;
    for (const auto& [code, assumption] : found->second) {
      if (!code->isInvalid && vm::selectMethod(added, *assumption.declared) != assumption.target)
        broken.push_back(code);
    }
  }
  return broken;
}

std::vector<vm::CompiledMethod*> Dependencies::brokenBy(const vm::Object* callSite) const {
  std::vector<vm::CompiledMethod*> broken;
  for (const auto& [code, constant] : onCallSites_) {
    if (!code->isInvalid && code->constants[constant].get() == callSite) broken.push_back(code);
  }
  return broken;
}

}  // namespace jit
