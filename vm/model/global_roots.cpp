#include "vm/model/global_roots.h"

#include <utility>

#include "gc/client.h"
#include "port/inspectable.h"
#include "port/reservation.h"
#include "port/sync.h"
#include "vm/model/young_groups.h"
#include "vm/support/atomics.h"

namespace vm {
namespace {

// The slots for one kind of global handle. They are contiguous, so a range check tells which kind a handle is. A free
// slot holds the address of the next free slot plus one. No object has an odd address, so the low bit marks it as free.
class SlotPool {
 public:
  explicit constexpr SlotPool(std::span<Object*>& used) : used_(used) {}

  Object** add(Object* object) {
    port::LockGuard guard(lock_);
    Object** slot = firstFree_;
    if (slot != nullptr) {
      firstFree_ = reinterpret_cast<Object**>(reinterpret_cast<uintptr_t>(*slot) - 1);
    } else {
      if (used_.empty() &&
          !pages_.reserve(port::affordableAddresses(kMostBytes), port::Access::None, port::MemoryCategory::Jni))
        port::exhausted("no address space for global references");
      if (!pages_.commit(used_.size_bytes() + sizeof(Object*)))
        port::exhausted("no room for more than {} global references", used_.size());
      used_ = {static_cast<Object**>(pages_.start()), used_.size() + 1};
      slot = &used_.back();
    }
    *slot = object;
    young_.note(slot - used_.data(), object);
    return slot;
  }

  void refill(Object** slot, Object* object) {
    port::LockGuard guard(lock_);
    if (compareAndSet(*slot, nullptr, object)) young_.note(slot - used_.data(), object);
  }

  void remove(Object** slot) {
    port::LockGuard guard(lock_);
    *slot = reinterpret_cast<Object*>(reinterpret_cast<uintptr_t>(firstFree_) + 1);
    firstFree_ = slot;
  }

  [[nodiscard]] bool holds(Object* const* slot) const {
    return used_.data() <= slot && slot < used_.data() + used_.size() && !isFree(*slot);
  }

  void visit(gc::SlotVisitor& visitor, gc::RootSet set) {
    lock_.assertWorldIsStopped();
    young_.visit(used_, set, [&](Object*& slot) -> Object* {
      if (isFree(slot)) return nullptr;
      visitor.visit(reinterpret_cast<gc::Object*&>(slot));
      return slot;
    });
  }

 private:
  static constexpr size_t kMostBytes = size_t{256} << 20;
  static constexpr size_t kStepBytes = size_t{256} << 10;

  static bool isFree(const Object* value) { return (reinterpret_cast<uintptr_t>(value) & 1) != 0; }

  port::SpinLock lock_{port::LockRank::GlobalReferences};
  Object** firstFree_ VM_GUARDED_BY(lock_) = nullptr;
  port::Reservation pages_ VM_GUARDED_BY(lock_){kStepBytes};
  YoungGroups young_ VM_GUARDED_BY(lock_);
  std::span<Object*>& used_;
};

constinit std::span<Object*> globalHandles;
VM_INSPECTABLE(globalHandles);
constinit std::span<Object*> weakHandles;
constinit SlotPool strongSlots(globalHandles);
constinit SlotPool weakSlots(weakHandles);

constinit port::SpinLock listsLock{port::LockRank::HandleLists};
constinit HandleList* handleLists VM_GUARDED_BY(listsLock) = nullptr;

}  // namespace

HandleList::HandleList() {
  port::LockGuard guard(listsLock);
  next_ = std::exchange(handleLists, this);
}

HandleList::~HandleList() {
  port::LockGuard guard(listsLock);
  HandleList** place = &handleLists;
  while (*place != this) place = &(*place)->next_;
  *place = next_;
}

Handle<Object> newGlobalHandle(Ref<Object> object) { return Handle<Object>(strongSlots.add(object.get())); }
Handle<Object> newWeakHandle(Ref<Object> object) { return Handle<Object>(weakSlots.add(object.get())); }

void refillWeakHandle(Handle<Object> handle, Ref<Object> object) { weakSlots.refill(handle.slot(), object.get()); }

void deleteGlobalHandle(Handle<Object> handle) {
  if (strongSlots.holds(handle.slot()))
    strongSlots.remove(handle.slot());
  else if (weakSlots.holds(handle.slot()))
    weakSlots.remove(handle.slot());
}

bool isGlobalHandle(Object* const* slot) { return strongSlots.holds(slot); }
bool isWeakHandle(Object* const* slot) { return weakSlots.holds(slot); }

void visitGlobalHandles(gc::SlotVisitor& visitor, gc::RootSet set) {
  strongSlots.visit(visitor, set);
  listsLock.assertWorldIsStopped();
  for (HandleList* list = handleLists; list != nullptr; list = list->next_) {
    for (Object*& slot : list->slots_) visitor.visit(reinterpret_cast<gc::Object*&>(slot));
  }
}

void visitWeakHandles(gc::SlotVisitor& visitor, gc::RootSet set) { weakSlots.visit(visitor, set); }

}  // namespace vm
