// Remembers an object that a thread has made from its own stack, such as a backtrace, for when the stack is the same
// again. A loop that throws then pays for decoding its frames only once between two collections.
//
// The objects are not roots. They are forgotten whenever the world is stopped, and until then neither they nor the code
// that the frames name can move or be freed (see worldStops).
#pragma once

#include <cstdint>

#include "vm/model/thread.h"

namespace vm {

class StackMemo {
 public:
  // Takes a fingerprint of the current thread's frames, and of whatever else the object depends on.
  StackMemo(const Thread& thread, const void* subject, uint64_t detail = 0);

  [[nodiscard]] Ref<Object> find() const;  // null if there is none
  // The object must have been made since this memo was, and must never change.
  void remember(Ref<Object> object) const;

 private:
  __extension__ using Fingerprint = unsigned __int128;
  struct Entry;

  void add(uint64_t word);
  [[nodiscard]] Entry& entry() const;

  Fingerprint fingerprint_ = 0;
  uint64_t stops_;
  bool isTooDeep_ = false;
};

}  // namespace vm
