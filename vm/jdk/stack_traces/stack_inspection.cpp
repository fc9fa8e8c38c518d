// The native methods through which the JDK inspects the current stack: finding callers, and the security
// manager's access control contexts.
#include <algorithm>

#include "vm/classes/loading.h"
#include "vm/jdk/builders/builders.h"
#include "vm/jdk/reflection/reflection.h"
#include "vm/jdk/stack_traces/natives.h"
#include "vm/known/known.h"
#include "vm/known/special_members.h"
#include "vm/known/tables/intrinsics.h"
#include "vm/runtime/exceptions.h"
#include "vm/runtime/mirrors.h"
#include "vm/stack/frame_cursor.h"

namespace vm {
namespace {

constexpr auto kController = "java/security/AccessController";

Result<Ref<Object>> getCallerClass(Thread& thread) {
  FrameCursor frame(thread);
  frame.next();  // skip this native, to reach the method that asks for its caller
  if (!frame) return nullptr;
  if (!frame.method().isCallerSensitive)
    return raise(thread, errors::kInternal, "CallerSensitive annotation expected at frame 1");
  for (frame.next(); frame; frame.next()) {
    if (!isReflectionFrame(frame.method())) return frame.method().holder->mirror();
  }
  return nullptr;
}

Ref<Object> latestUserDefinedLoader(Thread& thread) {
  for (FrameCursor frame(thread); frame; frame.next()) {
    const Loader& loader = *frame.method().holder->loader;
    if (!loader.isPrivileged && !isReflectionFrame(frame.method())) return loader.object();
  }
  return nullptr;
}

Result<Ref<Array>> getClassContext(Thread& thread, Handle<Object> /*manager*/) {
  std::vector<Class*> classes;
  for (FrameCursor frame(thread); frame; frame.next()) {
    const Method& method = frame.method();
    if (!method.access.isNative() && !isReflectionFrame(method)) classes.push_back(method.holder);
  }
  return buildClassArray(thread, classes);
}

// Collects the protection domains on the stack, from the newest frame to the caller of the newest doPrivileged. System
// classes have no domain. Returns null, which grants everything, if only system code lies above a doPrivileged that was
// given no context.
Result<Ref<Object>> getStackContext(Thread& thread) {
  std::vector<Handle<Object>> domains;
  Handle<Object> privilegedContext;
  bool isPrivileged = false;
  for (FrameCursor frame(thread, StackOwner::CurrentThread); frame && !isPrivileged; frame.next()) {
    Ref<Object> mirror = frame.method().holder->mirror();
    isPrivileged = isPrivilegedFrame(frame.method());
    if (isPrivileged) {
      // The locals are those of executePrivileged(action, context, caller), which compiled code keeps too.
      privilegedContext = thread.hold(Ref<Object>(frame.local(1).object()));
      if (Object* caller = frame.local(2).object()) mirror = Ref<Object>(caller);
    }
    Ref<Object> domain = protectionDomainOf(mirror);
    if (domain && std::ranges::count(domains, domain, &Handle<Object>::get) == 0)
      domains.push_back(thread.hold(domain));
  }
  if (domains.empty() && isPrivileged && !privilegedContext) return nullptr;

  Handle<Object> context = thread.hold(TRY(known::AccessControlContext::klass.allocate(thread)));
  if (!domains.empty()) {
    Ref<Array> array = TRY(buildObjectArray(thread, *TRY(known::ProtectionDomain::klass.load(thread)), domains));
    known::AccessControlContext::context.set(context, array);
  }
  known::AccessControlContext::privilegedContext.set(context, privilegedContext);
  known::AccessControlContext::isPrivileged.set(context, isPrivileged);
  known::AccessControlContext::isAuthorized.set(context, true);
  return context.get();
}

Ref<Object> getInheritedContext(Thread& thread) {
  return known::Thread::inheritedAccessControlContext.get(Ref<Object>(thread.currentThread));
}

// executePrivileged passes its arguments here after the action has run. That keeps them live in its frame, where
// getStackContext reads them. A frame that binds scoped values passes its bindings, so that they stay a real object.
void keepAlive(Object* /*argument*/) {}

}  // namespace

void bindStackInspectionNatives(NativeTable& natives) {
  natives.bind<getCallerClass>("jdk/internal/reflect/Reflection", "getCallerClass");
  natives.bind<latestUserDefinedLoader>("jdk/internal/misc/VM", "latestUserDefinedLoader0");
  natives.bind<getClassContext>("java/lang/SecurityManager", "getClassContext", kUntil21);
  natives.bind<getStackContext>(kController, "getStackAccessControlContext", kUntil21);
  natives.bind<getInheritedContext>(kController, "getInheritedAccessControlContext", kUntil21);
  natives.bindLeaf<keepAlive>(Intrinsic::AccessController_ensureMaterialized);
  natives.bindLeaf<keepAlive>(Intrinsic::Thread_ensureMaterialized);
}

}  // namespace vm
