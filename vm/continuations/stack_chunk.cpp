// Code must outlive its frames. For an interpreted frame, the list of objects has the mirror of its class. For a
// compiled frame it has the code's token, an object to which the CompiledMethod refers weakly. The compiler frees no
// code whose token is alive, and so never has to search the heap for frames.
#include "vm/continuations/stack_chunk.h"

#include "vm/model/core_classes.h"
#include "vm/model/global_roots.h"
#include "vm/model/loader.h"
#include "vm/runtime/allocation.h"

namespace vm {
namespace {

size_t objectCountOf(const StackImageWriter& writer) {
  return writer.roots.size() + writer.code.size() + writer.unloadableTypes.size() + writer.locks.size();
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
  for (size_t index = 0; const Loader* loader : code.loaders)
    token->store(index++, loader->host == loader ? loader->object() : loader->firstDefined->mirror());
  if (acquire(code.tokenSlot) == nullptr) {
    const Handle<Object> weak = newWeakHandle(token);
    if (compareAndSet(code.tokenSlot, nullptr, weak.slot())) return {};
    deleteGlobalHandle(weak);
  }
  compareAndSet(*code.tokenSlot, nullptr, token.get().get());  // if another thread was first, its token serves
  return {};
}

}  // namespace

void StackChunk::passLocks(uint16_t from, uint16_t to) const {
  const StackImage::Header& header = image().header();
  if (header.firstLock == header.objectCount) return;
  for (size_t i = header.firstLock; i < header.objectCount; ++i) {
    Object* locked = objects()->load(i).get();
    if (acquire(locked->lockOwner) == from) publish(locked->lockOwner, to);
  }
  __atomic_thread_fence(__ATOMIC_SEQ_CST);  // see the top of threads/monitors.cpp
}

void StackChunk::clear() const {
  const Ref<Array> list = objects();
  for (size_t i = image().header().objectCount; i-- > 0;) list->store(i, nullptr);
  known::StackChunk::bottom.set(chunk_, 0);
}

bool StackChunk::tryStore(const StackImageWriter& writer) const {
  if (!chunk_ || !suits(known::StackChunk::vmImage.get(chunk_), writer.words.size()) ||
      !suits(objects(), objectCountOf(writer)) || !std::ranges::all_of(writer.code, &CompiledMethod::token))
    return false;
  known::StackChunk::bottom.set(chunk_, static_cast<int32_t>(writer.words.size()));
  std::copy(writer.words.begin(), writer.words.end(), words().data());
  const Ref<Array> list = objects();
  StackImage::Header& header = image().header();
  uint32_t count = 0;
  for (Object* root : writer.roots) list->store(count++, Ref<Object>(root));
  for (const CompiledMethod* code : writer.code) list->store(count++, Ref<Object>(code->token()));
  for (const Class* type : writer.unloadableTypes) list->store(count++, type->mirror());
  header.firstLock = count;
  for (Object* locked : writer.locks) list->store(count++, Ref<Object>(locked));
  header.objectCount = count;
  return true;
}

Result<> StackChunk::makeRoom(Thread& thread, Handle<Object> continuation, const StackImageWriter& writer) {
  for (CompiledMethod* code : writer.code) {
    if (code->token() == nullptr) TRY(makeToken(thread, *code));
  }
  Handle<Object> chunk = thread.hold(known::Continuation::tail.get(continuation));
  if (!chunk) chunk.set(TRY(known::StackChunk::klass.allocate(thread)));
  if (!suits(known::StackChunk::vmImage.get(chunk), writer.words.size())) {
    const Ref<Array> words = TRY(newPrimitiveArray(thread, Type::Long, static_cast<int32_t>(writer.words.size())));
    known::StackChunk::vmImage.set(chunk, words);
  }
  if (!suits(known::StackChunk::vmReferences.get(chunk), objectCountOf(writer))) {
    const Ref<Array> list =
        TRY(newArray(thread, *coreClasses.objectArray, static_cast<int32_t>(objectCountOf(writer))));
    known::StackChunk::vmReferences.set(chunk, list);
  }
  known::Continuation::tail.set(continuation, chunk);
  return {};
}

}  // namespace vm
