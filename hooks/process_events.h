#pragma once

namespace hooks {

// Once, after the shutdown hooks and just before the process ends. Other threads may still be running.
struct VmExiting {
  int status;
};

}  // namespace hooks
