// What optimised code assumes of the class hierarchy and of call sites. The caller keeps other threads out.
//
// Each operation costs in proportion to the assumptions that it touches, however much other code there is.
#pragma once

#include <unordered_map>
#include <unordered_set>
#include <vector>

#include "jit/frontend/compilation.h"
#include "vm/code/code_cache.h"

namespace jit {

class Dependencies {
 public:
  [[nodiscard]] static bool stillHold(const Compilation& compilation);
  void add(const Compilation& compilation, vm::CompiledMethod& code);
  // Call this once the code is invalid or freed. Removing it again does nothing.
  void remove(vm::CompiledMethod& code);

  // Both leave out dead code, which waits here to be freed. It cannot run, and its constants are no longer updated.
  [[nodiscard]] std::vector<vm::CompiledMethod*> brokenBy(const vm::Class& added) const;
  [[nodiscard]] std::vector<vm::CompiledMethod*> brokenBy(vm::Object* callSite) const;

 private:
  using CodeSet = std::unordered_set<vm::CompiledMethod*>;
  // The code that assumes one target for one declared method under a class.
  struct OnTarget {
    vm::Method* target;
    CodeSet code;
  };
  // Call sites move, so they are found by their identity hashes. A constant of the code then says which site it is.
  struct OnCallSite {
    int32_t hash;
    size_t constant;
  };
  struct Assumptions {
    std::vector<HierarchyAssumption> onHierarchy;
    std::vector<OnCallSite> onCallSites;
  };
  using Targets = std::unordered_multimap<vm::Method*, OnTarget>;  // by declared method

  // Makes the entry if there is none.
  Targets::iterator find(const HierarchyAssumption& assumption);

  std::unordered_map<vm::CompiledMethod*, Assumptions> byCode_;
  std::unordered_map<const vm::Class*, Targets> byClass_;
  std::unordered_map<int32_t, CodeSet> byCallSiteHash_;
};

}  // namespace jit
