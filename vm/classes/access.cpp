#include "vm/classes/access.h"

#include "vm/classes/class_resolution.h"
#include "vm/known/known.h"
#include "vm/runtime/exceptions.h"
#include "vm/runtime/modules.h"

namespace vm {
namespace {

bool listsAsMember(const Class& host, const Class& member) {
  const Class& version = host.newestVersion();
  ByteReader in(version.attribute("NestMembers").value_or(Bytes()));
  for (int left = in.u2(); left > 0; --left) {
    if (version.pool.className(in.u2()) == member.name) return true;
  }
  return false;
}

// Explains why the class is not in the nest that its NestHost attribute names. There is no problem if the claim holds.
Result<Problem> nestClaimProblem(Thread& thread, Class& type, uint16_t hostIndex) {
  Class* host = resolveClass(thread, type, hostIndex).value();
  if (host == nullptr) {
    if (pendingIs(thread, errors::kVirtualMachine)) return Thrown{};
    return Problem(fmt::format("Nest host resolution of {} with host {} failed: {}", type.externalName(),
                               type.pool.className(hostIndex)->text(), describeThrowable(thread.takeException())));
  }
  if (host->package == type.package && listsAsMember(*host, type)) return Problem();
  const char* fault = host->isArray()                 ? "host is not an instance class"
                      : host->package != type.package ? "types are in different packages"
                                                      : "current type is not listed as a nest member";
  return Problem(fmt::format("Type {} (loader: {}) is not a nest member of type {} (loader: {}): {}",
                             type.externalName(), describeLoader(*type.loader), host->externalName(),
                             describeLoader(*host->loader), fault));
}

// Returns the pool index in the NestHost attribute, or 0 if there is none. A hidden class's attribute is ignored,
// because the code that defines the class chooses its nest.
uint16_t claimedHostIndex(const Class& type) {
  std::optional<Bytes> claim = type.attribute("NestHost");
  return claim && !type.isHidden ? readU2(claim->data()) : 0;
}

}  // namespace

bool isMagicAccessor(const Class& type) {
  // display[1] is the ancestor just below Object. This reads the superclass's display, because `type` may not be laid
  // out yet.
  const Class* top = type.superclass == nullptr ? nullptr : type.superclass->display[1].get();
  return top != nullptr && known::MagicAccessorImpl::klass.is(*top) &&
         (type.loader->isBoot() || known::DelegatingClassLoader::klass.is(type.loader->object()->type()));
}

Problem classAccessProblem(const Class& user, Class& target) {
  const Class& element = target.innermostElement();
  if (element.isPrimitive() || element.package == user.package || isMagicAccessor(user)) return {};
  if (element.access.isPublic()) return moduleAccessProblem(user, element);
  return fmt::format("failed to access class {} from class {} ({})", element.externalName(), user.externalName(),
                     describeClassOrigins(element, user));
}

bool canAccessMember(const Class& user, const Class& named, const Class& holder, AccessFlags access) {
  if (access.isPublic() || &user == &holder) return true;
  if (access.isPrivate()) {
    if (user.nestHost != nullptr && user.nestHost == holder.nestHost) return true;
  } else if (user.package == holder.package) {
    return true;
  } else if (access.isProtected() && !user.isInterface() && user.isSubtypeOf(holder)) {
    if (access.isStatic() || named.isSubtypeOf(user) || user.isSubtypeOf(named)) return true;
  }
  return isMagicAccessor(user);
}

Result<Class*> nestHostOf(Thread& thread, Class& type) {
  if (Class* known = acquire(type.nestHost)) return known;
  Class* host = &type;
  if (uint16_t index = claimedHostIndex(type); index != 0 && !TRY(nestClaimProblem(thread, type, index)))
    host = peekClass(type, index);
  // Loading the host may fail for one thread and succeed for another. All threads must agree, so the first result wins.
  compareAndSet(type.nestHost, nullptr, host);
  return acquire(type.nestHost);
}

Result<std::string> explainRejectedNestClaims(Thread& thread, Class& first, Class& second) {
  std::string reasons;
  for (Class* type : {&first, &second}) {
    uint16_t index = claimedHostIndex(*type);
    if (index == 0 || type->nestHost != type) continue;
    Problem problem = TRY(nestClaimProblem(thread, *type, index));
    if (problem) reasons.append(reasons.empty() ? "" : ", ").append(problem.text());
  }
  return reasons.empty() ? reasons : fmt::format(", ({})", reasons);
}

}  // namespace vm
