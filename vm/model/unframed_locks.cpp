// Entries are keyed by identity hash and not by address, because the collector moves objects.
#include "vm/model/unframed_locks.h"

#include "gc/heap.h"
#include "port/memory.h"
#include "vm/model/global_roots.h"

namespace vm {

UnframedLocks& UnframedLocks::of(Thread& thread) {
  if (thread.locking.unframedLocks == nullptr) thread.locking.unframedLocks = new UnframedLocks;
  return *thread.locking.unframedLocks;
}

void UnframedLocks::add(Handle<Object> held, const Frame* taker) {
  const port::MemoryScope memory(port::MemoryCategory::Threads);
  entries_.emplace(Key{taker, gc::identityHash(held.get().get())}, held);
}

bool UnframedLocks::forget(Ref<Object> object, const Frame* taker) {
  const Key key{taker, gc::identityHash(object.get())};
  for (auto entry = entries_.lower_bound(key); entry != entries_.end() && entry->first == key; ++entry) {
    if (entry->second.get() != object) continue;
    deleteGlobalHandle(entry->second);
    entries_.erase(entry);
    return true;
  }
  return false;
}

bool UnframedLocks::hasAnyOf(const Frame* taker) const {
  auto entry = entries_.lower_bound(firstKeyOf(taker));
  return entry != entries_.end() && entry->first.first == taker;
}

std::vector<Object*> UnframedLocks::objectsOf(const Frame* taker) const {
  std::vector<Object*> objects;
  for (auto entry = entries_.lower_bound(firstKeyOf(taker)); entry != entries_.end() && entry->first.first == taker;
       ++entry) {
    if (entry->second.get()) objects.push_back(entry->second.get().get());
  }
  return objects;
}

void UnframedLocks::forgetAllOf(const Frame* taker, FunctionRef<void(Ref<Object>)> visit) {
  auto entry = entries_.lower_bound(firstKeyOf(taker));
  for (; entry != entries_.end() && entry->first.first == taker; entry = entries_.erase(entry)) {
    if (entry->second.get()) visit(entry->second);
    deleteGlobalHandle(entry->second);
  }
}

}  // namespace vm
