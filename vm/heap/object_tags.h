// A weak table that gives objects 64-bit tags, as each JVMTI environment may. The tag 0 means "not tagged".
//
// The table is keyed by address, so that an object needs no hash and no room in its header. Entries lie in a dense
// list, which the collector updates like any other slots, and a hash index finds them. A collection that moves or frees
// an entry's object only discards the index, and the next lookup rebuilds it. Young and old objects have separate
// lists, so a scavenge costs nothing for the tags of old objects, however many there are.
#pragma once

#include <cstdint>
#include <vector>

#include "gc/client.h"
#include "port/sync.h"
#include "vm/model/object.h"
#include "vm/support/function_ref.h"

namespace vm {

// A table is never deleted. A function that takes or gives an object needs a Running thread, and reaches no safepoint.
class ObjectTags {
 public:
  // The table of `owner`, which is made on first use.
  static ObjectTags& of(const void* owner);

  [[nodiscard]] int64_t get(Ref<Object> object);
  void set(Ref<Object> object, int64_t tag);
  // The visitor must not use any table.
  void forEach(FunctionRef<void(Ref<Object>, int64_t tag)> visit);
  void clear();

  // While this is on, the table keeps the tags of the objects that are freed, until takeFreed.
  void keepFreed(bool keeps);
  [[nodiscard]] std::vector<int64_t> takeFreed();
  [[nodiscard]] bool hasFreed();

  // Visits the weak slots of every table, for the collector.
  static void visitAll(gc::SlotVisitor& visitor, gc::RootSet set);

 private:
  class Generation {
   public:
    // Null if the object has no entry. An entry whose tag is 0 stays until a collection visits it.
    int64_t* find(gc::CompressedRef object);
    void add(gc::CompressedRef object, int64_t tag);
    void forEach(FunctionRef<void(Ref<Object>, int64_t)> visit) const;
    // Lets the visitor update each entry. Those for which `stays` then returns false are removed.
    void sweep(gc::SlotVisitor& visitor, FunctionRef<bool(gc::CompressedRef, int64_t tag)> stays);

   private:
    [[nodiscard]] uint32_t& bucketOf(gc::CompressedRef object);
    void updateIndex();

    std::vector<gc::CompressedRef> objects_;
    std::vector<int64_t> tags_;
    std::vector<uint32_t> buckets_;  // open addressing; each is 0, or one more than a position in the two lists
    size_t indexedCount_ = 0;        // the entries from this position on are not yet in buckets_
  };

  ObjectTags(const void* owner, ObjectTags* next) : owner_(owner), next_(next) {}
  Generation& generationOf(Ref<Object> object) VM_REQUIRES(lock) { return gc::isOld(object.get()) ? old_ : young_; }
  void sweep(gc::SlotVisitor& visitor, gc::RootSet set) VM_REQUIRES(lock);

  static inline constinit port::Mutex lock{port::LockRank::ObjectTags};
  static inline constinit ObjectTags* first VM_GUARDED_BY(lock) = nullptr;

  const void* owner_;
  ObjectTags* next_;
  Generation young_ VM_GUARDED_BY(lock);
  Generation old_ VM_GUARDED_BY(lock);
  std::vector<int64_t> freed_ VM_GUARDED_BY(lock);
  bool keepsFreed_ VM_GUARDED_BY(lock) = false;
};

}  // namespace vm
