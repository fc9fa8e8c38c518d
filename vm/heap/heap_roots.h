// The roots of the heap as tools see them, for heap dumps and for the heap walks of agents. The collector has its own
// list (collector/), which gives slots to update. This one gives objects, and says what holds each of them.
#pragma once

#include "vm/model/class.h"
#include "vm/model/thread_list.h"

namespace vm {

class FrameCursor;

// Stops the world so that the heap can be walked. The functions below need one.
class StoppedHeap {
 public:
  explicit StoppedHeap(Thread& thread);

 private:
  StoppedWorld world_;
};

struct HeapRoot {
  enum class Kind : uint8_t { JniGlobal, PermanentClass, Monitor, StackLocal, JniLocal, Thread, Other };
  static constexpr int32_t kNoSlot = -1;

  Kind kind;
  Ref<Object> object;  // never null
  // The rest describes a StackLocal or a JniLocal.
  Ref<Object> javaThread = nullptr;
  int32_t depth = 0;
  const Method* method = nullptr;  // null if the thread has no frame
  int32_t bci = 0;
  int32_t slot = kNoSlot;  // of a StackLocal; past the locals for an operand, a lock or an eliminated object's field
};

using RootVisitor = FunctionRef<void(const HeapRoot&)>;

// An object may come more than once.
void forEachHeapRoot(RootVisitor visit);
// The frames of a virtual thread that is not mounted. They are in the heap, and so are not among the roots above.
void forEachRootOfParked(Ref<Object> virtualThread, RootVisitor visit);
// What the metadata of a loader's classes refers to, such as their mirrors and linked call sites. For a permanent
// loader these are among the roots above.
void forEachRootOfLoader(Loader& loader, RootVisitor visit);

// The stack of each platform thread, and of each virtual thread that has frames. Finding the virtual threads that are
// not mounted takes a walk of the heap.
void forEachStack(FunctionRef<void(Ref<Object> javaThread, FrameCursor newest, bool isParked)> visit);

// Shows every live object, and dead ones that no collection has found yet.
void forEachHeapObject(FunctionRef<void(Ref<Object>)> visit);

// The fields of an instance, with those that the VM has injected. A class's own fields come before its superclass's.
template <typename Visit>
void forEachInstanceField(const Class& type, Visit visit) {
  for (const Class* holder = &type; holder != nullptr; holder = holder->superclass) {
    for (const Field& field : holder->fields) {
      if (!field.access.isStatic()) visit(field);
    }
  }
}

}  // namespace vm
