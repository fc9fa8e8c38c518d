// Keeps a function listening for as long as some condition holds.
#pragma once

#include "hooks/hooks.h"

namespace hooks {

// Call this whenever the condition may have changed. A repeated call changes nothing.
template <typename Event, void (*Listener)(Event&)>
void listenIf(bool isNeeded) {
  void (*const call)(Event&, void*) = [](Event& event, void* /*data*/) { Listener(event); };
  isNeeded ? static_cast<void>(Hooks::add(call, nullptr)) : Hooks::remove(call, nullptr);
}

}  // namespace hooks
