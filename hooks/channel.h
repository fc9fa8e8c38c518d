// A Channel holds the listeners of one event, with the event's type erased. hooks.h is the typed interface to it.
#pragma once

#include <atomic>
#include <cstdint>
#include <vector>

#include "port/sync.h"

namespace hooks {

// Listeners run in rising order of agent, and those of one agent in the order that they were added.
using AgentId = uint32_t;
constexpr AgentId kFirstAgent = 0;
constexpr AgentId kDefaultAgent = 1;
constexpr AgentId kLastAgent = UINT32_MAX;
// Returns a new id above kDefaultAgent: 2, then 3, and so on.
AgentId allocateAgentId();

struct CallSite {
  const char* file;
  int line;

  // As a default argument, gives the place of the call.
  static constexpr CallSite here(const char* file = __builtin_FILE(), int line = __builtin_LINE()) {
    return {file, line};
  }
};

// Two registrations are the same if their keys are equal. A key with no function equals no other key.
struct ListenerKey {
  const void* function = nullptr;
  void* data = nullptr;
};

struct Registration {
  ListenerKey key;
  AgentId agent;
  CallSite site;
};

enum class Removal : uint8_t {
  AtOnce,
  Counted,  // only when it has been removed as often as it was added
};

struct ListenerTime {
  Registration registration;
  uint64_t calls;
  int64_t nanos;
  int64_t longestNanos;
};

struct EventTraits {
  bool firesOnce = false;
  bool lastAgentFirst = false;
  uint8_t timedEvery = 1;
};

// Serialises changes to every channel. Dispatch never takes it.
inline constinit port::Mutex registrationLock{port::LockRank::HookRegistration};

class Listener {
 public:
  explicit Listener(const Registration& registration) : registration_(registration) {}
  Listener(const Listener&) = delete;
  Listener& operator=(const Listener&) = delete;
  virtual ~Listener() = default;
  virtual void call(void* event) = 0;

 private:
  friend class Channel;
  const Registration registration_;
  uint32_t count_ VM_GUARDED_BY(registrationLock) = 1;
  std::atomic<bool> removed_ = false;
  std::atomic<Listener*> next_ = nullptr;
  Listener* nextRetired_ = nullptr;
  std::atomic<uint64_t> calls_ = 0;
  std::atomic<int64_t> nanos_ = 0;
  std::atomic<int64_t> longestNanos_ = 0;
};

// The listeners are a linked list, which dispatch walks without a lock. A removed listener is retired: it keeps its
// `next_` link, so that a dispatch that has reached it can continue. Retired listeners are freed by the first removal
// that finds no dispatch under way.
class Channel {
 public:
  explicit constexpr Channel(EventTraits traits) : traits_(traits) {}

  [[nodiscard]] bool isHooked() const { return hooked_.load(std::memory_order_relaxed); }
  [[nodiscard]] bool isEnabled() const { return !disabled_.load(std::memory_order_relaxed); }
  [[nodiscard]] bool isReserved() const { return reserved_.load(std::memory_order_relaxed); }

  // Promises a later listener, so that the event cannot be disabled. Adding a listener also reserves. False if the
  // event is disabled already.
  bool reserve();
  void unreserve();  // reservations are not counted
  // Disables the event permanently. False if it is reserved or has a listener.
  bool disable();

  bool add(Listener* listener);  // takes ownership; false if the event is disabled
  void remove(Listener* listener);
  void remove(ListenerKey key, Removal how);
  void dispatch(void* event);

  // In the order of dispatch.
  [[nodiscard]] std::vector<ListenerTime> times() const;

 private:
  enum class Addition : uint8_t { Linked, Counted, Refused };

  Addition link(Listener* listener);
  template <class Predicate>
  bool removeFirst(Predicate isDue);
  void callTimed(Listener& listener, void* event);
  void fireListenersChanged(const Registration& registration, bool isAddition) const;

  const EventTraits traits_;
  std::atomic<bool> hooked_ = false;
  std::atomic<bool> reserved_ = false;
  std::atomic<bool> disabled_ = false;
  std::atomic<uint32_t> dispatches_ = 0;
  std::atomic<Listener*> first_ = nullptr;
  Listener* retired_ VM_GUARDED_BY(registrationLock) = nullptr;
};

}  // namespace hooks
