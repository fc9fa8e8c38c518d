#include "vm/recorder/event_types.h"

#include <algorithm>
#include <bit>
#include <vector>

#include "port/sync.h"
#include "vm/recorder/clock.h"
#include "vm/recorder/descriptions.h"
#include "vm/recorder/encoding.h"
#include "vm/recorder/stack_traces.h"
#include "vm/recorder/storage.h"
#include "vm/threads/thread_object.h"

// The linker defines these two for the section.
// NOLINTBEGIN(bugprone-reserved-identifier,readability-identifier-naming)
extern "C" vm::recorder::EventType __start_vm_recorder_events[];
extern "C" vm::recorder::EventType __stop_vm_recorder_events[];
// NOLINTEND(bugprone-reserved-identifier,readability-identifier-naming)

namespace vm::recorder {
namespace {

// After a quiet time, a throttle lets through at once what it would have let through in this time.
constexpr int64_t kLongestBurstNanos = port::kNanosPerSecond / 5;

constinit port::Mutex settingsLock{port::LockRank::RecorderSettings};

constinit port::Mutex exclusionLock{port::LockRank::RecorderData};
// Every event asks whether its thread is excluded, and JDK 17 always excludes one. So each excluded thread sets a bit
// here, and a thread whose bit is clear needs no lock.
constinit std::atomic<uint64_t> exclusionBits = 0;
uint64_t bitOfThread(int64_t id) { return std::rotl(uint64_t{1}, static_cast<uint8_t>(id)); }
std::vector<int64_t>& excludedThreads() VM_REQUIRES(exclusionLock) {
  static auto& ids = *new std::vector<int64_t>;
  return ids;
}

std::span<EventType> eventTypes() { return {__start_vm_recorder_events, __stop_vm_recorder_events}; }

}  // namespace

void Throttle::set(int64_t count, int64_t periodMillis) {
  intervalNanos_ = count < 0 ? 0 : count == 0 ? kClosed : periodMillis * port::kNanosPerMilli / count;
  nextTicks_ = 0;
}

// This is a leaky bucket: each event that passes puts off the next by one interval.
bool Throttle::admits() {
  const int64_t interval = intervalNanos_;
  if (interval <= 0) return interval == 0;
  const int64_t now = ticksNow();
  int64_t next = nextTicks_;
  return next <= now && nextTicks_.compare_exchange_strong(next, std::max(next, now - kLongestBurstNanos) + interval);
}

void EventType::write(Fields fields, int64_t nanos) const {
  const int64_t end = ticksNow();
  auto lacks = [&](std::string_view field) { return std::ranges::count(fields, field, &NamedValue::name) == 0; };
  ConstantRef thread;
  if (layout->hasThread && lacks("eventThread")) {
    if (isExcluded(currentThreadIdOf(Thread::current()))) return;
    thread = describeCurrentThread(Thread::current());
  }
  const bool needsTrace = layout->hasStackTrace && hasStackTrace && lacks("stackTrace");
  const ConstantRef trace = needsTrace ? describeOwnStack(Thread::current()) : nullptr;
  Record event;
  putNumber(event.bytes, layout->id);
  encodeFields(event, *layout, fields,
               {{"startTime", end - nanos}, {"duration", nanos}, {"eventThread", thread}, {"stackTrace", trace}});
  store(event);
}

void resolveEventTypes() {
  for (EventType& type : eventTypes()) type.layout = findLayout(type.name);
}

EventType* findEventType(int64_t id) {
  for (EventType& type : eventTypes()) {
    if (type.layout != nullptr && type.layout->id == id) return &type;
  }
  return nullptr;
}

void enable(EventType& type, bool isEnabled) {
  const port::LockGuard guard(settingsLock);
  type.isEnabled = isEnabled;
  if (type.source.listen != nullptr) type.source.listen();
}

void setExcluded(int64_t threadId, bool isExcluded) {
  const port::LockGuard guard(exclusionLock);
  std::erase(excludedThreads(), threadId);
  if (isExcluded) excludedThreads().push_back(threadId);
  uint64_t bits = 0;
  for (const int64_t id : excludedThreads()) bits |= bitOfThread(id);
  exclusionBits = bits;
}

bool isExcluded(int64_t threadId) {
  if ((exclusionBits & bitOfThread(threadId)) == 0) return false;
  const port::LockGuard guard(exclusionLock);
  return std::ranges::count(excludedThreads(), threadId) != 0;
}

}  // namespace vm::recorder
