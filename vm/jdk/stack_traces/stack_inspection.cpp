// The native methods through which the JDK inspects the current stack: finding callers, StackWalker, and the security
// manager's access control contexts.
#include <algorithm>
#include <optional>

#include "vm/classes/loading.h"
#include "vm/jdk/builders/builders.h"
#include "vm/jdk/invoke/member_names.h"
#include "vm/jdk/reflection/reflection.h"
#include "vm/jdk/stack_traces/live_frame.h"
#include "vm/jdk/stack_traces/natives.h"
#include "vm/jdk/stack_traces/stack_trace.h"
#include "vm/known/known.h"
#include "vm/known/special_members.h"
#include "vm/linking/method_handles.h"
#include "vm/runtime/backtrace.h"
#include "vm/runtime/exceptions.h"
#include "vm/runtime/mirrors.h"
#include "vm/stack/frame_cursor.h"
#include "vm/threads/thread_object.h"

namespace vm {
namespace {

constexpr auto kWalker = "java/lang/StackStreamFactory$AbstractStackWalker";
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

// The state of one walk by a StackWalker. It lives in the C++ frame of callStackWalk, which calls back into Java and
// passes its address as the "anchor". The JDK hands the anchor to fetchStackFrames for each further batch of frames. A
// batch resumes where the last batch stopped, so a walk pays only for the frames that it asks for.
class BatchedWalk {
 public:
  BatchedWalk(const Thread& thread, int64_t mode, int32_t skipped) : mode_(mode), frame_(thread) {
    while (frame_ && isWalkerClass(*frame_.method().holder)) frame_.next();
    for (; frame_ && skipped > 0; --skipped) frame_.next();
    skipHiddenFrames();
  }

  // A @CallerSensitive method may not call StackWalker.getCallerClass. Call this before the first batch.
  Result<> checkNotCallerSensitive(Thread& thread) const {
    if ((mode_ & kGetCallerClass) == 0 || !frame_ || !frame_.method().isCallerSensitive) return {};
    return raise(thread, errors::kUnsupportedOperation,
                 "StackWalker::getCallerClass called from @CallerSensitive '{}' method",
                 frame_.method().sourceSignature());
  }

  // Returns the index after the last element that it filled.
  Result<int32_t> fill(Thread& thread, Handle<Array> buffer, int32_t start, int32_t count) {
    int32_t index = start;
    for (; index < std::min(start + count, buffer->length) && frame_; ++index) {
      TRY(describeFrame(thread, buffer, index));
      frame_.next();
      skipHiddenFrames();
    }
    return index;
  }

 private:
  // The bits of `mode`, as StackStreamFactory defines them.
  static constexpr int64_t kClassesOnly = 0x2;
  static constexpr int64_t kGetCallerClass = 0x4;
  static constexpr int64_t kShowHiddenFrames = 0x20;
  static constexpr int64_t kLiveFrames = 0x100;

  static bool isWalkerClass(const Class& type) {
    return known::StackWalker::klass.is(type) || known::AbstractStackWalker::klass.is(type) ||
           (type.superclass != nullptr && known::AbstractStackWalker::klass.is(*type.superclass));
  }

  void skipHiddenFrames() {
    if ((mode_ & kShowHiddenFrames) != 0 && (mode_ & kGetCallerClass) == 0) return;
    while (frame_ && frame_.method().isHidden) frame_.next();
  }

  Result<> describeFrame(Thread& thread, Handle<Array> buffer, int32_t index) const {
    if ((mode_ & kClassesOnly) != 0) {
      buffer->store(index, frame_.method().holder->mirror());
      return {};
    }
    HandleScope scope(thread);
    Handle<Object> info = scope.hold(buffer->load(index));
    initMemberName(known::StackFrameInfo::memberName.get(info), frame_.method());
    known::StackFrameInfo::bci.set(info, frame_.bci());
    return (mode_ & kLiveFrames) != 0 ? describeLiveFrame(thread, frame_, info) : Result<>();
  }

  int64_t mode_;
  FrameCursor frame_;  // the next frame to report
};

Result<Ref<Object>> callStackWalk(Thread& thread, Handle<Object> walker, int64_t mode, int32_t skipped, int32_t count,
                                  int32_t start, Handle<Array> buffer) {
  BatchedWalk walk(thread, mode, skipped);
  TRY(walk.checkNotCallerSensitive(thread));
  int32_t end = TRY(walk.fill(thread, buffer, start, count));
  return known::AbstractStackWalker::doStackWalk.call<Ref<Object>>(thread, walker, reinterpret_cast<int64_t>(&walk),
                                                                   skipped, count, start, end);
}

Result<int32_t> fetchStackFrames(Thread& thread, Handle<Object> /*walker*/, int64_t /*mode*/, int64_t anchor,
                                 int32_t count, int32_t start, Handle<Array> buffer) {
  return reinterpret_cast<BatchedWalk*>(anchor)->fill(thread, buffer, start, count);
}

Result<> initElement(Thread& thread, Handle<Object> element, Handle<Object> frame) {
  return fillStackTraceElement(thread, element,
                               {known::MemberName::vmMethod.get(known::StackFrameInfo::memberName.get(frame)),
                                known::StackFrameInfo::bci.get(frame)});
}

// Collects the protection domains on the stack, from the newest frame to the caller of the newest doPrivileged. System
// classes have no domain. Returns null, which grants everything, if only system code lies above a doPrivileged that was
// given no context.
Result<Ref<Object>> getStackContext(Thread& thread) {
  std::vector<Handle<Object>> domains;
  Handle<Object> privilegedContext;
  bool isPrivileged = false;
  for (FrameCursor frame(thread); frame && !isPrivileged; frame.next()) {
    Ref<Object> mirror = frame.method().holder->mirror();
    isPrivileged = isPrivilegedFrame(frame.method());
    if (isPrivileged) {
      // The locals are those of executePrivileged(action, context, caller), a method that is always interpreted.
      privilegedContext = thread.hold(Ref<Object>(frame.local(1).object()));
      if (Object* caller = frame.local(2).object()) mirror = Ref<Object>(caller);
    }
    Ref<Object> domain = known::Class::vmProtectionDomain.get(mirror);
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
  return known::Thread::inheritedAccessControlContext.get(objectOf(thread));
}

// executePrivileged passes its arguments here after the action has run. That keeps them live in its frame, where
// getStackContext reads them.
void keepAlive(Object* /*argument*/) {}

}  // namespace

void bindStackInspectionNatives(NativeTable& natives) {
  natives.bind<getCallerClass>("jdk/internal/reflect/Reflection", "getCallerClass");
  natives.bind<latestUserDefinedLoader>("jdk/internal/misc/VM", "latestUserDefinedLoader0");
  natives.bind<getClassContext>("java/lang/SecurityManager", "getClassContext");
  natives.bind<callStackWalk>(kWalker, "callStackWalk");
  natives.bind<fetchStackFrames>(kWalker, "fetchStackFrames");
  natives.bind<initElement>("java/lang/StackTraceElement", "initStackTraceElement");
  natives.bind<getStackContext>(kController, "getStackAccessControlContext");
  natives.bind<getInheritedContext>(kController, "getInheritedAccessControlContext");
  natives.bindLeaf<keepAlive>(kController, "ensureMaterializedForStackWalk");
}

}  // namespace vm
