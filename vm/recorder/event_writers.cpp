#include "vm/recorder/event_writers.h"

#include <utility>

#include "hooks/listen_if.h"
#include "hooks/thread_events.h"
#include "vm/known/known.h"
#include "vm/model/global_roots.h"
#include "vm/recorder/descriptions.h"
#include "vm/recorder/event_types.h"
#include "vm/recorder/recording.h"
#include "vm/recorder/storage.h"
#include "vm/threads/monitors.h"
#include "vm/threads/thread_object.h"

namespace vm::recorder {
namespace {

struct WriterFields {
  KnownClass type;
  KnownField<int64_t> start;
  KnownField<int64_t> current;
  KnownField<int64_t> end;
  KnownField<int64_t> threadId;
  KnownField<bool> isValid;
  // Makes beginEvent refuse. The early writer has no flag for an excluded thread, but refuses to start a second event.
  KnownField<bool> refuses;
};

const WriterFields& fields() {
  namespace early = known::EarlyEventWriter;
  namespace later = known::EventWriter;
  static constexpr WriterFields kEarly{early::klass,       early::startPosition, early::currentPosition,
                                       early::maxPosition, early::threadId,      early::valid,
                                       early::started};
  static constexpr WriterFields kLater{later::klass,       later::startPosition, later::currentPosition,
                                       later::maxPosition, later::threadId,      later::valid,
                                       later::excluded};
  return early::klass.exists() ? kEarly : kLater;
}

struct Writer {
  Handle<Object> object;
  ThreadBuffer buffer;
  ConstantRef thread;  // that wrote the last event
  int64_t describedInChunk = 0;
  bool isExcluded = false;

  void pointAtBuffer(size_t used) {
    const auto start = reinterpret_cast<int64_t>(buffer.committed().load());
    fields().start.set(object, start);
    fields().current.set(object, start + static_cast<int64_t>(used));
    fields().end.set(object, reinterpret_cast<int64_t>(buffer.end()));
  }
};

constinit thread_local Writer* ownWriter = nullptr;

void onThreadEnding(hooks::ThreadEnding& /*event*/) {
  if (ownWriter == nullptr) return;
  deleteGlobalHandle(ownWriter->object);
  delete std::exchange(ownWriter, nullptr);
}

void wakePeriodicThread(Thread& thread) {
  const Handle<Object> monitor = thread.hold(known::JfrJvm::rotationMonitor.getStatic());
  const MonitorGuard guard(thread, monitor);
  static_cast<void>(notifyMonitor(thread, monitor, true));
}

// A thread that writes faster than the disk takes its events must wait here, or the queue would have no bound.
void writeBacklog(Thread& thread) {
  if (hasBacklog() && writeEvents(thread)) wakePeriodicThread(thread);
}

}  // namespace

Object* currentWriter() {
  if (ownWriter == nullptr) return nullptr;
  Writer& writer = *ownWriter;
  const Thread& thread = Thread::current();
  const int64_t id = currentThreadIdOf(thread);
  if (keyOf(writer.thread) != static_cast<uint64_t>(id) || writer.describedInChunk != chunkStartNanos()) {
    writer.thread = describeCurrentThread(thread);
    writer.describedInChunk = chunkStartNanos();
    fields().threadId.set(writer.object, id);
  }
  if (const bool excluded = isExcluded(id); excluded != std::exchange(writer.isExcluded, excluded))
    fields().refuses.set(writer.object, excluded);
  // The memory for one large event is given back before the next event.
  if (writer.buffer.isEnlarged() && fields().current.get(writer.object) == fields().start.get(writer.object)) {
    writer.buffer.makeRoom(0, 0);
    writer.pointAtBuffer(0);
  }
  if (!writer.isExcluded) writer.buffer.note(writer.thread);
  return writer.object.get().get();
}

// The constructors differ between releases, but they only set fields.
Result<Ref<Object>> newWriter(Thread& thread) {
  [[maybe_unused]] static const bool kIsListening = (hooks::listenIf<hooks::ThreadEnding, onThreadEnding>(true), true);
  writeBacklog(thread);  // of threads that ended before they had filled a buffer
  const Ref<Object> object = TRY(fields().type.allocate(thread));
  // Loading the class may have written an event.
  if (ownWriter == nullptr) {
    ownWriter = new Writer{newGlobalHandle(object)};
    ownWriter->pointAtBuffer(0);
    fields().isValid.set(object, true);
    // The early writer commits by storing to this address itself.
    if (const auto& address = known::EarlyEventWriter::startPositionAddress; address.exists())
      address.set(object, reinterpret_cast<int64_t>(&ownWriter->buffer.committed()));
  }
  return Ref<Object>(currentWriter());
}

int64_t keyForEvent(ConstantRef constant) {
  return static_cast<int64_t>(ownWriter == nullptr ? keyOf(constant) : ownWriter->buffer.note(std::move(constant)));
}

void makeRoom(Thread& thread, Handle<Object> writer, int32_t used, int32_t wanted) {
  // The size of a huge string can overflow an int.
  const bool fits = ownWriter->buffer.makeRoom(used, static_cast<uint32_t>(wanted));
  ownWriter->pointAtBuffer(fits ? used : 0);
  if (!fits) {
    fields().isValid.set(writer, false);
    countLostBytes(used + size_t{static_cast<uint32_t>(wanted)});
  }
  writeBacklog(thread);
}

int64_t commitUpTo(int64_t address) {
  ownWriter->buffer.committed().store(reinterpret_cast<char*>(address), std::memory_order_release);
  return address;
}

}  // namespace vm::recorder
