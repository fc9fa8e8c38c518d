// Keeps a stack image in the heap, in the jdk.internal.vm.StackChunk of a Continuation.
//
// The image and its list of objects are two ordinary arrays, so the frames of an unreachable continuation are collected
// like anything else. A continuation has one chunk, and reuses the arrays from one yield to the next.
//
// Most images are thawed again before the next collection, so settling them would be wasted work. A new image therefore
// stays raw, and goes on a list from which the collector settles those that are still there.
#pragma once

#include <memory>

#include "vm/known/known.h"
#include "vm/stack/stack_image.h"

namespace vm {

// Good until the next safepoint.
class StackChunk {
 public:
  explicit StackChunk(Ref<Object> continuation) : chunk_(known::Continuation::tail.get(continuation)) {}

  [[nodiscard]] bool hasFrames() const { return chunk_ && known::StackChunk::bottom.get(chunk_) != 0; }
  // These need a chunk that has frames.
  [[nodiscard]] std::span<uint64_t> words() const {
    return known::StackChunk::vmImage.get(chunk_)->elements<uint64_t>().first(known::StackChunk::bottom.get(chunk_));
  }
  [[nodiscard]] StackImage image() const { return StackImage(words().data()); }
  [[nodiscard]] Ref<Array> objects() const { return known::StackChunk::vmReferences.get(chunk_); }
  [[nodiscard]] std::unique_ptr<StackImageView> view() const {
    return std::make_unique<StackImageView>(words(), objects());
  }
  // Gives every object that the frames have locked from one owner to another.
  void passLocks(uint16_t from, uint16_t to) const;
  // Empties the chunk. Its image is raw again, and stays where it is until the next safepoint.
  void takeFrames() const;

  // Stores what `writer` has measured, unless that needs an allocation. It then stores nothing, and returns false.
  [[nodiscard]] bool tryStore(const StackImageWriter& writer) const;
  // Makes those allocations. The caller's HandleScope keeps them, and the caller must then measure the frames again.
  static Result<> makeRoom(Thread& thread, Handle<Object> continuation, const StackImageWriter& writer);

 private:
  Ref<Object> chunk_;
};

// The world must be stopped, and no object may have moved since the images were stored.
void settleStackImages();

}  // namespace vm
