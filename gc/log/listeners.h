// The XML log, and the subscriptions through which it receives events.
#pragma once

#include "gc/log/verbose_log.h"
#include "hooks/gc_events.h"
#include "hooks/hooks.h"

namespace gc {

std::unique_ptr<VerboseLog> startXmlLog(const LogSettings& settings);

// Passes each of the events to `listener.on`, for as long as it exists.
template <typename... Events>
class Subscriptions;

template <>
class Subscriptions<> {
 public:
  template <typename Listener>
  explicit Subscriptions(Listener& /*listener*/) {}
};

template <typename Event, typename... Others>
class Subscriptions<Event, Others...> {
 public:
  template <typename Listener>
  explicit Subscriptions(Listener& listener)
      : first_(hooks::Hooks::on<Event>([&listener](const Event& event) { listener.on(event); })), others_(listener) {}

 private:
  hooks::Subscription first_;
  Subscriptions<Others...> others_;
};

}  // namespace gc
