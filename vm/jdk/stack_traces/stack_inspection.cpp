// What the JDK learns from the current stack: callers, StackWalker, and the security manager's contexts.
#include <algorithm>
#include <optional>

#include "vm/classes/loading.h"
#include "vm/jdk/builders/builders.h"
#include "vm/jdk/invoke/member_names.h"
#include "vm/jdk/reflection/reflection.h"
#include "vm/jdk/stack_traces/live_frame.h"
#include "vm/jdk/stack_traces/natives.h"
#include "vm/jdk/stack_traces/stack_trace.h"
#include "vm/linking/method_handles.h"
#include "vm/runtime/backtrace.h"
#include "vm/runtime/exceptions.h"
#include "vm/runtime/mirrors.h"
#include "vm/stack/stack_walker.h"
#include "vm/threads/thread_object.h"

namespace vm {
namespace {

constexpr auto kWalker = "java/lang/StackStreamFactory$AbstractStackWalker";
constexpr auto kController = "java/security/AccessController";
constexpr auto kContext = "java/security/AccessControlContext";

constinit KnownMethod doStackWalk{kWalker, "doStackWalk", "(JIIII)Ljava/lang/Object;"};
constinit KnownField<> frameMember{"java/lang/StackFrameInfo", "memberName"};
constinit KnownField<int32_t> frameBci{"java/lang/StackFrameInfo", "bci"};
constinit KnownClass domainClass{"java/security/ProtectionDomain"};
constinit KnownClass contextClass{kContext};
constinit KnownField<> contextDomains{kContext, "context"};
constinit KnownField<> contextPrivileged{kContext, "privilegedContext"};
constinit KnownField<bool> contextIsPrivileged{kContext, "isPrivileged"};
constinit KnownField<bool> contextIsAuthorized{kContext, "isAuthorized"};
constinit KnownField<> inheritedContext{"java/lang/Thread", "inheritedAccessControlContext"};

Result<Ref<Object>> getCallerClass(Thread& thread) {
  int depth = 0;  // 0 is this native, and 1 the method that wants to know
  const Method* asker = nullptr;
  const Class* caller = nullptr;
  walkStack(thread, [&](const Activation& frame) {
    if (depth == 1) asker = frame.method;
    if (depth++ < 2 || isReflectionFrame(*frame.method)) return Walk::Continue;
    caller = frame.method->holder;
    return Walk::Stop;
  });
  if (asker != nullptr && !asker->isCallerSensitive) {
    return raise(thread, errors::kInternal, "CallerSensitive annotation expected at frame 1");
  }
  return caller == nullptr ? nullptr : caller->mirror();
}

Ref<Object> latestUserDefinedLoader(Thread& thread) {
  Ref<Object> found;
  walkStack(thread, [&](const Activation& frame) {
    const Loader& loader = *frame.method->holder->loader;
    if (loader.isPrivileged || isReflectionFrame(*frame.method)) return Walk::Continue;
    found = loader.object();
    return Walk::Stop;
  });
  return found;
}

Result<Ref<Array>> getClassContext(Thread& thread, Handle<Object> /*manager*/) {
  std::vector<Class*> classes;
  walkStack(thread, [&](const Activation& frame) {
    if (!frame.method->access.isNative() && !isReflectionFrame(*frame.method)) classes.push_back(frame.method->holder);
    return Walk::Continue;
  });
  return buildClassArray(thread, classes);
}

// One walk of a StackWalker. It lives in the frame of callStackWalk, and the JDK holds its address meanwhile.
class WalkerCursor {
 public:
  WalkerCursor(Thread& thread, int64_t mode, int32_t skipped) : mode_(mode), skipped_(skipped), nesting_(++openWalks) {
    if ((mode & kLiveFrames) != 0) liveHandles_.emplace();
    collect(thread, kFirstFrames);
  }
  ~WalkerCursor() { --openWalks; }
  WalkerCursor(const WalkerCursor&) = delete;
  WalkerCursor& operator=(const WalkerCursor&) = delete;

  // Returns the index after the last that it filled.
  Result<int32_t> fill(Thread& thread, Handle<Array> buffer, int32_t start, int32_t count) {
    if ((mode_ & kGetCallerClass) != 0 && next_ == 0 && !frames_.empty() && frames_[0].method->isCallerSensitive) {
      return raise(thread, errors::kUnsupportedOperation,
                   "StackWalker::getCallerClass called from @CallerSensitive '{}' method",
                   frames_[0].method->sourceSignature());
    }
    if (frames_.size() == kFirstFrames && next_ + count > kFirstFrames) collect(thread, SIZE_MAX);
    int32_t index = start;
    for (; index < std::min(start + count, buffer->length) && next_ < frames_.size(); ++index) {
      const Activation& frame = frames_[next_++];
      if ((mode_ & kClassesOnly) != 0) {
        buffer->store(index, frame.method->holder->mirror());
      } else {
        initMemberName(frameMember.get(buffer->load(index)), *frame.method);
        frameBci.set(buffer->load(index), frame.bci);
        if (!liveHandles_) continue;
        HandleScope scope(thread);
        TRY(liveFrames_[next_ - 1].describeIn(thread, scope.hold(buffer->load(index))));
      }
    }
    return index;
  }

 private:
  // Most walks want only a caller or two, and should not pay for the depth of the stack.
  static constexpr size_t kFirstFrames = 16;
  static constexpr int64_t kClassesOnly = 0x2;
  static constexpr int64_t kGetCallerClass = 0x4;
  static constexpr int64_t kShowHiddenFrames = 0x20;
  static constexpr int64_t kLiveFrames = 0x100;

  static bool isWalkerClass(const Class& type) {
    return type.name->is("java/lang/StackWalker") || type.name->is(kWalker) ||
           (type.superclass != nullptr && type.superclass->name->is(kWalker));
  }

  // The walk starts at its own callStackWalk, which is below that of any walk that was begun inside it.
  void collect(Thread& thread, size_t limit) {
    bool showsHidden = (mode_ & kShowHiddenFrames) != 0 && (mode_ & kGetCallerClass) == 0;
    int starts = openWalks - nesting_ + 1;
    int32_t skipped = skipped_;
    bool isInWalker = true;
    frames_.clear();
    liveFrames_.clear();
    auto visit = [&](const Activation& frame) {
      const Method& method = *frame.method;
      if (starts > 0 && method.access.isNative() && method.holder->name->is(kWalker) &&
          method.name->is("callStackWalk"))
        --starts;
      if (starts > 0) return Walk::Continue;
      isInWalker = isInWalker && isWalkerClass(*method.holder);
      if (isInWalker || skipped-- > 0) return Walk::Continue;
      if (method.isHidden && !showsHidden) return Walk::Continue;
      frames_.push_back(frame);
      if (liveHandles_) liveFrames_.emplace_back(frame, *liveHandles_);
      return frames_.size() < limit ? Walk::Continue : Walk::Stop;
    };
    walkStack(thread, visit, liveHandles_ ? Detail::Everything : Detail::Position);
  }

  static inline constinit thread_local int openWalks = 0;

  int64_t mode_;
  int32_t skipped_;
  int nesting_;
  std::vector<Activation> frames_;
  std::optional<HandleList> liveHandles_;  // only in a walk for LiveStackFrames
  std::vector<LiveFrame> liveFrames_;
  size_t next_ = 0;
};

Result<Ref<Object>> callStackWalk(Thread& thread, Handle<Object> walker, int64_t mode, int32_t skipped, int32_t count,
                                  int32_t start, Handle<Array> buffer) {
  WalkerCursor cursor(thread, mode, skipped);
  int32_t end = TRY(cursor.fill(thread, buffer, start, count));
  return doStackWalk.call<Ref<Object>>(thread, walker, reinterpret_cast<int64_t>(&cursor), skipped, count, start, end);
}

Result<int32_t> fetchStackFrames(Thread& thread, Handle<Object> /*walker*/, int64_t /*mode*/, int64_t anchor,
                                 int32_t count, int32_t start, Handle<Array> buffer) {
  return reinterpret_cast<WalkerCursor*>(anchor)->fill(thread, buffer, start, count);
}

Result<> initElement(Thread& thread, Handle<Object> element, Handle<Object> frame) {
  return fillStackTraceElement(thread, element,
                               {invoke_fields::memberMethod.get(frameMember.get(frame)), frameBci.get(frame)});
}

bool isPrivilegeFrame(const Method& method) {
  return method.name->is("executePrivileged") && method.holder->name->is(kController);
}

// The arguments of the newest executePrivileged(action, context, caller), a method that is always interpreted.
const Slot* privilegeArguments(const Thread& thread) {
  const Frame* frame = thread.stack.frame;
  while (frame->method == nullptr || !isPrivilegeFrame(*frame->method)) {
    VM_CHECK(frame != thread.stack.oldestFrame);
    ++frame;
  }
  return frame->slots;
}

// The protection domains on the stack, down to the caller of the newest doPrivileged. Null if all are the system's.
Result<Ref<Object>> getStackContext(Thread& thread) {
  std::vector<Handle<Object>> domains;
  Handle<Object> privilegedContext;
  bool isPrivileged = false;
  walkStack(thread, [&](const Activation& frame) {
    Ref<Object> mirror = frame.method->holder->mirror();
    isPrivileged = isPrivilegeFrame(*frame.method);
    if (isPrivileged) {
      const Slot* arguments = privilegeArguments(thread);
      privilegedContext = thread.hold(Ref<Object>(arguments[1].object()));
      if (arguments[2].object() != nullptr) mirror = Ref<Object>(arguments[2].object());
    }
    Ref<Object> domain = mirror::protectionDomain.get(mirror);
    if (domain && std::ranges::count(domains, domain, &Handle<Object>::get) == 0)
      domains.push_back(thread.hold(domain));
    return isPrivileged ? Walk::Stop : Walk::Continue;
  });
  if (domains.empty() && isPrivileged && !privilegedContext) return nullptr;

  Handle<Object> context = thread.hold(TRY(contextClass.allocate(thread)));
  if (!domains.empty()) {
    Ref<Array> array = TRY(buildObjectArray(thread, *TRY(domainClass.load(thread)), domains));
    contextDomains.set(context, array);
  }
  contextPrivileged.set(context, privilegedContext);
  contextIsPrivileged.set(context, isPrivileged);
  contextIsAuthorized.set(context, true);
  return context.get();
}

Ref<Object> getInheritedContext(Thread& thread) { return inheritedContext.get(objectOf(thread)); }

// Being passed here is what keeps an argument of executePrivileged alive in its frame.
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
