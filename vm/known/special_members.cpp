#include "vm/known/special_members.h"

#include "vm/known/known.h"
#include "vm/model/loader.h"

namespace vm {

// A call site's target changes in setTarget, and the standard streams in System.setIn, setOut and setErr (JLS 17.5.4).
bool isSettableFinal(const Field& field) {
  if (!field.access.isStatic()) return known::CallSite::target.is(field);
  return known::System::in.is(field) || known::System::out.is(field) || known::System::err.is(field);
}

bool hasConstantFinals(const Class& type) {
  if (!type.loader->isBoot()) return false;
  const std::string_view package = packageOf(type.name->text());
  return package == "java/lang" || package == "java/lang/invoke" || package.starts_with("sun/invoke") ||
         package.starts_with("jdk/internal/foreign") || package == "jdk/internal/reflect" ||
         package == "jdk/internal/vm/vector" || package == "jdk/incubator/vector" ||
         known::AtomicIntegerFieldUpdaterImpl::klass.is(type) || known::AtomicReferenceFieldUpdaterImpl::klass.is(type);
}

// The collector may clear a referent. Another thread may close a shared memory scope, and it frees the memory once it
// has seen that this thread is between two accesses, so the next access must read the new state.
bool changesUnseen(const Field& field) {
  return field.isReferent() || known::SharedScope::state.is(field) || known::MemorySession::state.is(field);
}

// display[1] is the ancestor just below Object.
bool isEventClass(const Class& type) {
  const Class* top = type.superclass == nullptr ? nullptr : type.superclass->display[1].get();
  return top != nullptr && known::BaseEvent::klass.is(*top);
}

bool switchesStacks(const Method& method) {
  return method.access.isNative() &&
         (known::Continuation::enterSpecial.is(method) || known::Continuation::doYield.is(method));
}

bool isPrivilegedFrame(const Method& method) {
  return known::AccessController::executePrivileged.is(method) ||
         known::AccessController::executePrivilegedWithException.is(method);
}

}  // namespace vm
