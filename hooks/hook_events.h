// The events of the hook interface itself. hooks/declarations.h explains the notation.
#pragma once

#include "hooks/declarations.h"

namespace hooks {

HOOKS_TOPIC("hook", "Events of the hook interface and the trace themselves.");

HOOKS_EVENT(
    ListenersChanged,
    "A listener has been added or removed. Also fires for an addition that was refused, but not for a repeated one.") {
  HOOKS_FIELD(const char*, event);
  HOOKS_FIELD(const char*, file, "with `line`, where the listener was registered");
  HOOKS_FIELD(int32_t, line);
  HOOKS_FIELD(uint32_t, agent);
  HOOKS_FIELD(bool, isAddition);
};

HOOKS_EVENT(ListenerWasSlow, "One call of a listener took 100 ms or more.") {
  HOOKS_FIELD(const char*, event);
  HOOKS_FIELD(const char*, file);
  HOOKS_FIELD(int32_t, line);
  HOOKS_FIELD(int64_t, nanos);
};

HOOKS_EVENT(TraceRecorded, "A trace has made a record, wherever else it sends it. This event is never traced.") {
  HOOKS_FIELD(int64_t, uptimeNanos);
  HOOKS_FIELD(int32_t, osThread);
  HOOKS_FIELD(const char*, event);
  HOOKS_FIELD(const char*, text, "the fields, as name=value");
};

}  // namespace hooks
