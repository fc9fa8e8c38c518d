#include "vm/stack/thread_roots.h"

#include <algorithm>
#include <atomic>
#include <utility>
#include <vector>

#include "port/memory.h"
#include "vm/model/class.h"
#include "vm/model/loader.h"
#include "vm/model/thread_list.h"
#include "vm/stack/physical_cursor.h"
#include "vm/stack/stack_prefetch.h"

namespace vm {
namespace {

template <typename T, typename Key = std::identity>
void dropRepeats(std::vector<T>& items, Key key = {}) {
  std::ranges::sort(items, {}, key);
  items.erase(std::ranges::unique(items, {}, key).begin(), items.end());
}

// What the frames of a thread are running.
struct RunningCode {
  void add(const PhysicalCursor& frame) {
    if (frame.isCompiled()) {
      CompiledMethod* each = &frame.compiled().code();
      if (code.empty() || code.back() != each) code.push_back(each);
    } else if (Loader* loader = frame.record().method->version().loader; loader != &bootLoader()) {
      if (loaders.empty() || loaders.back() != loader) loaders.push_back(loader);
    }
  }

  std::vector<CompiledMethod*> code;
  std::vector<Loader*> loaders;  // of the interpreted frames
};

struct Summary : RunningCode {
  void clear() {
    objects.clear();
    code.clear();
    loaders.clear();
  }
  void sort() {
    dropRepeats(objects, &gc::CompressedRef::bits);
    dropRepeats(code);
    dropRepeats(loaders);
  }

  std::vector<gc::CompressedRef> objects;
};

// By lock id. An entry means something only while its thread is dormant.
std::vector<Summary>& summaries() {
  static auto* table = new std::vector<Summary>;
  return *table;
}

void walk(Thread& thread, gc::SlotVisitor& visitor, RunningCode* running) {
  auto visit = [&](Object*& slot) { visitor.visit(reinterpret_cast<gc::Object*&>(slot)); };
  visit(thread.pendingException);
  visit(thread.javaThread);
  visit(thread.currentThread);
  visit(thread.continuations.scopedValueCache);
  visit(thread.blocking.stopException);
  for (const std::span<Object*> area : thread.handles.inUse()) std::ranges::for_each(area, visit);
  for (PhysicalCursor frame(thread); frame; frame.next()) {
    frame.visitRoots(visitor);
    if (running != nullptr) running->add(frame);
  }
}

// Fills a summary from a thread, and shows any young object to the scavenger on the way.
class Summarizer final : public gc::SlotVisitor {
 public:
  Summarizer(Thread& thread, Summary& summary, gc::SlotVisitor* scavenger) : scavenger_(scavenger), summary_(summary) {
    summary_.clear();
    walk(thread, *this, &summary_);
  }

  void visit(gc::Object*& slot) override {
    if (scavenger_ != nullptr && !gc::isOld(slot)) scavenger_->visit(slot);
    add(slot);
  }
  void visit(gc::CompressedRef& slot) override {
    if (scavenger_ != nullptr && !gc::isOld(slot.get())) scavenger_->visit(slot);
    add(slot.get());
  }

  bool holdsYoungObject = false;

 private:
  void add(const gc::Object* object) {
    holdsYoungObject |= !gc::isOld(object);
    if (object != nullptr && !holdsYoungObject) summary_.objects.push_back(gc::CompressedRef::of(object));
  }

  gc::SlotVisitor* scavenger_;
  Summary& summary_;
};

// A summary costs several plain walks, and is wasted if its thread wakes before the next scavenge. Each time that
// happens in a row, the thread goes without one for twice as many scavenges (exponential backoff).
bool isSummaryDue(DormancyPart& history, uint64_t scavenge) {
  constexpr uint8_t kShortestBackoff = 2;
  constexpr uint8_t kLongestBackoff = 16;
  if (const uint64_t summarizedAt = std::exchange(history.summarizedAt, 0); summarizedAt != 0) {
    const bool wasWasted = summarizedAt + 1 == scavenge;
    history.backoff = wasWasted ? std::clamp<uint8_t>(2 * history.backoff, kShortestBackoff, kLongestBackoff) : 0;
    history.nextSummaryAt = scavenge + history.backoff;
  }
  return scavenge >= history.nextSummaryAt;
}

// Visits one thread after another, for one of the collector's threads.
class ThreadScanner {
 public:
  explicit ThreadScanner(gc::SlotVisitor& visitor) : visitor_(visitor) {}

  // For a thread that is awake. Scavenges are numbered from 1. True if the thread has been summarized.
  bool visitYoung(Thread& thread, uint64_t scavenge, bool mayBecomeDormant) {
    if (!isSummaryDue(thread.dormancy, scavenge) || !mayBecomeDormant) {
      walk(thread, visitor_, nullptr);
      return false;
    }
    if (Summarizer(thread, draft_, &visitor_).holdsYoungObject) return false;
    draft_.sort();
    summaries()[thread.lockId] = draft_;
    thread.dormancy.summarizedAt = scavenge;
    makeDormant(thread);
    return true;
  }

  void visitAll(Thread& thread) { isDormant(thread) ? visitDormant(thread) : walk(thread, visitor_, nullptr); }

  // Only one thread may mark loaders, so this appends them to a list.
  void mark(Thread& thread, std::vector<Loader*>& loaders) {
    const RunningCode* running = &draft_;
    if (isDormant(thread)) {
      visitDormant(thread);
      running = &summaries()[thread.lockId];
    } else {
      draft_.clear();
      walk(thread, visitor_, &draft_);
    }
    for (CompiledMethod* code : running->code) {
      if (!acquire(code->isOnStack)) publish(code->isOnStack, true);
    }
    loaders.insert(loaders.end(), running->loaders.begin(), running->loaders.end());
  }

 private:
  // To the collector the summary is only a few more roots. The real ones need a visit only if an object has moved.
  void visitDormant(Thread& thread) {
    std::vector<gc::CompressedRef>& objects = summaries()[thread.lockId].objects;
    const std::vector<gc::CompressedRef>& before = draft_.objects = objects;
    visitor_.visitRange(objects.data(), objects.size());
    if (!std::ranges::equal(before, objects, {}, &gc::CompressedRef::bits, &gc::CompressedRef::bits))
      walk(thread, visitor_, nullptr);
  }

  gc::SlotVisitor& visitor_;
  Summary draft_;
};

// The threads in parts of a few dozen.
class ThreadParts final : public gc::RootParts {
 public:
  ThreadParts(std::span<Thread* const> threads, gc::RootSet set, uint64_t scavenge,
              FunctionRef<std::span<Object*>(Thread&)> pinnedArraysOf)
      : threads_(threads), set_(set), scavenge_(scavenge), pinnedArraysOf_(pinnedArraysOf) {}

  void visitAll(gc::SlotVisitor& visitor) {
    visitor.visitParts(*this, runningLoaders_.size());
    for (const std::vector<Loader*>& loaders : runningLoaders_) {
      for (Loader* loader : loaders) markLoader(*loader, visitor);
    }
  }

 private:
  static constexpr size_t kThreadsPerPart = 32;
  // A summary takes longer than a walk, so thousands of threads that fall idle together get theirs over several pauses.
  static constexpr size_t kMostSummaries = 2048;

  void visit(size_t part, gc::SlotVisitor& visitor) override {
    const port::MemoryScope memory(port::MemoryCategory::Threads);
    ThreadScanner scanner(visitor);
    const size_t end = std::min((part + 1) * kThreadsPerPart, threads_.size());
    const std::span<Thread* const> threads = threads_.first(end).subspan(part * kThreadsPerPart);
    forEachWithPrefetching(threads, [&](Thread& thread) {
      const std::span<Object*> pinned = pinnedArraysOf_(thread);
      for (Object*& array : pinned) visitor.visit(reinterpret_cast<gc::Object*&>(array));
      if (set_ == gc::RootSet::All) return scanner.visitAll(thread);
      if (set_ == gc::RootSet::Unconditional) return scanner.mark(thread, runningLoaders_[part]);
      const bool mayBecomeDormant = pinned.empty() && &thread != self_ && summariesMade_ < kMostSummaries;
      if (scanner.visitYoung(thread, scavenge_, mayBecomeDormant)) ++summariesMade_;
    });
  }

  std::span<Thread* const> threads_;
  gc::RootSet set_;
  uint64_t scavenge_;
  FunctionRef<std::span<Object*>(Thread&)> pinnedArraysOf_;
  std::atomic<size_t> summariesMade_ = 0;
  const Thread* self_ = Thread::currentOrNull();
  std::vector<std::vector<Loader*>> runningLoaders_{(threads_.size() + kThreadsPerPart - 1) / kThreadsPerPart};
};

}  // namespace

void visitThreadRoots(gc::SlotVisitor& visitor, gc::RootSet set,
                      FunctionRef<std::span<Object*>(Thread&)> pinnedArraysOf) {
  static constinit uint64_t scavenges = 0;
  const bool isScavenge = set == gc::RootSet::Young;
  if (isScavenge) ++scavenges;
  withThreads(isScavenge ? ThreadSet::Awake : ThreadSet::All, [&](std::span<Thread* const> threads) {
    if (threads.empty()) return;
    if (const size_t ids = threads.back()->lockId + 1; ids > summaries().size()) {
      const port::MemoryScope memory(port::MemoryCategory::Threads);
      summaries().resize(ids);
    }
    ThreadParts(threads, set, scavenges, pinnedArraysOf).visitAll(visitor);
  });
}

void markCodeOf(const Thread& thread) {
  if (isDormant(thread)) {
    for (CompiledMethod* code : summaries()[thread.lockId].code) code->isOnStack = true;
    return;
  }
  for (PhysicalCursor frame(thread); frame; frame.next()) {
    if (frame.isCompiled()) frame.compiled().code().isOnStack = true;
  }
}

bool matchesSummary(Thread& thread) {
  if (!isDormant(thread)) return true;
  Summary found;
  if (Summarizer(thread, found, nullptr).holdsYoungObject) return false;
  Summary& kept = summaries()[thread.lockId];
  kept.sort();  // its objects may have moved
  found.sort();
  return std::ranges::includes(kept.objects, found.objects, {}, &gc::CompressedRef::bits, &gc::CompressedRef::bits) &&
         kept.code == found.code && kept.loaders == found.loaders;
}

}  // namespace vm
