// Events of the hook interface and the trace themselves.
#pragma once

#include <cstdint>

namespace hooks {

// A listener has been added or removed. Also fires for an addition that was refused, but not for a repeated one.
struct ListenersChanged {
  const char* event;
  const char* file;  // with `line`, where the listener was registered
  int32_t line;
  uint32_t agent;
  bool isAddition;
};

// One call of a listener took 100 ms or more.
struct ListenerWasSlow {
  const char* event;
  const char* file;
  int32_t line;
  int64_t nanos;
};

// A trace has made a record, wherever else it sends it. This event is never traced.
struct TraceRecorded {
  int64_t uptimeNanos;
  int32_t osThread;
  const char* event;
  const char* text;  // the fields, as name=value
};

}  // namespace hooks
