// A thread that collects beside the program. To the client it is a mutator: no pause begins until it polls or sleeps.
// So it can use the collector's data without locks, provided that it expects changes across each of those calls.
#pragma once

#include <atomic>
#include <functional>
#include <random>

#include "gc/client.h"
#include "port/sync.h"
#include "port/thread.h"

namespace gc {

struct Pages;

class BackgroundThread {
 public:
  // The body must return soon after isQuitting turns true. With `isStressed`, polls sometimes sleep.
  BackgroundThread(Client& client, bool isStressed, std::function<void()> body)
      : client_(client), isStressed_(isStressed), body_(std::move(body)) {}
  ~BackgroundThread();
  BackgroundThread(const BackgroundThread&) = delete;
  BackgroundThread& operator=(const BackgroundThread&) = delete;

  // For a running mutator, outside a pause. Does nothing the second time. False if the system refuses.
  [[nodiscard]] bool start();
  [[nodiscard]] bool isStarted() const { return isStarted_.load(std::memory_order_relaxed); }
  // Any thread may call these two.
  void wake() { parker_.unpark(); }
  [[nodiscard]] int64_t processorNanos() const { return port::threadCpuNanos(id_); }

  // The rest are for the thread itself.
  [[nodiscard]] Mutator& self() const { return *self_; }
  [[nodiscard]] bool isQuitting() const { return isQuitting_; }
  void poll();
  // False if the time passed, and true if the thread was woken.
  bool sleep(int64_t nanos);
  // Takes these pages from the system. That may be slow, so the thread counts as stopped meanwhile.
  void touch(const Pages& pages);
  // For stress: a number below the bound, and small more often than not.
  [[nodiscard]] int64_t randomBelow(int64_t bound);

 private:
  Client& client_;
  bool isStressed_;
  std::function<void()> body_;
  Mutator* self_ = nullptr;
  std::atomic<port::ThreadId> id_ = 0;
  std::atomic<bool> isStarted_ = false;
  std::atomic<bool> isQuitting_ = false;
  port::Parker parker_;
  std::minstd_rand random_;
};

}  // namespace gc
