#include "jit/runtime/dependencies.h"

#include <algorithm>
#include <iterator>

#include "gc/heap.h"
#include "jit/frontend/hierarchy.h"
#include "vm/linking/method_handles.h"
#include "vm/model/class.h"
#include "vm/model/loader.h"

namespace jit {

bool Dependencies::stillHold(const Compilation& compilation) {
  auto object = [&](uint32_t index) { return vm::Ref<vm::Object>(compilation.constants[index]); };
  return std::all_of(compilation.hierarchyAssumptions.begin(), compilation.hierarchyAssumptions.end(),
                     [](const HierarchyAssumption& each) {
                       return onlyTargetUnder(*each.type, *each.declared) == each.target;
                     }) &&
         std::all_of(compilation.callSiteAssumptions.begin(), compilation.callSiteAssumptions.end(),
                     [&](const CallSiteAssumption& each) {
                       return vm::known::CallSite::target.get(object(each.callSite)) == object(each.target);
                     });
}

// A declared method has two targets under one class only while the code for the older is being invalidated.
auto Dependencies::find(const HierarchyAssumption& assumption) -> Targets::iterator {
  Targets& targets = byClass_[assumption.type];
  const auto [first, end] = targets.equal_range(assumption.declared);
  const auto found =
      std::find_if(first, end, [&](const auto& each) { return each.second.target == assumption.target; });
  return found != end ? found : targets.emplace(assumption.declared, OnTarget{assumption.target, {}});
}

void Dependencies::add(const Compilation& compilation, vm::CompiledMethod& code) {
  if (compilation.hierarchyAssumptions.empty() && compilation.callSiteAssumptions.empty()) return;
  Assumptions& assumptions = byCode_[&code];
  assumptions.onHierarchy = compilation.hierarchyAssumptions;
  for (const HierarchyAssumption& assumption : assumptions.onHierarchy) find(assumption)->second.code.insert(&code);
  for (const CallSiteAssumption& assumption : compilation.callSiteAssumptions) {
    vm::Object* callSite = compilation.constants[assumption.callSite];
    const int32_t hash = gc::identityHash(callSite);
    assumptions.onCallSites.push_back({hash, code.constants.size()});
    code.constants.push_back(gc::CompressedRef::of(callSite));
    byCallSiteHash_[hash].insert(&code);
  }
}

void Dependencies::remove(vm::CompiledMethod& code) {
  const auto assumptions = byCode_.extract(&code);
  if (assumptions.empty()) return;
  for (const HierarchyAssumption& assumption : assumptions.mapped().onHierarchy) {
    const auto entry = find(assumption);
    entry->second.code.erase(&code);
    if (!entry->second.code.empty()) continue;
    byClass_[assumption.type].erase(entry);
    if (byClass_[assumption.type].empty()) byClass_.erase(assumption.type);
  }
  for (const OnCallSite& site : assumptions.mapped().onCallSites) {
    CodeSet& users = byCallSiteHash_[site.hash];
    users.erase(&code);
    if (users.empty()) byCallSiteHash_.erase(site.hash);
  }
}

std::vector<vm::CompiledMethod*> Dependencies::brokenBy(const vm::Class& added) const {
  std::vector<vm::CompiledMethod*> broken;
  if (added.access.isAbstract() || added.isInterface()) return broken;
  for (const vm::Class* ancestor = added.superclass; ancestor != nullptr; ancestor = ancestor->superclass) {
    const auto found = byClass_.find(ancestor);
    if (found == byClass_.end()) continue;
    for (const auto& [declared, assumed] : found->second) {
      if (vm::selectMethod(added, *declared) != assumed.target)
        std::ranges::remove_copy_if(assumed.code, std::back_inserter(broken), &vm::CompiledMethod::isDead);
    }
  }
  return broken;
}

std::vector<vm::CompiledMethod*> Dependencies::brokenBy(vm::Object* callSite) const {
  std::vector<vm::CompiledMethod*> broken;
  const auto found = byCallSiteHash_.find(gc::identityHash(callSite));
  if (found == byCallSiteHash_.end()) return broken;
  for (vm::CompiledMethod* code : found->second) {
    if (code->isDead) continue;
    const std::vector<OnCallSite>& sites = byCode_.at(code).onCallSites;
    auto isThisSite = [&](const OnCallSite& site) { return code->constants[site.constant].get() == callSite; };
    if (std::any_of(sites.begin(), sites.end(), isThisSite)) broken.push_back(code);
  }
  return broken;
}

}  // namespace jit
