#include "vm/recorder/storage.h"

#include <algorithm>
#include <cstring>
#include <span>
#include <unordered_set>
#include <utility>

#include "port/sync.h"
#include "vm/recorder/encoding.h"
#include "vm/recorder/limits.h"

namespace vm::recorder {
namespace {

// A recording in memory forgets a block at a time, which is about this part of it.
constexpr size_t kBlocksInMemory = 20;
constexpr size_t kBacklogBytes = size_t{512} << 10;
// The format has 28 bits for the size of an event.
constexpr size_t kLargestEventBytes = size_t{1} << 28;
constexpr size_t kFirstNoteCount = 256;

constinit port::Mutex storageLock{port::LockRank::RecorderData};
constinit std::atomic<size_t> queuedWeight = 0;  // changes under the lock
constinit std::atomic<Overflow> onOverflow = Overflow::ForgetOldest;
constinit std::atomic<size_t> lostBytes = 0;

}  // namespace

class Storage {
 public:
  static Storage& instance() VM_REQUIRES(storageLock) {
    static auto& storage = *new Storage;
    return storage;
  }

  // Call addUse for each of their constants afterwards.
  void addEvents(std::string_view events) {
    while (onOverflow == Overflow::ForgetOldest && !blocks_.empty() &&
           queuedWeight + events.size() > limits.memoryBytes) {
      queuedWeight -= blocks_.front().weight;
      blocks_.pop_front();
    }
    if (blocks_.empty() || blocks_.back().weight >= limits.memoryBytes / kBlocksInMemory) {
      if (!blocks_.empty()) blocks_.back().bytes.shrink_to_fit();
      blocks_.emplace_back();
      ++blockNumber_;
    }
    blocks_.back().bytes += events;
    addWeight(events.size());
  }

  void addUse(const ConstantRef& constant) {
    if (std::exchange(constant->lastBlock, blockNumber_) == blockNumber_) return;
    blocks_.back().uses.push_back(constant);
    addWeight(constant->weight());
  }

  std::deque<Block> takeAll() {
    // Draining forgets nothing now, because the queue is about to be emptied.
    const Overflow usual = onOverflow.exchange(Overflow::LoseNewest);
    for (ThreadBuffer* buffer : buffers) buffer->drain();
    onOverflow = usual;
    queuedWeight = 0;
    return std::exchange(blocks_, {});
  }

  std::unordered_set<ThreadBuffer*> buffers;

 private:
  void addWeight(size_t bytes) {
    blocks_.back().weight += bytes;
    queuedWeight += bytes;
  }

  std::deque<Block> blocks_;
  uint64_t blockNumber_ = 0;
};

void setOverflow(Overflow overflow) {
  const port::LockGuard guard(storageLock);
  onOverflow = overflow;
}

void store(const Record& event) {
  std::string sized;
  putEvent(sized, event.bytes);
  const port::LockGuard guard(storageLock);
  if (onOverflow == Overflow::LoseNewest && queuedWeight > limits.memoryBytes) return countLostBytes(sized.size());
  Storage::instance().addEvents(sized);
  for (const ConstantRef& constant : event.uses) Storage::instance().addUse(constant);
}

std::deque<Block> takeEvents() {
  const port::LockGuard guard(storageLock);
  return Storage::instance().takeAll();
}

bool hasBacklog() { return onOverflow == Overflow::LoseNewest && queuedWeight > kBacklogBytes; }

void countLostBytes(size_t bytes) { lostBytes += bytes; }
size_t takeLostBytes() { return lostBytes.exchange(0); }

ThreadBuffer::ThreadBuffer() : notes_(kFirstNoteCount) {
  makeRoom(0, 0);
  const port::LockGuard guard(storageLock);
  Storage::instance().buffers.insert(this);
}

ThreadBuffer::~ThreadBuffer() {
  const port::LockGuard guard(storageLock);
  drain();
  Storage::instance().buffers.erase(this);
}

// The owner adds an event's notes before it commits the event, so reading in the other order misses no note.
void ThreadBuffer::drain() {
  storageLock.assertHeld();
  const size_t end = committedBytes();
  if (end == drainedBytes_) return;
  Storage::instance().addEvents({memory_.get() + drainedBytes_, end - drainedBytes_});
  for (const Note& note : std::span(notes_).first(noteCount_.load(std::memory_order_acquire))) {
    if (note.eventOffset >= drainedBytes_ && note.eventOffset < end) Storage::instance().addUse(note.constant);
  }
  drainedBytes_ = end;
}

void ThreadBuffer::drainAndDropNotes() {
  drain();
  size_t kept = 0;
  for (Note& note : std::span(notes_).first(noteCount_)) {
    Note taken = std::move(note);
    // An event that is abandoned leaves its notes to the next. The same constant need not be noted twice in a row.
    const bool isRepeat = kept > 0 && notes_[kept - 1].constant == taken.constant;
    if (taken.eventOffset >= drainedBytes_ && !isRepeat) notes_[kept++] = std::move(taken);
  }
  noteCount_ = kept;
}

uint64_t ThreadBuffer::note(ConstantRef constant) {
  if (constant == nullptr) return 0;
  if (noteCount_ == notes_.size()) {
    const port::LockGuard guard(storageLock);
    drainAndDropNotes();
    notes_.resize(std::max(kFirstNoteCount, 2 * noteCount_));
  }
  const uint64_t key = constant->key;
  const size_t count = noteCount_;
  notes_[count] = {committedBytes(), std::move(constant)};
  noteCount_.store(count + 1, std::memory_order_release);
  return key;
}

bool ThreadBuffer::makeRoom(size_t unfinished, size_t wanted) {
  const size_t usual = limits.threadBufferBytes;
  const size_t needed = unfinished + wanted;
  const size_t capacity = needed <= usual ? usual : needed + needed / 2;
  std::unique_ptr<char[]> replacement;
  if (capacity != capacity_ && needed <= kLargestEventBytes)
    replacement = std::make_unique_for_overwrite<char[]>(capacity);

  const port::LockGuard guard(storageLock);
  drainAndDropNotes();
  for (Note& note : std::span(notes_).first(noteCount_)) note.eventOffset = 0;
  if (unfinished > 0) std::memmove(replacement ? replacement.get() : memory_.get(), committed_, unfinished);
  if (replacement) {
    memory_ = std::move(replacement);
    capacity_ = capacity;
    isEnlarged_ = capacity > usual;
  }
  committed_ = memory_.get();
  drainedBytes_ = 0;
  return needed <= capacity_;
}

}  // namespace vm::recorder
