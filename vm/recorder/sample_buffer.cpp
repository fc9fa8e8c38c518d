#include "vm/recorder/sample_buffer.h"

#include <algorithm>
#include <new>

#include "port/thread.h"
#include "port/virtual_memory.h"
#include "vm/recorder/clock.h"
#include "vm/recorder/limits.h"
#include "vm/recorder/storage.h"
#include "vm/runtime/strings.h"
#include "vm/threads/thread_object.h"

namespace vm::recorder {
namespace {

using profiler::SampledFrame;

size_t bytesFor(size_t depth) {
  return port::alignUp(sizeof(SampleHeader) + depth * sizeof(SampledFrame), alignof(SampleHeader));
}

// Call this only while no collection can be under way.
void describeIfVirtual(const Thread& thread, SampleHeader& header) {
  if (thread.currentThread == thread.javaThread || !thread.carriesVirtualThread()) return;
  header.virtualId = currentThreadIdOf(thread);
  const Ref<Object> name = known::Thread::name.get(Ref<Object>(thread.currentThread));
  header.nameLength = name ? stringLength(name) : 0;
  if (header.nameLength == 0) return;
  // stringChars would allocate.
  const Ref<Array> value = known::String::value.get(name);
  if (value->length == header.nameLength)
    std::copy_n(value->elements<uint8_t>().data(), header.name().size(), header.virtualName);
  else
    std::copy_n(value->elements<char16_t>().data(), header.name().size(), header.virtualName);
}

}  // namespace

// The first use of a known field looks it up, which a signal handler must not do.
SampleBuffer::SampleBuffer() {
  static_cast<void>(known::Thread::tid.offset());
  static_cast<void>(known::Thread::name.offset());
}

char* SampleBuffer::Half::allocate(size_t count) {
  size_t start = used;
  while (start + count <= kHalfBytes) {
    if (used.compare_exchange_weak(start, start + count)) return bytes + start;
  }
  return nullptr;
}

void SampleBuffer::add(const Thread& thread, port::SignalContext& context) {
  SampleHeader header{.ticks = ticksNow(), .osId = thread.identity.osId};
  header.isSafe = thread.safepoint.state == ThreadState::Safe;
  // A thread that has just become Running may not have noticed yet that the world is stopped.
  if (!header.isSafe && (acquire(thread.safepoint.poll) & Thread::kSafepointRequest) != 0) return;
  if (!header.isSafe) describeIfVirtual(thread, header);
  profiler::Sample sample;
  takeSample(thread, thread.identity.nativeStack, context, sample);
  header.depth = std::min<size_t>(sample.depth, limits.stackDepth);
  header.isTruncated = header.depth < sample.depth;

  // The reader first turns the halves, and then waits for the writers. A writer that comes too late for it gives up.
  Half& half = *filling_;
  ++half.writers;
  if (char* place = &half == filling_ ? half.allocate(bytesFor(header.depth)) : nullptr) {
    new (place) SampleHeader(header);
    std::copy_n(sample.frames, header.depth, reinterpret_cast<SampledFrame*>(place + sizeof(header)));
  } else {
    countLostBytes(bytesFor(header.depth));
  }
  --half.writers;
}

std::vector<StoredSample> SampleBuffer::take() {
  Half& full = *filling_;
  Half& next = halves_[&full == halves_ ? 1 : 0];
  next.used = 0;
  filling_ = &next;
  while (full.writers != 0) port::yieldProcessor();
  std::vector<StoredSample> samples;
  for (size_t at = 0; at < full.used; at += bytesFor(samples.back().frames.size())) {
    const auto* header = reinterpret_cast<const SampleHeader*>(full.bytes + at);
    samples.push_back({header, {reinterpret_cast<const SampledFrame*>(header + 1), header->depth}});
  }
  return samples;
}

}  // namespace vm::recorder
