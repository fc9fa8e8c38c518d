#include "vm/runtime/execution_events.h"

#include <algorithm>

#include "hooks/exception_events.h"
#include "hooks/hooks.h"
#include "hooks/method_events.h"
#include "vm/model/loader.h"

namespace vm {
namespace {

using hooks::Hooks;

constinit std::atomic<bool> isJdkWatched = false;

// An agent selects methods by listening to MethodConsidered. If some agent listens to calls but makes no selection, or
// if no agent selects at all, then every method is watched by default.
bool watchesEveryMethod() {
  std::vector<hooks::ListenerTime> choosers = Hooks::channel<hooks::MethodConsidered>.times();
  for (const hooks::Channel* calls : {&Hooks::channel<hooks::MethodEntered>, &Hooks::channel<hooks::MethodExited>}) {
    for (const hooks::ListenerTime& listener : calls->times()) {
      auto isOfSameAgent = [&](const auto& chooser) {
        return chooser.registration.agent == listener.registration.agent;
      };
      if (std::none_of(choosers.begin(), choosers.end(), isOfSameAgent)) return true;
    }
  }
  return choosers.empty();
}

}  // namespace

void disableUnwantedEvents() {
  Hooks::channel<hooks::MethodEntered>.disable();
  Hooks::channel<hooks::MethodExited>.disable();
  Hooks::channel<hooks::ExceptionThrown>.disable();
  Hooks::channel<hooks::ExceptionCaught>.disable();
}

bool watchesMethods() { return Hooks::isEnabled<hooks::MethodEntered>() || Hooks::isEnabled<hooks::MethodExited>(); }

bool watchesJdkMethods() { return isJdkWatched; }

void considerMethods(std::span<Method> identities) {
  if (!watchesMethods()) return;
  bool watchesAll = watchesEveryMethod();
  for (Method& method : identities) {
    method.isWatched = Hooks::fire(hooks::MethodConsidered{&method, watchesAll}).isWatched;
    if (!method.isWatched) continue;
    if (method.holder->loader->isBoot()) isJdkWatched = true;
    // A leaf is called without a frame and fires no events, so a watched leaf is called as an ordinary native method.
    if (method.entry == MethodEntry::Leaf) method.entry = MethodEntry::Native;
  }
}

void fireMethodEntered(Thread& thread, const Method& method) {
  Hooks::fire(hooks::MethodEntered{&thread, &method.identity()});
}

void fireMethodExited(Thread& thread, const Method& method, bool isByException) {
  Hooks::fire(hooks::MethodExited{&thread, &method.identity(), isByException});
}

void fireExceptionThrown(Thread& thread, const Object* exception) {
  thread.debugging.hasUnreportedThrow = true;
  Hooks::fire(hooks::ExceptionThrown{&thread, &exception->type()});
}

void fireExceptionCaught(Thread& thread, const Object* exception, const Method& method, int32_t handlerBci) {
  Hooks::fire(hooks::ExceptionCaught{&thread, &exception->type(), &method.identity(), handlerBci});
}

}  // namespace vm
