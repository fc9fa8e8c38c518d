#include "vm/stack/thread_roots.h"

#include <algorithm>
#include <utility>
#include <vector>

#include "port/memory.h"
#include "vm/model/class.h"
#include "vm/model/loader.h"
#include "vm/model/thread_list.h"
#include "vm/stack/physical_cursor.h"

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

// The collector visits one thread at a time, so one Summary serves for all that are being made.
Summary& draft() {
  static auto* summary = new Summary;
  return *summary;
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

// Fills the draft from a thread, and shows any young object to the scavenger on the way.
class Summarizer final : public gc::SlotVisitor {
 public:
  Summarizer(Thread& thread, gc::SlotVisitor* scavenger) : scavenger_(scavenger) {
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
  Summary& summary_ = draft();
};

// To the collector the summary is only a few more roots. The real ones need a visit only if an object has moved.
void visitDormant(Thread& thread, gc::SlotVisitor& visitor) {
  std::vector<gc::CompressedRef>& objects = summaries()[thread.lockId].objects;
  const std::vector<gc::CompressedRef>& before = draft().objects = objects;
  visitor.visitRange(objects.data(), objects.size());
  if (!std::ranges::equal(before, objects, {}, &gc::CompressedRef::bits, &gc::CompressedRef::bits))
    walk(thread, visitor, nullptr);
}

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

}  // namespace

void visitYoungRootsOf(Thread& thread, gc::SlotVisitor& visitor, uint64_t scavenge, bool mayBecomeDormant) {
  if (!isSummaryDue(thread.dormancy, scavenge) || !mayBecomeDormant) return walk(thread, visitor, nullptr);
  const port::MemoryScope memory(port::MemoryCategory::Threads);
  if (Summarizer(thread, &visitor).holdsYoungObject) return;
  if (summaries().size() <= thread.lockId) summaries().resize(thread.lockId + 1);
  draft().sort();
  summaries()[thread.lockId] = draft();
  thread.dormancy.summarizedAt = scavenge;
  makeDormant(thread);
}

void visitAllRootsOf(Thread& thread, gc::SlotVisitor& visitor) {
  isDormant(thread) ? visitDormant(thread, visitor) : walk(thread, visitor, nullptr);
}

void markRootsOf(Thread& thread, gc::SlotVisitor& visitor) {
  const RunningCode* running = &draft();
  if (isDormant(thread)) {
    visitDormant(thread, visitor);
    running = &summaries()[thread.lockId];
  } else {
    draft().clear();
    walk(thread, visitor, &draft());
  }
  for (CompiledMethod* code : running->code) code->isOnStack = true;
  for (Loader* loader : running->loaders) markLoader(*loader, visitor);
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
  if (Summarizer(thread, nullptr).holdsYoungObject) return false;
  Summary& kept = summaries()[thread.lockId];
  Summary& found = draft();
  kept.sort();  // its objects may have moved
  found.sort();
  return std::ranges::includes(kept.objects, found.objects, {}, &gc::CompressedRef::bits, &gc::CompressedRef::bits) &&
         kept.code == found.code && kept.loaders == found.loaders;
}

}  // namespace vm
