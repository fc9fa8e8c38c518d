#include "vm/classes/package_access.h"

#include <algorithm>

#include "vm/classes/class_resolution.h"
#include "vm/known/known.h"
#include "vm/model/loader.h"
#include "vm/runtime/exceptions.h"
#include "vm/runtime/mirrors.h"

namespace vm {
namespace {

// A call of the security manager that this thread has in progress. The manager's own code may need the very class that
// it is checking. That nested use is allowed, because checking it too would recurse for ever.
struct PendingCheck {
  const Loader* loader;
  Handle<Object> domain;
  const Class* target;
  const PendingCheck* outer;
};
constinit thread_local const PendingCheck* innermostCheck = nullptr;

bool isBeingChecked(const Loader& loader, Handle<Object> domain, const Class& target) {
  for (const PendingCheck* open = innermostCheck; open != nullptr; open = open->outer) {
    if (open->loader == &loader && open->target == &target && open->domain.get() == domain.get()) return true;
  }
  return false;
}

Ref<Object> domainOf(const Class& type) { return protectionDomainOf(type.mirror()); }

bool hasSecurityManager() { return known::System::security.exists() && known::System::security.getStatic(); }

// Whether code in `domain` needs a check to use `element`. A null domain has all permissions.
bool isForeign(Ref<Object> domain, const Class& element) {
  return domain && !element.isPrimitive() && domain != domainOf(element);
}

bool isRecorded(const Class& user, const Class& element) {
  const GivenClasses* given = acquire(user.givenClasses);
  return given != nullptr && given->byName.find(element.name) == &element;
}

bool wasGivenTo(const Class& user, const Class& element) {
  return user.superclass == &element || std::ranges::count(user.directInterfaces, &element) != 0 ||
         isRecorded(user, element) || hasResolved(user, element);
}

// Whether some class of the domain already uses `element`, perhaps from before the security manager was installed. Such
// a class stays accessible. This slow search runs only after a refusal, so resolution need not keep a record.
bool wasGivenBefore(const Loader& loader, Ref<Object> domain, const Class& element) {
  for (Class* user = acquire(loader.firstDefined); user != nullptr; user = user->nextInLoader) {
    if (domainOf(*user) == domain && wasGivenTo(*user, element)) return true;
  }
  return false;
}

}  // namespace

bool needsPackageCheck(const Class& user, Class& target) {
  const port::NoSafepointScope noSafepoint;
  return !user.loader->isBoot() && hasSecurityManager() && isForeign(domainOf(user), target.innermostElement());
}

Result<> checkPackageAccess(Thread& thread, Loader& loader, Handle<Object> domain, Class& target) {
  const Class& element = target.innermostElement();
  if (loader.isBoot() || !hasSecurityManager() || !isForeign(domain, element) ||
      isBeingChecked(*loader.host, domain, element))
    return {};
  HandleScope scope(thread);
  PendingCheck check{loader.host, domain, &element, innermostCheck};
  innermostCheck = &check;
  Result<> answer = known::ClassLoader::checkPackageAccess.call(thread, scope.hold(loader.object()),
                                                                scope.hold(element.mirror()), domain);
  innermostCheck = check.outer;
  if (!pendingIs(thread, errors::kSecurity) || !wasGivenBefore(*loader.host, domain, element)) return answer;
  thread.takeException();
  return {};
}

Result<> checkPackageAccess(Thread& thread, const Class& user, Class& target) {
  if (!needsPackageCheck(user, target)) return {};
  HandleScope scope(thread);
  return checkPackageAccess(thread, *user.loader, scope.hold(domainOf(user)), target);
}

Result<> giveClass(Thread& thread, const Class& user, Class& target) {
  const Class& element = target.innermostElement();
  if (user.loader->isBoot() || !isForeign(domainOf(user), element)) return {};
  TRY(checkPackageAccess(thread, user, target));
  if (isRecorded(user, element)) return {};
  HandleScope scope(thread);
  // A nested use is not recorded. It was allowed only so that the security manager can run, and the manager may yet
  // refuse.
  if (isBeingChecked(*user.loader->host, scope.hold(domainOf(user)), element)) return {};
  const port::LockGuard guard(user.loader->lock);
  if (user.givenClasses == nullptr) publish(user.givenClasses, user.loader->arena.make<GivenClasses>());
  user.givenClasses->byName.set(user.loader->lock, user.loader->arena, element.name, &element);
  return {};
}

}  // namespace vm
