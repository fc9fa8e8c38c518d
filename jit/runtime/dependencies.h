// What optimised code assumes of the class hierarchy and of call sites. The caller keeps other threads out.
#pragma once

#include <unordered_map>
#include <vector>

#include "jit/compilation.h"
#include "vm/code/code_cache.h"

namespace jit {

// The one method that all the instantiable subclasses of `type` select, or null.
vm::Method* onlyTargetUnder(vm::Class& type, vm::Method& declared);

class Dependencies {
 public:
  [[nodiscard]] static bool stillHold(const Compilation& compilation);
  void add(const Compilation& compilation, vm::CompiledMethod& code);
  void remove(const vm::CompiledMethod& code);

  [[nodiscard]] std::vector<vm::CompiledMethod*> brokenBy(const vm::Class& added) const;
  [[nodiscard]] std::vector<vm::CompiledMethod*> brokenBy(const vm::Object* callSite) const;

 private:
  struct OnHierarchy {
    vm::CompiledMethod* code;
    HierarchyAssumption assumption;
  };
  struct OnCallSite {
    vm::CompiledMethod* code;
    size_t constant;  // of the code, whose roots keep it current
  };
  std::unordered_map<const vm::Class*, std::vector<OnHierarchy>> onHierarchy_;
  std::unordered_map<const vm::CompiledMethod*, std::vector<const vm::Class*>> classesOf_;
  std::vector<OnCallSite> onCallSites_;
};

}  // namespace jit
