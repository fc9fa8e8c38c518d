#include "vm/heap/object_tags.h"

#include <algorithm>
#include <bit>
#include <utility>

#include "port/memory.h"

namespace vm {
namespace {

constexpr size_t kFewestBuckets = 64;

}  // namespace

// Fibonacci hashing with linear probing. Returns the object's bucket, or else the empty one where it belongs.
uint32_t& ObjectTags::Generation::bucketOf(gc::CompressedRef object) {
  constexpr uint64_t kGoldenRatio = 0x9e37'79b9'7f4a'7c15;
  const size_t mask = buckets_.size() - 1;
  for (size_t at = object.bits * kGoldenRatio >> std::countl_zero(mask);; at = (at + 1) & mask) {
    if (buckets_[at] == 0 || objects_[buckets_[at] - 1].bits == object.bits) return buckets_[at];
  }
}

// The index is kept at most half full.
void ObjectTags::Generation::updateIndex() {
  if (indexedCount_ == 0 || buckets_.size() < 2 * objects_.size()) {
    const port::MemoryScope memory(port::MemoryCategory::Tools);
    buckets_ = std::vector<uint32_t>(std::max(kFewestBuckets, std::bit_ceil(2 * objects_.size())));
    indexedCount_ = 0;
  }
  for (; indexedCount_ < objects_.size(); ++indexedCount_) bucketOf(objects_[indexedCount_]) = indexedCount_ + 1;
}

int64_t* ObjectTags::Generation::find(gc::CompressedRef object) {
  if (objects_.empty()) return nullptr;
  if (indexedCount_ < objects_.size()) updateIndex();
  const uint32_t bucket = bucketOf(object);
  return bucket == 0 ? nullptr : &tags_[bucket - 1];
}

void ObjectTags::Generation::add(gc::CompressedRef object, int64_t tag) {
  const port::MemoryScope memory(port::MemoryCategory::Tools);
  objects_.push_back(object);
  tags_.push_back(tag);
}

void ObjectTags::Generation::forEach(FunctionRef<void(Ref<Object>, int64_t)> visit) const {
  for (size_t i = 0; i < objects_.size(); ++i) {
    if (tags_[i] != 0) visit(Ref<Object>(static_cast<Object*>(objects_[i].get())), tags_[i]);
  }
}

void ObjectTags::Generation::sweep(gc::SlotVisitor& visitor, FunctionRef<bool(gc::CompressedRef, int64_t)> stays) {
  size_t kept = 0;
  for (size_t i = 0; i < objects_.size(); ++i) {
    gc::CompressedRef object = objects_[i];
    visitor.visit(object);
    const bool isKept = tags_[i] != 0 && stays(object, tags_[i]);
    if (!isKept || object.bits != objects_[i].bits) indexedCount_ = 0;
    if (!isKept) continue;
    objects_[kept] = object;
    tags_[kept++] = tags_[i];
  }
  objects_.resize(kept);
  tags_.resize(kept);
  if (kept < objects_.capacity() / 4) {
    objects_.shrink_to_fit();
    tags_.shrink_to_fit();
  }
  if (indexedCount_ == 0) buckets_ = std::vector<uint32_t>();
}

ObjectTags& ObjectTags::of(const void* owner) {
  const port::LockGuard guard(lock);
  for (ObjectTags* table = first; table != nullptr; table = table->next_) {
    if (table->owner_ == owner) return *table;
  }
  const port::MemoryScope memory(port::MemoryCategory::Tools);
  first = new ObjectTags(owner, first);
  return *first;
}

int64_t ObjectTags::get(Ref<Object> object) {
  const port::LockGuard guard(lock);
  const int64_t* tag = generationOf(object).find(gc::CompressedRef::of(object.get()));
  return tag == nullptr ? 0 : *tag;
}

void ObjectTags::set(Ref<Object> object, int64_t tag) {
  const port::LockGuard guard(lock);
  const auto key = gc::CompressedRef::of(object.get());
  Generation& generation = generationOf(object);
  if (int64_t* place = generation.find(key)) {
    *place = tag;
  } else if (tag != 0) {
    generation.add(key, tag);
  }
}

void ObjectTags::forEach(FunctionRef<void(Ref<Object>, int64_t)> visit) {
  const port::LockGuard guard(lock);
  old_.forEach(visit);
  young_.forEach(visit);
}

void ObjectTags::clear() {
  const port::LockGuard guard(lock);
  young_ = {};
  old_ = {};
  freed_ = std::vector<int64_t>();
}

void ObjectTags::keepFreed(bool keeps) {
  const port::LockGuard guard(lock);
  keepsFreed_ = keeps;
  if (!keeps) freed_ = std::vector<int64_t>();
}

std::vector<int64_t> ObjectTags::takeFreed() {
  const port::LockGuard guard(lock);
  return std::exchange(freed_, {});
}

bool ObjectTags::hasFreed() {
  const port::LockGuard guard(lock);
  return !freed_.empty();
}

void ObjectTags::sweep(gc::SlotVisitor& visitor, gc::RootSet set) {
  const port::MemoryScope memory(port::MemoryCategory::Tools);
  auto survives = [&](gc::CompressedRef object, int64_t tag) {
    lock.assertHeld();
    if (object.bits == 0 && keepsFreed_) freed_.push_back(tag);
    return object.bits != 0;
  };
  // The old list comes first, because the visitor must not see a promoted object for a second time.
  if (set != gc::RootSet::Young) old_.sweep(visitor, survives);
  young_.sweep(visitor, [&](gc::CompressedRef object, int64_t tag) {
    lock.assertHeld();
    if (!survives(object, tag)) return false;
    if (gc::isOld(object.get())) old_.add(object, tag);
    return !gc::isOld(object.get());
  });
}

// A thread that is not attached may be clearing a table even now, so this does take the lock.
void ObjectTags::visitAll(gc::SlotVisitor& visitor, gc::RootSet set) {
  const port::LockGuard guard(lock);
  for (ObjectTags* table = first; table != nullptr; table = table->next_) table->sweep(visitor, set);
}

}  // namespace vm
