// References that belong to no thread or class: the VM's own, and JNI's global and weak global references.
#pragma once

#include <deque>

#include "vm/model/object.h"

namespace gc {
class SlotVisitor;
}

namespace vm {

// The caller must be Running. A weak one becomes null when its object dies.
Handle<Object> newGlobalHandle(Ref<Object> object);
Handle<Object> newWeakHandle(Ref<Object> object);
void deleteGlobalHandle(Handle<Object> handle);  // of either kind

// Whether the address is a slot of that kind that is in use.
bool isGlobalHandle(Object* const* slot);
bool isWeakHandle(Object* const* slot);

// Handles that last as long as the list, for when there may be more than a thread can hold. Its user must be Running.
class HandleList {
 public:
  HandleList();
  ~HandleList();
  HandleList(const HandleList&) = delete;
  HandleList& operator=(const HandleList&) = delete;

  [[nodiscard]] Handle<Object> hold(Ref<Object> object) { return Handle<Object>(&slots_.emplace_back(object.get())); }

 private:
  friend void visitGlobalHandles(gc::SlotVisitor& visitor);

  std::deque<Object*> slots_;
  HandleList* next_;
};

// With those of every HandleList.
void visitGlobalHandles(gc::SlotVisitor& visitor);
void visitWeakHandles(gc::SlotVisitor& visitor);

}  // namespace vm
