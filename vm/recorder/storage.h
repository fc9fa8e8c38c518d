// Where events are until they go to disk: in the buffers of their threads, and then in one queue of blocks.
#pragma once

#include <atomic>
#include <cstdint>
#include <deque>
#include <memory>
#include <vector>

#include "vm/recorder/constants.h"

namespace vm::recorder {

// Whole events, with each constant that they name.
struct Block : Record {
  size_t weight = 0;  // the memory that it keeps alive
};

// What the queue does when it has reached Limits::memoryBytes.
enum class Overflow : uint8_t {
  ForgetOldest,  // the recording is in memory only
  LoseNewest,    // the recording goes to disk. A ThreadBuffer loses nothing, because its thread waits for the disk
};
void setOverflow(Overflow overflow);

// Adds an event of the VM. `event` has its type and fields.
void store(const Record& event);
// Takes all the events that have been stored or committed.
std::deque<Block> takeEvents();
// Whether so much is waiting that a thread should write it to disk now.
bool hasBacklog();

void countLostBytes(size_t bytes);
size_t takeLostBytes();

// The memory into which one thread's Java code writes its events, without a lock. The thread publishes the end of each
// event, and any other thread may copy out the events before that. The member functions are for the owner.
class ThreadBuffer {
 public:
  ThreadBuffer();
  ~ThreadBuffer();  // what has been committed goes to the queue
  ThreadBuffer(const ThreadBuffer&) = delete;
  ThreadBuffer& operator=(const ThreadBuffer&) = delete;

  [[nodiscard]] char* end() const { return memory_.get() + capacity_; }
  [[nodiscard]] bool isEnlarged() const { return isEnlarged_; }
  // Where the next event starts.
  std::atomic<char*>& committed() { return committed_; }

  // Says that the event that is being written names this constant, which may be null. Returns its key.
  uint64_t note(ConstantRef constant);
  // Moves the committed events to the queue, and the `unfinished` bytes after them to the start. Returns whether there
  // is now room for `wanted` more.
  bool makeRoom(size_t unfinished, size_t wanted);

 private:
  friend class Storage;

  struct Note {
    size_t eventOffset;
    ConstantRef constant;
  };

  [[nodiscard]] size_t committedBytes() const { return committed_.load(std::memory_order_acquire) - memory_.get(); }
  void drain();
  void drainAndDropNotes();

  // Other threads read these under the storage's lock, so the owner takes it too for all but adding to their ends.
  std::unique_ptr<char[]> memory_;
  size_t capacity_ = 0;
  bool isEnlarged_ = false;
  std::atomic<char*> committed_ = nullptr;
  size_t drainedBytes_ = 0;
  std::vector<Note> notes_;
  std::atomic<size_t> noteCount_ = 0;
};

}  // namespace vm::recorder
