// Under a security manager, code may name a class only if its protection domain may use that class's package. The VM
// must ask, because a class loader need not, and is not consulted about a name that it knows already.
#pragma once

#include "vm/model/class.h"
#include "vm/model/result.h"
#include "vm/model/symbol_map.h"

namespace vm {

// The classes of other domains that were loaded on behalf of a class, other than through its constant pool: for the
// verifier or reflection, for example. Its domain may go on using them, whatever a manager says later.
struct GivenClasses {
  SymbolMap<const Class> byName;
};

// For code that `loader` defined in `domain`, which may be null. Throws what the security manager throws.
Result<> checkPackageAccess(Thread& thread, Loader& loader, Handle<Object> domain, Class& target);
Result<> checkPackageAccess(Thread& thread, const Class& user, Class& target);

// The same, and if that succeeds adds it to the GivenClasses. The loader of `user` must know `target`.
Result<> giveClass(Thread& thread, const Class& user, Class& target);

// False if checkPackageAccess has nothing to do. Never blocks or collects.
bool needsPackageCheck(const Class& user, Class& target);

}  // namespace vm
