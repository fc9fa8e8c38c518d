// Code must outlive its frames. For an interpreted frame, the list of objects has the mirror of its class. For a
// compiled frame it has the code's token, an object to which the CompiledMethod refers weakly. The compiler frees no
// code whose token is alive, and so never has to search the heap for frames.
#include "vm/continuations/stack_chunk.h"

#include <atomic>

#include "vm/model/core_classes.h"
#include "vm/model/global_roots.h"
#include "vm/model/loader.h"
#include "vm/runtime/allocation.h"

namespace vm {
namespace {

// These two limit how much settling adds to a pause. Once either is reached, images are settled at once.
constexpr size_t kMostRawImages = 4096;
constexpr size_t kMostRawObjects = 131072;
constinit Object* listedChunks[kMostRawImages];
constinit std::atomic<size_t> listedCount = 0;
constinit std::atomic<size_t> listedObjects = 0;

// A listed chunk may take other images without asking again, so what counts is the most objects that it can hold.
bool tryToList(Ref<Object> chunk, size_t mostObjects) {
  if (listedCount.load(std::memory_order_relaxed) >= kMostRawImages) return false;
  if (listedObjects.load(std::memory_order_relaxed) + mostObjects > kMostRawObjects) return false;
  listedObjects += mostObjects;
  const size_t index = listedCount++;
  if (index < kMostRawImages) listedChunks[index] = chunk.get();
  return index < kMostRawImages;
}

StackImage imageIn(Ref<Object> chunk) {
  return StackImage(known::StackChunk::vmImage.get(chunk)->elements<uint64_t>().data());
}

// An array that once served a deep stack is not kept for a shallow one.
bool suits(Ref<Array> array, size_t length) {
  constexpr size_t kMostWaste = 4;
  constexpr size_t kAlwaysKept = 128;
  return array && static_cast<size_t>(array->length) >= length &&
         static_cast<size_t>(array->length) <= std::max(kAlwaysKept, length * kMostWaste);
}

// A token is an array that keeps the code's loaders alive.
Result<> makeToken(Thread& thread, CompiledMethod& code) {
  const Handle<Array> token =
      thread.hold(TRY(newArray(thread, *coreClasses.objectArray, static_cast<int32_t>(code.loaders.size()))));
  for (size_t index = 0; const Loader* loader : code.loaders) token->store(index++, loader->anchor());
  if (acquire(code.tokenSlot) == nullptr) {
    const Handle<Object> weak = newWeakHandle(token);
    if (compareAndSet(code.tokenSlot, nullptr, weak.slot())) return {};
    deleteGlobalHandle(weak);
  }
  refillWeakHandle(Handle<Object>(code.tokenSlot), token);  // if another thread was first, its token serves
  return {};
}

}  // namespace

void StackChunk::passLocks(uint16_t from, uint16_t to) const {
  const size_t lockCount = image().header().lockCount;
  if (lockCount == 0) return;
  for (size_t i = 0; i < lockCount; ++i) {
    Object* locked = objects()->load(i).get();
    if (acquire(locked->lockOwner) == from) publish(locked->lockOwner, to);
  }
  __atomic_thread_fence(__ATOMIC_SEQ_CST);  // see the top of threads/monitors.cpp
}

void StackChunk::takeFrames() const {
  const StackImage frames = image();
  if (frames.header().isSettled) frames.putRootsInto(frames, objects());
  for (size_t i = 0; i < frames.header().objectCount; ++i) objects()->store(i, nullptr);
  known::StackChunk::bottom.set(chunk_, 0);
}

bool StackChunk::tryStore(const StackImageWriter& writer) const {
  if (!chunk_ || !writer.withoutToken.empty()) return false;
  const Ref<Array> words = known::StackChunk::vmImage.get(chunk_);
  if (!suits(words, writer.wordCount) || !suits(objects(), writer.objectCount)) return false;
  const StackImage frames(words->elements<uint64_t>().data());
  const bool isListed = frames.header().isListed || tryToList(chunk_, objects()->length);
  writer.write(words->elements<uint64_t>().data());
  frames.header().isListed = isListed;
  known::StackChunk::bottom.set(chunk_, static_cast<int32_t>(writer.wordCount));
  for (size_t index = 0; Object * locked : writer.locks) objects()->store(index++, Ref<Object>(locked));
  if (!isListed) frames.settle(objects());
  return true;
}

Result<> StackChunk::makeRoom(Thread& thread, Handle<Object> continuation, const StackImageWriter& writer) {
  for (CompiledMethod* code : writer.withoutToken) {
    if (code->token() == nullptr) TRY(makeToken(thread, *code));
  }
  Handle<Object> chunk = thread.hold(known::Continuation::tail.get(continuation));
  if (!chunk) chunk.set(TRY(known::StackChunk::klass.allocate(thread)));
  if (!suits(known::StackChunk::vmImage.get(chunk), writer.wordCount)) {
    const Ref<Array> words = TRY(newPrimitiveArray(thread, Type::Long, static_cast<int32_t>(writer.wordCount)));
    known::StackChunk::vmImage.set(chunk, words);
  }
  if (!suits(known::StackChunk::vmReferences.get(chunk), writer.objectCount)) {
    const Ref<Array> list = TRY(newArray(thread, *coreClasses.objectArray, static_cast<int32_t>(writer.objectCount)));
    known::StackChunk::vmReferences.set(chunk, list);
  }
  known::Continuation::tail.set(continuation, chunk);
  return {};
}

void settleStackImages() {
  StackImageWriter::forgetCode();
  listedObjects = 0;
  for (Object* listed : std::span(listedChunks, std::min(listedCount.exchange(0), kMostRawImages))) {
    const Ref<Object> chunk(listed);
    const StackImage image = imageIn(chunk);
    image.header().isListed = false;
    if (known::StackChunk::bottom.get(chunk) != 0 && !image.header().isSettled)
      image.settle(known::StackChunk::vmReferences.get(chunk));
  }
}

}  // namespace vm
