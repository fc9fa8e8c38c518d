#include "vm/runtime/global_roots.h"

#include "gc/client.h"
#include "port/sync.h"
#include "port/virtual_memory.h"

namespace vm {
namespace {

// One run of addresses, so that a slot's kind is a range check. A free slot holds the next one's address plus one.
class SlotPool {
 public:
  Object** add(Object* object) {
    port::LockGuard guard(lock_);
    if (slots_ == nullptr)
      slots_ = static_cast<Object**>(port::reserve(kCapacity * sizeof(Object*), port::Access::ReadWrite));
    Object** slot = firstFree_;
    if (slot != nullptr)
      firstFree_ = reinterpret_cast<Object**>(reinterpret_cast<uintptr_t>(*slot) - 1);
    else if (slots_ != nullptr && used_ < kCapacity)
      slot = slots_ + used_++;
    else
      port::fatal("more than {} global references are in use", kCapacity);
    *slot = object;
    return slot;
  }

  void remove(Object** slot) {
    port::LockGuard guard(lock_);
    *slot = reinterpret_cast<Object*>(reinterpret_cast<uintptr_t>(firstFree_) + 1);
    firstFree_ = slot;
  }

  [[nodiscard]] bool holds(Object* const* slot) const {
    return slots_ <= slot && slot < slots_ + used_ && !isFree(*slot);
  }

  void visit(gc::SlotVisitor& visitor) {
    for (size_t i = 0; i < used_; ++i) {
      if (!isFree(slots_[i])) visitor.visit(reinterpret_cast<gc::Object*&>(slots_[i]));
    }
  }

 private:
  static constexpr size_t kCapacity = size_t{1} << 25;

  static bool isFree(const Object* value) { return (reinterpret_cast<uintptr_t>(value) & 1) != 0; }

  port::SpinLock lock_;
  Object** slots_ = nullptr;
  Object** firstFree_ = nullptr;
  size_t used_ = 0;
};

constinit SlotPool strongSlots;
constinit SlotPool weakSlots;

}  // namespace

Handle<Object> newGlobalHandle(Ref<Object> object) { return Handle<Object>(strongSlots.add(object.get())); }
Handle<Object> newWeakHandle(Ref<Object> object) { return Handle<Object>(weakSlots.add(object.get())); }

void deleteGlobalHandle(Handle<Object> handle) {
  if (strongSlots.holds(handle.slot()))
    strongSlots.remove(handle.slot());
  else if (weakSlots.holds(handle.slot()))
    weakSlots.remove(handle.slot());
}

bool isGlobalHandle(Object* const* slot) { return strongSlots.holds(slot); }
bool isWeakHandle(Object* const* slot) { return weakSlots.holds(slot); }

void visitGlobalHandles(gc::SlotVisitor& visitor) { strongSlots.visit(visitor); }
void visitWeakHandles(gc::SlotVisitor& visitor) { weakSlots.visit(visitor); }

}  // namespace vm
