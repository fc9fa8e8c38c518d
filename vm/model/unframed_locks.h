// The locks of one thread that no slot of a frame records: those of JNI's MonitorEnter, and those of a method whose
// depth of locking depends on the path. A header names its owner by a lock id, which a later thread will be given, so
// none of these may outlive its thread.
#pragma once

#include <cstdint>
#include <map>
#include <vector>

#include "vm/model/thread.h"
#include "vm/support/function_ref.h"

namespace vm {

// Only a record: threads/monitors.h takes and releases the locks. Only the thread itself changes it, while Running.
class UnframedLocks {
 public:
  // Each entry has a taker: the interpreter's frame, or this.
  static constexpr const Frame* kByJni = nullptr;

  static UnframedLocks& of(Thread& thread);

  // `held` is a global handle, which the list takes over.
  void add(Handle<Object> held, const Frame* taker);
  // Drops one entry, and leaves the lock as it is. False if the taker has none for this object.
  bool forget(Ref<Object> object, const Frame* taker);
  [[nodiscard]] bool hasAnyOf(const Frame* taker) const;
  [[nodiscard]] std::vector<Object*> objectsOf(const Frame* taker) const;
  // Drops each of the taker's entries after showing its object to `visit`.
  void forgetAllOf(const Frame* taker, FunctionRef<void(Ref<Object>)> visit);
  [[nodiscard]] bool isEmpty() const { return entries_.empty(); }
  [[nodiscard]] const Frame* anyTaker() const { return entries_.begin()->first.first; }

 private:
  using Key = std::pair<const Frame*, int32_t>;  // the taker, and the object's identity hash

  static Key firstKeyOf(const Frame* taker) { return {taker, INT32_MIN}; }

  std::multimap<Key, Handle<Object>> entries_;  // global handles
};

}  // namespace vm
