#pragma once

#include <string_view>

namespace hooks {

// On the thread that is about to get an OutOfMemoryError. Listeners must not allocate Java objects.
struct OutOfMemory {
  std::string_view message;
};

// On SIGQUIT, in the thread that dispatches signals. Listeners may reach a safepoint.
struct QuitRequested {};

// Once, after the shutdown hooks and just before the process ends. Other threads may still be running.
struct VmExiting {
  int status;
};

}  // namespace hooks
