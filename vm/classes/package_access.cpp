#include "vm/classes/package_access.h"

#include <algorithm>

#include "vm/classes/class_resolution.h"
#include "vm/known/known.h"
#include "vm/model/loader.h"
#include "vm/runtime/exceptions.h"
#include "vm/runtime/mirrors.h"

namespace vm {
namespace {

// A question that this thread is putting to the manager. The manager's own code may need the same class in order to
// answer, and must then be let through.
struct OpenQuestion {
  const Loader* loader;
  Handle<Object> domain;
  const Class* target;
  const OpenQuestion* outer;
};
constinit thread_local const OpenQuestion* innermostQuestion = nullptr;

bool isBeingAsked(const Loader& loader, Handle<Object> domain, const Class& target) {
  for (const OpenQuestion* open = innermostQuestion; open != nullptr; open = open->outer) {
    if (open->loader == &loader && open->target == &target && open->domain.get() == domain.get()) return true;
  }
  return false;
}

Ref<Object> domainOf(const Class& type) { return known::Class::vmProtectionDomain.get(type.mirror()); }

bool hasManager() { return static_cast<bool>(known::System::security.get(known::System::klass.ifLoaded()->mirror())); }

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

// A domain keeps the classes that it was given before, such as those from before the manager was installed. Searching
// for them after a refusal spares resolution the cost of a record.
bool wasGivenBefore(const Loader& loader, Ref<Object> domain, const Class& element) {
  for (Class* user = acquire(loader.firstDefined); user != nullptr; user = user->nextInLoader) {
    if (domainOf(*user) == domain && wasGivenTo(*user, element)) return true;
  }
  return false;
}

}  // namespace

bool needsPackageCheck(const Class& user, Class& target) {
  const port::NoSafepointScope noSafepoint;
  return !user.loader->isBoot() && hasManager() && isForeign(domainOf(user), target.innermostElement());
}

Result<> checkPackageAccess(Thread& thread, Loader& loader, Handle<Object> domain, Class& target) {
  const Class& element = target.innermostElement();
  if (loader.isBoot() || !hasManager() || !isForeign(domain, element) || isBeingAsked(*loader.host, domain, element))
    return {};
  HandleScope scope(thread);
  OpenQuestion question{loader.host, domain, &element, innermostQuestion};
  innermostQuestion = &question;
  Result<> answer = known::ClassLoader::checkPackageAccess.call(thread, scope.hold(loader.object()),
                                                                scope.hold(element.mirror()), domain);
  innermostQuestion = question.outer;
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
  // It was let through only so that the manager can answer, and the answer may be no.
  if (isBeingAsked(*user.loader->host, scope.hold(domainOf(user)), element)) return {};
  const port::LockGuard guard(user.loader->lock);
  if (user.givenClasses == nullptr) publish(user.givenClasses, user.loader->arena.make<GivenClasses>());
  user.givenClasses->byName.set(user.loader->lock, user.loader->arena, element.name, &element);
  return {};
}

}  // namespace vm
