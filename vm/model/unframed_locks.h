// The locks of one thread that no slot of a frame records: those of JNI's MonitorEnter, and those of a method whose
// depth of locking depends on the path. A header names its owner by a lock id, which a later thread will be given, so
// none of these may outlive its thread.
#pragma once

#include <cstdint>
#include <map>
#include <vector>

#include "vm/model/thread.h"

namespace vm {

// Only the thread itself changes it, while Running.
class UnframedLocks {
 public:
  // Each entry has a taker: the interpreter's frame, or this.
  static constexpr const Frame* kByJni = nullptr;

  static UnframedLocks& of(Thread& thread);
  ~UnframedLocks();
  UnframedLocks(const UnframedLocks&) = delete;
  UnframedLocks& operator=(const UnframedLocks&) = delete;

  void enter(Ref<Object> object, const Frame* taker);  // may block
  // Drops one entry, and leaves the lock as it is. False if the taker has none for this object.
  bool forget(Ref<Object> object, const Frame* taker);
  [[nodiscard]] bool hasAnyOf(const Frame* taker) const;
  [[nodiscard]] std::vector<Object*> objectsOf(const Frame* taker) const;
  // Exits once for each of the taker's entries. Never reaches a safepoint.
  void releaseAllOf(const Frame* taker);

 private:
  using Key = std::pair<const Frame*, int32_t>;  // the taker, and the object's identity hash

  explicit UnframedLocks(Thread& thread) : thread_(thread) {}
  static Key firstKeyOf(const Frame* taker) { return {taker, INT32_MIN}; }

  Thread& thread_;
  std::multimap<Key, Handle<Object>> entries_;  // global handles
};

}  // namespace vm
