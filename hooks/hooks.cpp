#include "hooks/hooks.h"

#include <mutex>

namespace hooks {
namespace {
// Serialises changes to every channel; dispatch never takes it.
constinit std::mutex registrationLock;
}  // namespace

void Channel::add(Listener* listener) {
  std::scoped_lock lock(registrationLock);
  std::atomic<Listener*>* link = &first_;
  while (Listener* next = link->load()) link = &next->next_;
  link->store(listener);
  hooked_.store(true);
}

void Channel::remove(Listener* listener) {
  Listener* unreachable = nullptr;
  {
    std::scoped_lock lock(registrationLock);
    listener->removed_.store(true);
    std::atomic<Listener*>* link = &first_;
    while (link->load() != listener) link = &link->load()->next_;
    link->store(listener->next_.load());
    hooked_.store(first_.load() != nullptr);
    listener->nextRetired_ = retired_;
    retired_ = listener;
    // A dispatch that starts after this load finds the list without any retired listener.
    if (dispatches_.load() == 0) unreachable = std::exchange(retired_, nullptr);
  }
  // Outside the lock: a listener's destructor may end other subscriptions.
  while (unreachable) delete std::exchange(unreachable, unreachable->nextRetired_);
}

void Channel::dispatch(void* event) {
  dispatches_.fetch_add(1);
  for (Listener* listener = first_.load(); listener; listener = listener->next_.load()) {
    if (!listener->removed_.load()) listener->call(event);
  }
  dispatches_.fetch_sub(1);
}

}  // namespace hooks
