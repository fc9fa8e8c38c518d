// Decides when a process has gone idle, and is worth a collection that gives memory back.
#pragma once

#include "gc/heap.h"

namespace gc {

class IdleWatch {
 public:
  struct Reading {
    Statistics statistics;
    uint64_t enteredBytes;  // into tenure, in all
  };

  explicit IdleWatch(const Settings& settings);

  // Whether a heap is large enough for a thread to watch it.
  [[nodiscard]] bool isWorthWatching(size_t heapBytes) const;
  // The time between two readings, or port::kForever.
  [[nodiscard]] int64_t periodNanos() const;
  [[nodiscard]] bool shouldCollect(const Reading& before, const Reading& now) const;
  void noteCollection(const Reading& now);

 private:
  int64_t periodNanos_;
  size_t initialNurseryBytes_;
  int64_t lastCollectionNanos_ = 0;
  Reading atLastCollection_{};
};

}  // namespace gc
