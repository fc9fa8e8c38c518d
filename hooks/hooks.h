// Typed events and their listeners. Any struct is an event: declare it in a hooks/*_events.h, say when it fires, and
// fire it. There is no list to add it to.
#pragma once

#include <atomic>
#include <cstdint>
#include <utility>

namespace hooks {

class Listener {
 public:
  Listener() = default;
  Listener(const Listener&) = delete;
  Listener& operator=(const Listener&) = delete;
  virtual ~Listener() = default;
  virtual void call(void* event) = 0;

 private:
  friend class Channel;
  std::atomic<Listener*> next_ = nullptr;
  std::atomic<bool> removed_ = false;
  Listener* nextRetired_ = nullptr;
};

// The listeners of one event type, in registration order. Dispatch takes no lock: a removed listener keeps its link
// and is freed only at a moment when no dispatch is under way.
class Channel {
 public:
  bool isHooked() const { return hooked_.load(std::memory_order_relaxed); }
  void add(Listener* listener);  // takes ownership
  void remove(Listener* listener);
  void dispatch(void* event);

 private:
  std::atomic<bool> hooked_ = false;
  std::atomic<uint32_t> dispatches_ = 0;
  std::atomic<Listener*> first_ = nullptr;
  Listener* retired_ = nullptr;
};

// Keeps a listener registered. Ending it does not wait for calls under way on other threads.
class [[nodiscard]] Subscription {
 public:
  Subscription(Channel& channel, Listener* listener) : channel_(channel), listener_(listener) {
    channel_.add(listener_);
  }
  Subscription(const Subscription&) = delete;
  Subscription& operator=(const Subscription&) = delete;
  ~Subscription() { cancel(); }

  // Unsubscribes early. A listener may do this to itself.
  void cancel() {
    if (Listener* listener = std::exchange(listener_, nullptr)) channel_.remove(listener);
  }

 private:
  Channel& channel_;
  Listener* listener_;
};

// A process has one VM, so each event's channel is a static object: its flag has a fixed address that one instruction
// tests. `hooks.fire(e)` on any instance and `Hooks::fire(e)` are the same call.
class Hooks {
 public:
  // `function` takes `const Event&`, or `Event&` to change a result. It runs on the firing thread, with no lock held.
  template <class Event, class Function>
  static Subscription on(Function function) {
    return {channel<Event>, new FunctionListener<Event, Function>(std::move(function))};
  }

  // Test this first when the event is costly to fill in.
  template <class Event>
  static bool isHooked() {
    return channel<Event>.isHooked();
  }

  // Returns the event as the listeners left it.
  template <class Event>
  static Event fire(Event event) {
    if (isHooked<Event>()) [[unlikely]] {
      channel<Event>.dispatch(&event);
    }
    return event;
  }

 private:
  template <class Event, class Function>
  class FunctionListener final : public Listener {
   public:
    explicit FunctionListener(Function function) : function_(std::move(function)) {}
    void call(void* event) override { function_(*static_cast<Event*>(event)); }

   private:
    Function function_;
  };

  template <class Event>
  static inline constinit Channel channel{};
};

}  // namespace hooks
