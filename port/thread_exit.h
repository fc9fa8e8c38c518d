// Work that is due when a thread ends.
#pragma once

namespace port {

// Unlike the destructor of a thread_local, this runs again if the thread asks again while it is ending, as it may from
// the cleanup of some other library.
class ThreadExitAction {
 public:
  explicit ThreadExitAction(void (*action)(void* data));

  // `data` must not be null.
  void scheduleForThisThread(void* data) const;

 private:
  unsigned key_ = 0;
};

}  // namespace port
