// Records the Java locks that a thread holds but that no slot of a frame records. These are the locks taken by JNI's
// MonitorEnter, and by a method in which the number of held locks depends on the path taken.
//
// The record is needed to release the locks when their frame or thread ends. An object's header names its owner by lock
// id, and ids are reused, so a lock that outlived its thread would pass to an unrelated thread.
#pragma once

#include <cstdint>
#include <map>
#include <vector>

#include "vm/model/thread.h"
#include "vm/support/function_ref.h"

namespace vm {

// This class only keeps the record; threads/monitors.h takes and releases the locks. Only the owning thread changes the
// record, and only while it is Running.
class UnframedLocks {
 public:
  // The "taker" of a lock is the interpreter frame that took it, or kByJni.
  static constexpr const Frame* kByJni = nullptr;

  static UnframedLocks& of(Thread& thread);

  // `held` is a global handle, which the list takes over. If it is weak, the entry counts only while its object lives.
  void add(Handle<Object> held, const Frame* taker);
  // Drops one entry, and leaves the lock as it is. False if the taker has none for this object.
  bool forget(Ref<Object> object, const Frame* taker);
  [[nodiscard]] bool hasAnyOf(const Frame* taker) const;
  [[nodiscard]] std::vector<Object*> objectsOf(const Frame* taker) const;
  // Calls `visit` with the object of each of the taker's entries, and then drops the entry.
  void forgetAllOf(const Frame* taker, FunctionRef<void(Ref<Object>)> visit);
  [[nodiscard]] bool isEmpty() const { return entries_.empty(); }
  [[nodiscard]] const Frame* anyTaker() const { return entries_.begin()->first.first; }

 private:
  using Key = std::pair<const Frame*, int32_t>;  // the taker, and the object's identity hash

  static Key firstKeyOf(const Frame* taker) { return {taker, INT32_MIN}; }

  std::multimap<Key, Handle<Object>> entries_;  // global handles
};

}  // namespace vm
