// A stack image is a copy of a thread's newest frames that depends on no address, so that it can wait in the heap and
// go on in another thread. It is an array of words.
//
//   [ Header ] [ records, newest first ] [ slots ] [ Run, compiled frames ] [ Run, compiled frames ] ...
//
// In a record, `slots` is an index of the image's slots, and `exitSp` is the offset of a Run, or 0.
//
// A new image is raw: it holds references that the collector cannot see. Before any collection it must be settled,
// which moves them to a list of objects, an ordinary array. Each place that held a reference then holds a link to the
// previous such place, so putting the references back needs no frame maps.
#pragma once

#include <span>
#include <vector>

#include "vm/model/class.h"
#include "vm/model/thread.h"
#include "vm/stack/compiled_frame.h"

namespace vm {

class StackImage {
 public:
  struct Header {
    uint32_t recordCount;
    uint32_t slotCount;
    uint32_t newestRun;         // the offset of the Run that is newer than all records, or 0
    uint32_t interpreterBytes;  // the room that the frames need in each of the two stacks
    uint64_t nativeBytes;
    MonitorWaiter* waiter;  // if the frames stopped to wait for a monitor
    bool isSettled;
    bool isListed;  // among the images that the next collection settles
    uint32_t lastRootLink;
    // The list of objects starts with those that are locked. Settling adds the roots, and what keeps the code alive.
    uint32_t lockCount;
    uint32_t rootsEnd;
    uint32_t objectCount;
  };

  // Precedes the frames of a run, which may be empty. A slow path has its SavedRegisters in between.
  struct alignas(uint64_t) Run {
    uint32_t bytes;
    Type result;        // of the run's oldest frame
    Type calleeResult;  // of the call that its newest frame has made
    bool hasRegisters;

    [[nodiscard]] const SavedRegisters* registers() const {
      return hasRegisters ? reinterpret_cast<const SavedRegisters*>(this + 1) : nullptr;
    }
    [[nodiscard]] Bytes frames() const {
      return {reinterpret_cast<const uint8_t*>(this + 1) + (hasRegisters ? sizeof(SavedRegisters) : 0), bytes};
    }
  };

  explicit StackImage(uint64_t* words) : start_(reinterpret_cast<uint8_t*>(words)) {}

  [[nodiscard]] Header& header() const { return *reinterpret_cast<Header*>(start_); }
  [[nodiscard]] std::span<Frame> records() const {
    return {reinterpret_cast<Frame*>(start_ + sizeof(Header)), header().recordCount};
  }
  [[nodiscard]] std::span<Slot> slots() const {
    return {reinterpret_cast<Slot*>(records().data() + header().recordCount), header().slotCount};
  }
  [[nodiscard]] const Run& runAt(uintptr_t offset) const { return *reinterpret_cast<const Run*>(start_ + offset); }

  // `objects` must be as long as StackImageWriter::objectCount.
  void settle(Ref<Array> objects) const;
  // Writes the roots of a settled image into `target`, in place of the links. That is this image or a copy.
  void putRootsInto(StackImage target, Ref<Array> objects) const;

 private:
  uint8_t* start_;
};

// Makes an image in two steps, so that the caller can find memory for it in between. A writer can be used again.
class StackImageWriter {
 public:
  // Looks at the frames that are newer than the record `base`. Returns false if there is a C++ frame among them that
  // has work left to do, and so cannot be left out.
  [[nodiscard]] bool measure(const Thread& thread, const Frame& base);
  // Writes a raw image. There must have been no safepoint since `measure`.
  void write(uint64_t* words) const;
  // Forgets the compiled frames that `measure` has seen. Each collection must begin with this, because it may free
  // their code, and other code may then get the same addresses.
  static void forgetCode();

  StackImage::Header header{};
  size_t wordCount = 0;
  size_t objectCount = 0;                     // the most that settling can put in the list
  std::vector<Object*> locks;                 // that the frames hold
  std::vector<CompiledMethod*> withoutToken;  // compiled code that needs a token before the image can be settled

 private:
  struct MeasuredRun {
    StackImage::Run run;
    uintptr_t exitSp;
    const Frame* boundary;  // null for the newest run
  };

  Type measureRun(const Thread& thread, uintptr_t exitSp, const Frame* boundary, Type calleeResult);
  void addLock(const Thread& thread, Object* object);
  void addLocks(const Thread& thread, const CompiledFrame& frame);

  std::span<const Frame> records_;
  std::vector<MeasuredRun> runs_;
};

// Lays the frames of an image out again, in memory of its own, so that cursors can walk them. They cannot run there.
class StackImageView {
 public:
  StackImageView(std::span<uint64_t> image, Ref<Array> objects);

  // Stands for the thread that has these frames. The references in them are good until the next safepoint.
  [[nodiscard]] const Thread& thread() const { return standIn_; }
  // Makes the references good again. The image must not have changed.
  void refresh(std::span<uint64_t> image, Ref<Array> objects);

 private:
  std::vector<uint64_t> words_;
  Thread standIn_;
};

}  // namespace vm
