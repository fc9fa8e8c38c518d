// A stack image is a copy of a thread's newest frames that depends on no address, so that it can wait in the heap and
// go on in another thread. It is an array of words, and a separate list of the objects that the frames refer to.
//
//   [ Header ] [ records, newest first ] [ slots ] [ Run, compiled frames ] [ Run, compiled frames ] ...
//
// In a record, `slots` is an index of the image's slots, and `exitSp` is the offset of a Run, or 0. The collector sees
// only the list of objects, and so needs to know nothing about images. Each place in the image that held a reference
// holds a link to the previous such place instead. Putting the references back therefore needs no frame maps.
#pragma once

#include <span>
#include <vector>

#include "vm/model/class.h"
#include "vm/model/thread.h"
#include "vm/stack/compiled_frame.h"

namespace vm {

// Reads an image.
class StackImage {
 public:
  struct Header {
    uint32_t recordCount;
    uint32_t slotCount;
    uint32_t newestRun;  // the offset of the Run that is newer than all records, or 0
    uint32_t lastRootLink;
    // The list of objects has the roots, then what keeps the frames' code alive, then the objects that are locked.
    uint32_t rootCount;
    uint32_t firstLock;
    uint32_t objectCount;
    uint32_t interpreterBytes;  // the room that the frames need in each of the two stacks
    uint64_t nativeBytes;
    MonitorWaiter* waiter;  // if the frames stopped to wait for a monitor
  };

  // Precedes the frames of a run, which may be empty. The newest run has its SavedRegisters in between.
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

  // Writes the roots into `target`, in place of the links. `target` is this image or a copy of it.
  void putRootsInto(StackImage target, Ref<Array> objects) const;

 private:
  uint8_t* start_;
};

// Makes images. It keeps its memory from one image to the next.
class StackImageWriter {
 public:
  // Copies the frames that are newer than the record `base`. The newest must be interpreted or native, or be in a slow
  // path. Returns false if there is a C++ frame among them that has work left to do, and so cannot be left out.
  [[nodiscard]] bool capture(const Thread& thread, const Frame& base);

  // These are good until the next safepoint.
  std::vector<uint64_t> words;
  std::vector<Object*> roots;
  std::vector<Object*> locks;           // that the frames hold
  std::vector<CompiledMethod*> code;    // of the compiled frames
  std::vector<Class*> unloadableTypes;  // of the interpreted frames

 private:
  class RootLinker;

  size_t append(const void* source, size_t bytes);  // returns the offset
  uint32_t appendRun(const Thread& thread, uintptr_t exitSp, bool hasRegisters, RootLinker& linker, Type& result);
  void addLock(const Thread& thread, Object* object);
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
