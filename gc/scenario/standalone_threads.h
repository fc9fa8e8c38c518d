// The threads of a StandaloneClient, and the protocol that stops them: the one that made the client, and any that the
// collector starts. Any other thread calls endWaiting before it uses the heap, and beginWaiting afterwards.
#pragma once

#include <atomic>

#include "gc/client.h"
#include "port/sync.h"

namespace gc {

class StandaloneThreads : public Client {
 public:
  bool startThread(const char* name, ThreadBody* body, void* argument) final;
  void awaitThreads() final;
  [[nodiscard]] bool isAskedToStop(const Mutator& /*mutator*/) const final { return isStopping_; }
  void beginWaiting(Mutator& mutator) final;
  void endWaiting(Mutator& mutator) final;
  void takeTurn(Mutator& requester) final;
  void endTurn(Mutator& requester) final;
  StopReport stopTheWorld(Mutator& requester) final;
  void resumeTheWorld(Mutator& requester) final;

  // A safepoint.
  void poll(Mutator& mutator);
  [[nodiscard]] size_t threadsStarted() const { return threadsStarted_; }
  [[nodiscard]] size_t stops() const { return stops_; }

 protected:
  ~StandaloneThreads() = default;

 private:
  port::Mutex lock_{port::LockRank::ThreadRequests};
  port::Condition changed_;
  unsigned running_ VM_GUARDED_BY(lock_) = 1;
  unsigned alive_ VM_GUARDED_BY(lock_) = 0;  // of the threads that the collector has started
  bool isTurnTaken_ VM_GUARDED_BY(lock_) = false;
  std::atomic<bool> isStopping_ = false;
  std::atomic<size_t> stops_ = 0;
  std::atomic<size_t> threadsStarted_ = 0;
};

}  // namespace gc
