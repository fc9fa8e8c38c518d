// Under a security manager, code may name a class only if its protection domain may use that class's package. The VM
// must ask, because a class loader need not, and is not consulted about a name that it knows already.
#pragma once

#include "vm/model/class.h"
#include "vm/model/result.h"
#include "vm/model/symbol_map.h"

namespace vm {

// The classes of other protection domains that were loaded on behalf of a class without going through its constant
// pool, for example by the verifier or by reflection. The class's domain may keep using them, even if a security
// manager would later refuse.
struct GivenClasses {
  SymbolMap<const Class> byName;
};

// Checks that code which `loader` defined in `domain` may use `target`, and throws whatever the security manager
// throws. `domain` may be null.
Result<> checkPackageAccess(Thread& thread, Loader& loader, Handle<Object> domain, Class& target);
Result<> checkPackageAccess(Thread& thread, const Class& user, Class& target);

// Makes the same check, and on success adds `target` to the GivenClasses of `user`. The loader of `user` must already
// have loaded `target`.
Result<> giveClass(Thread& thread, const Class& user, Class& target);

// False if checkPackageAccess has nothing to do. Never blocks or collects.
bool needsPackageCheck(const Class& user, Class& target);

}  // namespace vm
