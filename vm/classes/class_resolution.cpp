#include "vm/classes/class_resolution.h"

#include "vm/classes/access.h"
#include "vm/classes/loading.h"
#include "vm/classes/package_access.h"
#include "vm/classes/pool_entries.h"

namespace vm {

Result<Class*> resolveClass(Thread& thread, Class& user, uint16_t index) {
  return resolveOnce<Class>(thread, user, index, [&]() -> Result<Class*> {
    Class* found = TRY(loadClass(thread, *user.identity().loader, user.pool.className(index)));
    TRY(checkPackageAccess(thread, user.identity(), *found));
    if (Problem problem = classAccessProblem(user.identity(), *found))
      return raiseMessage(thread, errors::kIllegalAccess, problem.text());
    return found;
  });
}

Class* peekClass(Class& user, uint16_t index) {
  if (acquire(user.pool.entries[index].resolved) != 0) return resolvedAs<Class>(user, index);
  const Class& accessor = user.identity();
  Class* found = findLoadedClass(*accessor.loader, user.pool.className(index));
  if (found == nullptr || needsPackageCheck(accessor, *found) || classAccessProblem(accessor, *found)) return nullptr;
  return recordResolved(user, index, found);
}

bool hasResolved(const Class& user, const Class& element) {
  for (size_t index = 1; index < user.pool.entries.size(); ++index) {
    Class* type = user.pool.tag(index) == Tag::Class ? resolvedAs<Class>(user, index) : nullptr;
    if (type != nullptr && &type->innermostElement() == &element) return true;
  }
  return false;
}

}  // namespace vm
