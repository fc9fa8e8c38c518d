// Typed events and their listeners. Any struct can be an event, but those of the VM are declared in hooks/*_events.h.
// An event may have any of these traits:
//
//   static constexpr bool kFiresOnce = true;       only the first firing counts, and no listener can be added after it
//   static constexpr bool kLastAgentFirst = true;  listeners run in falling order of agent, as suits tearing down
//   static constexpr uint8_t kTimedEvery = 64;     read the clock for one call in so many, and scale the time up
#pragma once

#include <utility>

#include "hooks/channel.h"

namespace hooks {

// Keeps a listener registered. Ending it does not wait for calls under way on other threads.
class [[nodiscard]] Subscription {
 public:
  Subscription(Channel& channel, Listener* listener)
      : channel_(channel), listener_(channel.add(listener) ? listener : nullptr) {}
  Subscription(const Subscription&) = delete;
  Subscription& operator=(const Subscription&) = delete;
  ~Subscription() { cancel(); }

  // False from the start if the event is disabled.
  [[nodiscard]] bool isActive() const { return listener_ != nullptr; }
  // Unsubscribes early. A listener may do this to itself.
  void cancel() {
    if (Listener* listener = std::exchange(listener_, nullptr)) channel_.remove(listener);
  }
  // Lets the listener outlive this object, for as long as the process runs.
  void keepForever() { listener_ = nullptr; }

 private:
  Channel& channel_;
  Listener* listener_;
};

template <class Event>
constexpr EventTraits traitsOf() {
  EventTraits traits;
  if constexpr (requires { Event::kFiresOnce; }) traits.firesOnce = Event::kFiresOnce;
  if constexpr (requires { Event::kLastAgentFirst; }) traits.lastAgentFirst = Event::kLastAgentFirst;
  if constexpr (requires { Event::kTimedEvery; }) traits.timedEvery = Event::kTimedEvery;
  return traits;
}

// A process has one VM, so each event's channel is a static object: its flag has a fixed address that one instruction
// tests. `hooks.fire(e)` on any instance and `Hooks::fire(e)` are the same call.
class Hooks {
 public:
  template <class Event>
  static inline constinit Channel channel{traitsOf<Event>()};

  // `function` takes `const Event&`, or `Event&` to change a result. It runs on the firing thread, with no lock held.
  template <class Event, class Function>
  static Subscription on(Function function, AgentId agent = kDefaultAgent, CallSite site = CallSite::here()) {
    return {channel<Event>, new FunctionListener<Event, Function>(std::move(function), {{}, agent, site})};
  }

  // Adding the same function and data again only raises a count: the listener is still called once. False if the event
  // is disabled.
  template <class Event>
  static bool add(void (*function)(Event&, void*), void* data, AgentId agent = kDefaultAgent,
                  CallSite site = CallSite::here()) {
    auto call = [=](Event& event) { function(event, data); };
    return channel<Event>.add(new FunctionListener<Event, decltype(call)>(call, {keyOf(function, data), agent, site}));
  }
  // Null data matches every registration of the function.
  template <class Event>
  static void remove(void (*function)(Event&, void*), void* data, Removal how = Removal::AtOnce) {
    channel<Event>.remove(keyOf(function, data), how);
  }

  // Test this first when the event is costly to fill in.
  template <class Event>
  static bool isHooked() {
    return channel<Event>.isHooked();
  }
  // Whether there can ever be a listener. Generated code leaves out an event that is not enabled.
  template <class Event>
  static bool isEnabled() {
    return channel<Event>.isEnabled();
  }

  // Returns the event as the listeners left it.
  template <class Event>
  static Event fire(Event event) {
    if (traitsOf<Event>().firesOnce || isHooked<Event>()) [[unlikely]] {
      channel<Event>.dispatch(&event);
    }
    return event;
  }

 private:
  template <class Event, class Function>
  class FunctionListener final : public Listener {
   public:
    FunctionListener(Function function, const Registration& registration)
        : Listener(registration), function_(std::move(function)) {}
    void call(void* event) override { function_(*static_cast<Event*>(event)); }

   private:
    Function function_;
  };

  template <class Function>
  static ListenerKey keyOf(Function* function, void* data) {
    return {reinterpret_cast<const void*>(function), data};
  }
};

}  // namespace hooks
