#include "vm/classes/access.h"

#include "vm/classes/modules.h"
#include "vm/classes/resolution.h"
#include "vm/runtime/exceptions.h"

namespace vm {
namespace {

bool listsAsMember(const Class& host, const Class& member) {
  ByteReader in(host.attribute("NestMembers").value_or(Bytes()));
  for (int left = in.u2(); left > 0; --left) {
    if (host.pool.className(in.u2()) == member.name) return true;
  }
  return false;
}

}  // namespace

bool isMagicAccessor(const Class& type) {
  // The superclass is asked, since a class whose access is being checked may not be laid out yet.
  const Class* top = type.superclass == nullptr ? nullptr : type.superclass->display[1].get();
  return top != nullptr && top->name->is("jdk/internal/reflect/MagicAccessorImpl") && top->loader->isBoot() &&
         (type.loader->isBoot() ||
          type.loader->object()->type().name->is("jdk/internal/reflect/DelegatingClassLoader"));
}

Problem classAccessProblem(const Class& user, Class& target) {
  const Class& element = target.innermostElement();
  if (element.isPrimitive() || element.package == user.package || isMagicAccessor(user)) return {};
  if (element.access.isPublic()) return moduleAccessProblem(user, element);
  return fmt::format(
      "failed to access class {} from class {}, as it is not public and they are in different run-time packages",
      element.externalName(), user.externalName());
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
  if (std::optional<Bytes> claim = type.attribute("NestHost")) {
    Class* claimed = resolveClass(thread, type, readU2(claim->data())).value();
    if (pendingIs(thread, errors::kVirtualMachine)) return Thrown{};
    thread.takeException();
    if (claimed != nullptr && claimed->package == type.package && listsAsMember(*claimed, type)) host = claimed;
  }
  publish(type.nestHost, host);
  return host;
}

}  // namespace vm
