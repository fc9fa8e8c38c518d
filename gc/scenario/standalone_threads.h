// The threads of a StandaloneClient, and the protocol that stops them: the one that made the client, and any that the
// collector starts. Any other thread calls endWaiting before it uses the heap, and beginWaiting afterwards.
#pragma once

#include <atomic>
#include <condition_variable>
#include <list>
#include <mutex>
#include <thread>

#include "gc/client.h"

namespace gc {

class StandaloneThreads : public Client {
 public:
  bool startThread(const char* name, ThreadBody* body, void* argument) final;
  void awaitThreads() final;
  [[nodiscard]] bool isAskedToStop(const Mutator& /*mutator*/) const final { return isStopping_; }
  void beginWaiting(Mutator& mutator) final;
  void endWaiting(Mutator& mutator) final;
  void takeTurn(Mutator& requester) final;
  void endTurn(Mutator& /*requester*/) final { turn_.unlock(); }
  StopReport stopTheWorld(Mutator& requester) final;
  void resumeTheWorld(Mutator& requester) final;

  // A safepoint.
  void poll(Mutator& mutator);
  [[nodiscard]] bool hasStartedThreads() const { return !started_.empty(); }
  [[nodiscard]] size_t threadsStarted() const { return started_.size(); }
  [[nodiscard]] size_t stops() const { return stops_; }

 protected:
  ~StandaloneThreads() = default;

 private:
  std::mutex turn_;
  std::mutex lock_;
  std::condition_variable changed_;
  unsigned running_ = 1;
  std::atomic<size_t> stops_ = 0;
  std::atomic<bool> isStopping_ = false;
  std::list<std::jthread> started_;
};

}  // namespace gc
