// Keeps a function listening for as long as some condition holds.
#pragma once

#include "hooks/hooks.h"

namespace hooks {

// Call this whenever the condition may have changed. A repeated call changes nothing. Returns whether the function now
// listens, which it cannot if the event is disabled.
template <typename Event, auto Listener>
bool listenIf(bool isNeeded) {
  void (*const call)(Event&, void*) = [](Event& event, void* /*data*/) { Listener(event); };
  if (isNeeded) return Hooks::add(call, nullptr);
  Hooks::remove(call, nullptr);
  return false;
}

}  // namespace hooks
