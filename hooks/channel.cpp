#include "hooks/channel.h"

#include "hooks/event_types.h"
#include "hooks/hook_events.h"
#include "hooks/hooks.h"
#include "port/time.h"

namespace hooks {
namespace {

constexpr int64_t kSlowCallNanos = 100 * port::kNanosPerMilli;

const char* nameOf(const Channel* channel) {
  for (const EventType& type : eventTypes()) {
    if (type.channel == channel) return type.name;
  }
  return "";
}

}  // namespace

AgentId allocateAgentId() {
  static constinit std::atomic<AgentId> last = kDefaultAgent;
  return ++last;
}

bool Channel::reserve() {
  const port::LockGuard guard(registrationLock);
  if (isEnabled()) reserved_ = true;
  return isEnabled();
}

void Channel::unreserve() { reserved_ = false; }

bool Channel::disable() {
  const port::LockGuard guard(registrationLock);
  if (!reserved_ && !hooked_) disabled_ = true;
  return disabled_;
}

Channel::Addition Channel::link(Listener* listener) {
  const port::LockGuard guard(registrationLock);
  if (disabled_) return Addition::Refused;
  const auto& [key, agent, site] = listener->registration_;
  std::atomic<Listener*>* place = &first_;
  for (Listener* other = first_; other != nullptr; other = other->next_) {
    const Registration& earlier = other->registration_;
    if (key.function != nullptr && earlier.key.function == key.function && earlier.key.data == key.data) {
      ++other->count_;
      return Addition::Counted;
    }
    if (traits_.lastAgentFirst ? earlier.agent >= agent : earlier.agent <= agent) place = &other->next_;
  }
  // Set the link before publishing the listener, because dispatch may reach it at once.
  listener->next_ = place->load();
  *place = listener;
  reserved_ = hooked_ = true;
  return Addition::Linked;
}

bool Channel::add(Listener* listener) {
  const Registration registration = listener->registration_;
  const Addition addition = link(listener);
  if (addition != Addition::Linked) delete listener;
  if (addition != Addition::Counted) fireListenersChanged(registration, true);
  return addition != Addition::Refused;
}

template <class Predicate>
bool Channel::removeFirst(Predicate isDue) {
  Registration registration{};
  Listener* unreachable = nullptr;
  {
    const port::LockGuard guard(registrationLock);
    std::atomic<Listener*>* place = &first_;
    while (*place != nullptr && !isDue(**place)) place = &place->load()->next_;
    Listener* listener = *place;
    if (listener == nullptr) return false;
    registration = listener->registration_;
    listener->removed_ = true;
    *place = listener->next_.load();
    hooked_ = first_ != nullptr;
    listener->nextRetired_ = std::exchange(retired_, listener);
    // The unlinking above, this load and the increment in dispatch are all sequentially consistent. So a dispatch that
    // is not counted here starts later, and cannot reach any retired listener.
    if (dispatches_ == 0) unreachable = std::exchange(retired_, nullptr);
  }
  // Outside the lock: a listener's destructor may end other subscriptions.
  while (unreachable != nullptr) delete std::exchange(unreachable, unreachable->nextRetired_);
  fireListenersChanged(registration, false);
  return true;
}

void Channel::remove(Listener* listener) {
  removeFirst([=](const Listener& candidate) { return &candidate == listener; });
}

void Channel::remove(ListenerKey key, Removal how) {
  if (key.function == nullptr) return;
  auto matches = [=](const Listener& listener) {
    const ListenerKey& own = listener.registration_.key;
    return own.function == key.function && (key.data == nullptr || own.data == key.data);
  };
  {
    const port::LockGuard guard(registrationLock);
    for (Listener* listener = first_; listener != nullptr; listener = listener->next_) {
      if (matches(*listener))
        listener->count_ = how == Removal::AtOnce || listener->count_ == 0 ? 0 : listener->count_ - 1;
    }
  }
  while (removeFirst([](const Listener& listener) VM_REQUIRES(registrationLock) { return listener.count_ == 0; })) {
  }
}

void Channel::dispatch(void* event) {
  if (traits_.firesOnce && disabled_.exchange(true)) return;
  ++dispatches_;
  for (Listener* listener = first_; listener != nullptr; listener = listener->next_) {
    if (listener->removed_) continue;
    const uint64_t calls = listener->calls_.fetch_add(1, std::memory_order_relaxed) + 1;
    calls % traits_.timedEvery == 0 ? callTimed(*listener, event) : listener->call(event);
  }
  --dispatches_;
}

void Channel::callTimed(Listener& listener, void* event) {
  const int64_t start = port::monotonicNanos();
  listener.call(event);
  const int64_t nanos = port::monotonicNanos() - start;
  listener.nanos_.fetch_add(nanos * traits_.timedEvery, std::memory_order_relaxed);
  int64_t longest = listener.longestNanos_.load(std::memory_order_relaxed);
  while (nanos > longest && !listener.longestNanos_.compare_exchange_weak(longest, nanos)) {
  }
  // Firing ListenerWasSlow may itself call a slow listener, which must not recurse.
  static constinit thread_local bool isReporting = false;
  if (nanos < kSlowCallNanos || std::exchange(isReporting, true)) return;
  const CallSite& site = listener.registration_.site;
  Hooks::fire(ListenerWasSlow{nameOf(this), site.file, site.line, nanos});
  isReporting = false;
}

void Channel::fireListenersChanged(const Registration& registration, bool isAddition) const {
  if (!Hooks::isHooked<ListenersChanged>()) return;
  Hooks::fire(
      ListenersChanged{nameOf(this), registration.site.file, registration.site.line, registration.agent, isAddition});
}

std::vector<ListenerTime> Channel::times() const {
  const port::LockGuard guard(registrationLock);
  std::vector<ListenerTime> times;
  for (const Listener* listener = first_; listener != nullptr; listener = listener->next_)
    times.push_back({listener->registration_, listener->calls_, listener->nanos_, listener->longestNanos_});
  return times;
}

}  // namespace hooks
