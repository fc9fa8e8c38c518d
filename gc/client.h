// What the collector needs from its client, the runtime: stopping threads, finding roots, and the layout of references.
// A mutator is a thread that runs the program, and a slot is any place that holds a reference.
#pragma once

#include <cstddef>
#include <cstdint>
#include <vector>

#include "gc/object.h"

namespace gc {

// Inline allocation should prefetch for writing this far beyond each new object. The memory that the heap zeroes next
// is then in the cache already, which hides most of the cost of allocating.
constexpr size_t kAllocationPrefetchBytes = 16 * 1024 + 256;

// A thread that allocates, with its thread-local allocation buffer:
//
//   | objects | top: zeroed, free for `bump` | end: reserved, not yet zeroed | reservedEnd
struct Mutator {
  char* top = nullptr;
  char* end = nullptr;
  uint64_t allocatedBytes = 0;  // in buffers and outside them; includes what is left of the current buffer
  // Only the collector uses the remaining fields.
  char* reservedEnd = nullptr;  // from `end` to here is this thread's too, but not yet zeroed
  uint64_t allocatedAtLastCycle = 0;
  uint32_t place = 0;         // its index among the attached mutators
  uint32_t cardsDirtied = 0;  // its card marks count the cards that were clean; the collector resets the count

  // Null when the buffer is too short; then ask Heap::allocate.
  [[nodiscard]] Object* bump(size_t bytes) {
    if (bytes > static_cast<size_t>(end - top)) return nullptr;
    auto* object = reinterpret_cast<Object*>(top);
    top += bytes;
    return object;
  }

  // Makes `bump` fail once `bytes` more are allocated, if it would not before. The rest of the buffer is not lost.
  void shortenTo(size_t bytes) {
    const auto left = static_cast<size_t>(end - top);
    if (bytes >= left) return;
    const size_t cut = (left - bytes) & -objectAlignment;
    end -= cut;
    allocatedBytes -= cut;
  }
};

// The mutator of this thread, if it is one. The client sets it.
inline constinit thread_local Mutator* currentMutator = nullptr;

inline void countDirtiedCards(uint32_t cards) {
  // The collector may read the count meanwhile.
  if (Mutator* self = currentMutator)
    __atomic_store_n(&self->cardsDirtied, self->cardsDirtied + cards, __ATOMIC_RELAXED);
}

enum class WeakTable : uint8_t { Other, Strings };

// Objects at or above this address may be young, so a client that leaves slots out of RootSet::Young must remember
// those that refer to one. An object below it never moves up to here.
inline uintptr_t youngStart = UINTPTR_MAX;

inline bool isOld(const Object* object) { return reinterpret_cast<uintptr_t>(object) < youngStart; }

class SlotVisitor;

// Roots in parts that share no slot, so that several threads can each visit a part at once.
class RootParts {
 public:
  virtual void visit(size_t part, SlotVisitor& visitor) = 0;

 protected:
  ~RootParts() = default;
};

// The client shows the visitor each slot once per pass. A slot may hold null. The visitor must update a slot before
// it returns, and must not keep its address: the client may show it only a copy, or read the new value at once.
class SlotVisitor {
 public:
  virtual void visit(Object*& slot) = 0;
  virtual void visit(CompressedRef& slot) = 0;  // may be unaligned: compiled code holds such slots
  // For a large table this is much faster than a call of `visit` for each slot.
  virtual void visitRange(CompressedRef* first, size_t count) {
    for (size_t i = 0; i < count; ++i) visit(first[i]);
  }
  // Visits each part once. It may do that on the collector's other threads, with visitors of their own.
  virtual void visitParts(RootParts& parts, size_t count) {
    for (size_t part = 0; part < count; ++part) parts.visit(part, *this);
  }
  // Optional, in visitWeakRoots: says whose slots follow, so that the log can count them.
  virtual void beginWeakTable(WeakTable /*table*/) {}

 protected:
  ~SlotVisitor() = default;
};

class Liveness {
 public:
  [[nodiscard]] virtual bool isLive(const Object* object) const = 0;

 protected:
  ~Liveness() = default;
};

enum class RootSet : uint8_t {
  All,            // updating after compaction, and checking the heap
  Young,          // scavenging: slots for whose objects isOld holds may be left out
  Unconditional,  // global marking: what the class loaders hold waits for visitConditionalRoots
};

// The offsets of the fields of java.lang.ref.Reference that the collector uses. The link chains the pending list.
struct ReferenceLayout {
  uint32_t referentOffset;
  uint32_t linkOffset;
  uint32_t inactiveOffset;       // not null once a Final reference has been put on the pending list
  uint32_t softTimestampOffset;  // int64 milliseconds: the client's soft clock at the last use
};

struct StopReport {
  uint32_t threadsStopped;
  const Mutator* lastToStop;
};

class Client {
 public:
  // Starts a thread of the collector's own, which runs `body` as an attached mutator and then ends. False if the system
  // refuses. Not in a pause.
  using ThreadBody = void(Mutator& self, void* argument);
  virtual bool startThread(const char* name, ThreadBody* body, void* argument) = 0;
  // Waits, as a stopped mutator, until those threads have ended. Only a client that destroys its heap needs this.
  virtual void awaitThreads() {}
  // Whether another thread is waiting for this one to stop. Any thread may ask.
  [[nodiscard]] virtual bool isAskedToStop(const Mutator& mutator) const = 0;
  // For the class Waiting. The second waits for any pause to end.
  virtual void beginWaiting(Mutator& mutator) = 0;
  virtual void endWaiting(Mutator& mutator) = 0;

  // One thread at a time has the turn, which is the right to stop the world. A thread that waits for the turn counts as
  // stopped, so it may find that another thread has already done the collection that it wanted. Not re-entrant.
  virtual void takeTurn(Mutator& requester) = 0;
  virtual void endTurn(Mutator& requester) = 0;
  // Within the requester's turn.
  virtual StopReport stopTheWorld(Mutator& requester) = 0;
  virtual void resumeTheWorld(Mutator& requester) = 0;

  // Unless its comment says otherwise, each call below is made with the world stopped, on the thread that stopped it.
  virtual void visitRoots(SlotVisitor& visitor, RootSet set) = 0;
  // From now on the mutator is to call Heap::throttle at each of its polls, until that returns false.
  virtual void beginThrottling(Mutator& /*mutator*/) {}
  // Visits the roots of class loaders that have turned out to be live. Global marking alternates this with draining its
  // work list, until this returns false: a fixed point.
  virtual bool visitConditionalRoots(SlotVisitor& visitor, const Liveness& liveness) = 0;
  // Tells the client that global marking has met its first instance of this shape, so that the roots of the shape's
  // loader can be visited at once. Without this, a chain of loaders that each hold an instance from the next would need
  // one round of visitConditionalRoots for each link.
  virtual void visitRootsOf(const Shape& /*shape*/, SlotVisitor& /*visitor*/) {}
  // A marking that began with RootSet::Unconditional will not be completed in this pause, so every loader counts as
  // live again. A later pause starts from the roots once more, and Shape::instanceMarked is kept for it.
  virtual void suspendMarking() {}
  // The marking will never be completed: clears Shape::instanceMarked.
  virtual void abandonMarking() {}
  // Appends the arrays that must not move, in any order and with any repeats. Each is a root too, and is an array of
  // primitives, so the collector has nothing to update in it while native code writes to it.
  virtual void listPinnedArrays(std::vector<Object*>& arrays) = 0;
  // The visitor updates each slot, or nulls it if its object is dead; the client then drops such entries. `set` is
  // the one that visitRoots has just been given.
  virtual void visitWeakRoots(SlotVisitor& visitor, RootSet set) = 0;

  struct Unloaded {
    uint32_t loaderCandidates;
    uint32_t loaders;
    uint32_t classes;
  };
  // After global marking: forget the loaders that visitConditionalRoots never reached. Their shapes stay readable
  // until the world resumes.
  virtual Unloaded unloadClasses() = 0;

  [[nodiscard]] virtual ReferenceLayout referenceLayout() const = 0;
  [[nodiscard]] virtual int64_t softClock() const = 0;
  // The head of the pending list: the references that the collector has cleared or found finalizable. The collector
  // prepends to it, and visitRoots must visit it.
  virtual Object*& pendingReferences() = 0;

  // For logs and for the heap checker's reports. Both write a null-terminated string.
  virtual void nameOf(const Mutator& mutator, char* text, size_t capacity) const = 0;
  virtual void nameOf(const Shape& shape, uint32_t fieldOffsetOrZero, char* text, size_t capacity) const = 0;

  // Any running mutator may call this. If the holder is the program's and not its library's, it returns the class that
  // -Xgcpolicy:counting charges for an access at that offset; otherwise null.
  [[nodiscard]] virtual const Shape* programClassOf(const Object& holder, size_t /*offset*/) const {
    return &holder.shape();
  }

 protected:
  ~Client() = default;
};

// In this scope the mutator counts as stopped, and must not touch the heap.
class Waiting {
 public:
  Waiting(Client& client, Mutator& mutator) : client_(client), mutator_(mutator) { client.beginWaiting(mutator); }
  ~Waiting() { client_.endWaiting(mutator_); }
  Waiting(const Waiting&) = delete;
  Waiting& operator=(const Waiting&) = delete;

 private:
  Client& client_;
  Mutator& mutator_;
};

}  // namespace gc
