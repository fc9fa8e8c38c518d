// Roots that belong to no thread or class: the VM's own global handles, and JNI's global and weak global references.
#pragma once

#include <cstdint>
#include <deque>

#include "vm/model/object.h"

namespace gc {
class SlotVisitor;
enum class RootSet : uint8_t;
}  // namespace gc

namespace vm {

// The calling thread must be Running. A weak handle becomes null when its object is collected. Do not
// `set` such a handle, because a scavenge would miss the new object.
Handle<Object> newGlobalHandle(Ref<Object> object);
Handle<Object> newWeakHandle(Ref<Object> object);
// Gives an object to a weak handle, unless the handle has one.
void refillWeakHandle(Handle<Object> handle, Ref<Object> object);
void deleteGlobalHandle(Handle<Object> handle);  // of either kind

// Whether the address is a slot of that kind that is in use.
bool isGlobalHandle(Object* const* slot);
bool isWeakHandle(Object* const* slot);

// Holds handles that last as long as the list. Use it when there may be more handles than a thread's own area can hold.
// The thread that uses it must be Running.
class HandleList {
 public:
  HandleList();
  ~HandleList();
  HandleList(const HandleList&) = delete;
  HandleList& operator=(const HandleList&) = delete;

  [[nodiscard]] Handle<Object> hold(Ref<Object> object) { return Handle<Object>(&slots_.emplace_back(object.get())); }

 private:
  friend void visitGlobalHandles(gc::SlotVisitor& visitor, gc::RootSet set);

  std::deque<Object*> slots_;
  HandleList* next_;
};

// Visits the strong global handles, and the handles of every HandleList.
void visitGlobalHandles(gc::SlotVisitor& visitor, gc::RootSet set);
void visitWeakHandles(gc::SlotVisitor& visitor, gc::RootSet set);

}  // namespace vm
