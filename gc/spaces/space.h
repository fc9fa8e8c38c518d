// A range of the heap's addresses, filled from the bottom. Policies are composed from spaces.
//
// A space reserves a range of addresses, and commits (maps) it as needed. Its extent runs from the start to the top,
// and holds all its objects. Its capacity is the size up to which the extent may grow before a collection is needed.
#pragma once

#include <atomic>

#include "gc/object_model.h"
#include "gc/spaces/object_bitmap.h"
#include "port/sync.h"

namespace gc {

// Memory that a space has handed out; empty if it had none.
struct Block : AddressRange {
  bool isZeroed;

  explicit operator bool() const { return start != end; }
};

class Space {
 public:
  // `range` lies in heapRange, and is mapped only as it is used. Its first `smallPagedBytes` avoid huge pages,
  // so that a little use costs little.
  Space(const char* name, AddressRange range, size_t smallPagedBytes, const ObjectBitmap& bitmap);
  virtual ~Space();
  Space(const Space&) = delete;
  Space& operator=(const Space&) = delete;

  [[nodiscard]] const char* name() const { return name_; }
  [[nodiscard]] AddressRange reserved() const { return reserved_; }
  // Every object lies in here.
  [[nodiscard]] AddressRange extent() const { return {reserved_.start, top_.load(std::memory_order_relaxed)}; }
  [[nodiscard]] AddressRange committed() const { return {reserved_.start, committedEnd_}; }
  [[nodiscard]] const ObjectBitmap& bitmap() const { return bitmap_; }

  // How far the extent may grow. Memory is committed as the extent grows, and given back when the capacity is lowered.
  [[nodiscard]] size_t capacity() const { return capacity_.load(std::memory_order_relaxed); }
  void setCapacity(size_t bytes);

  // For any running thread. Commits the next `bytes` above the top, as far as a size of `limit`, and returns the pages
  // among them never yet used.
  [[nodiscard]] AddressRange commitAhead(size_t bytes, size_t limit);
  // Any thread may call it at any time. Takes a huge page from the system, unless it is no longer committed.
  void touch(AddressRange page);
  // Any thread may call it. Commits another bitmap's bits for all that the space has committed so far.
  [[nodiscard]] bool commitBitsIn(const ObjectBitmap& other);
  // With the world stopped. Commits the whole capacity, and takes its pages from the system.
  void touchCapacity();
  // With the world stopped. Gives the pages above the top back to the system.
  void discardAboveTop();

  // For a space that is still empty: makes its first `bytes`, which are whole pages, hold objects that follow one
  // another. The caller then puts them there, and sets their bits. False if the capacity is too small.
  [[nodiscard]] bool adopt(size_t bytes);
  // Adopted pages may be mapped from a file. Once discarded, they read as the file does, and not as zeros.
  [[nodiscard]] uintptr_t adoptedEnd() const { return adoptedEnd_; }
  // Tells the space of an object among those that is larger than a page.
  virtual void noteSpan(uintptr_t /*address*/, size_t /*bytes*/) const {}

  // Makes the bitmap show exactly the objects of the extent. Returns the first object with an invalid header, or null.
  virtual Object* indexObjects() = 0;

 protected:
  // Tells the inspector how to find the objects. In a space of any other layout it looks for good headers, and takes
  // whatever lies between them for free memory.
  enum class Layout : uint8_t { Other, Bump, Tenure };
  Layout layout_ = Layout::Other;

  // Raises the top by `preferred` bytes, or at least `least`, without passing `limit` bytes. Any thread may call it.
  [[nodiscard]] Block extend(size_t least, size_t preferred, size_t limit);
  // With the world stopped.
  void lowerTop(uintptr_t top);
  // Sets the bits of objects that follow one another, with only zeros between them.
  [[nodiscard]] Object* indexRun(AddressRange run) const;

 private:
  [[nodiscard]] bool commitUpTo(uintptr_t end);
  [[nodiscard]] bool commitNext(AddressRange range) VM_REQUIRES(commitLock_);

  char name_[16] = {};  // a copy, because core files leave out read-only data
  AddressRange reserved_;
  size_t smallPagedBytes_;
  const ObjectBitmap& bitmap_;
  std::atomic<size_t> capacity_ = 0;
  std::atomic<uintptr_t> committedEnd_;
  uintptr_t untouchedStart_;  // above both this and the top, memory is still zero
  uintptr_t adoptedEnd_ = 0;
  uintptr_t touchedEnd_ = 0;            // of what touchCapacity has touched
  std::atomic<unsigned> touchers_ = 0;  // threads in `touch`; it rises only under commitLock_
  port::Mutex commitLock_{port::LockRank::GcCommit};
  alignas(kCacheLineBytes) std::atomic<uintptr_t> top_;
};

// Pages that are worth taking from the system before a pause needs them.
struct Pages {
  AddressRange range;
  Space* space = nullptr;  // null for pages of a side table

  // Any thread may call it at any time. The contents do not change.
  void touch() const;
};

// False if the collector could not make sense of this header.
[[nodiscard]] bool hasValidHeader(const Object* object, uintptr_t limit);

}  // namespace gc
