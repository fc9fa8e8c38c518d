// The types of events that the VM writes. A type is one declaration, in the file that writes it:
//
//   VM_RECORDER_EVENT EventType sleep{"jdk.ThreadSleep", {.listen = listenToSleep}};
//   void listenToSleep() { listenIf<hooks::SleepEnded, onSleep>(sleep.isOn()); }
//   void onSleep(hooks::SleepEnded& event) { if (sleep.wants(event.nanos)) sleep.write({{"time", ...}}, event.nanos); }
//
// Its number and its fields come from the JDK (schema.h). The JDK offers programs only the types that are declared
// here.
#pragma once

#include <atomic>
#include <cstdint>
#include <span>

#include "vm/model/thread.h"
#include "vm/recorder/constants.h"

// The linker gathers the declarations of all files into one table, as it does the options.
#define VM_RECORDER_EVENT \
  [[gnu::section("vm_recorder_events"), gnu::used, gnu::aligned(alignof(::vm::recorder::EventType))]] constinit

namespace vm::recorder {

// A time or a duration that the tools show as "N/A".
constexpr int64_t kAbsent = INT64_MIN;

// Lets through at most so many events in a period, spread over it.
class Throttle {
 public:
  // A negative count means that there is no limit.
  void set(int64_t count, int64_t periodMillis);
  bool admits();

 private:
  static constexpr int64_t kClosed = -1;

  std::atomic<int64_t> intervalNanos_ = 0;
  std::atomic<int64_t> nextTicks_ = 0;
};

struct EventType {
  struct Source {
    // Called after any setting has changed, to add or remove the listeners that feed the type.
    void (*listen)() = nullptr;
    // For a periodic type: writes its events now. May reach a safepoint.
    void (*emit)(const EventType& type, Thread& thread) = nullptr;
  };

  [[nodiscard]] bool isOn() const { return isEnabled.load(std::memory_order_relaxed); }
  [[nodiscard]] bool wants(int64_t nanos) const { return isOn() && nanos >= thresholdNanos; }

  // Writes an event that has taken `nanos`, and ends now. Unless `fields` has them, its thread and stack trace are the
  // caller's, which must then be Running. This reaches no safepoint.
  void write(Fields fields, int64_t nanos = 0) const;

  const char* name;
  Source source = {};
  const Layout* layout = nullptr;  // null if this JDK lacks the type, which is then never on

  // The strictest that satisfies all recordings, as the JDK works it out.
  std::atomic<bool> isEnabled = false;
  std::atomic<bool> hasStackTrace = false;
  std::atomic<int64_t> thresholdNanos = 0;
  std::atomic<int64_t> periodNanos = 0;  // of samples
  Throttle throttle = {};
};

// Call this once the schema is loaded.
void resolveEventTypes();
EventType* findEventType(int64_t id);  // null if the VM does not write that type
void enable(EventType& type, bool isEnabled);

// The JDK excludes threads whose events would only be noise, such as one that reads a stream.
void setExcluded(int64_t threadId, bool isExcluded);
bool isExcluded(int64_t threadId);

}  // namespace vm::recorder
