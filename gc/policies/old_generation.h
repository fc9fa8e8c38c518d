// A tenure space with the phases that collect it and the rules for its size, for any policy that has one.
#pragma once

#include "gc/phases/marker.h"
#include "gc/policies/policy.h"
#include "gc/spaces/tenure_space.h"

namespace gc {

// A collection leaves room for this many times what one scavenge is expected to promote.
constexpr size_t kPromotionsToLeaveRoomFor = 3;

// A global collection calls markAndSweep, empties any other space, then calls compactIfNeeded and resize.
class OldGeneration {
 public:
  OldGeneration(AddressRange range, size_t initialBytes, const Settings& settings, Client& client, WorkPool& pool,
                const ObjectBitmap& bitmap, bool hasCards);

  [[nodiscard]] TenureSpace& space() { return tenure_; }
  [[nodiscard]] const TenureSpace& space() const { return tenure_; }
  // In all spaces, as of the last marking.
  [[nodiscard]] size_t liveBytes() const { return liveBytes_; }

  // As of the last resize.
  [[nodiscard]] size_t usedAfterCollection() const { return usedAfterCollection_; }
  // After a sweep: the space will not need more than this before its next collection.
  [[nodiscard]] size_t mostBytesWorthKeeping() const;
  // How much the space should hold when its next collection ends.
  [[nodiscard]] size_t targetBytes() const;
  // A large -Xms leaves the space far more room than its live data needs. Once it holds this much, collecting it costs
  // less than touching more memory for the first time, and keeps the process small.
  [[nodiscard]] size_t bytesWorthReusing() const;

  // Returns what is live, in all the spaces.
  hooks::ObjectVolume markAndSweep(std::span<Space* const> spaces, const TraceScope& scope);
  // The two steps of that, for a policy that has other collections too.
  [[nodiscard]] Marker& marker() { return marker_; }
  void sweep();
  // With the world stopped, after a marking beside the program. The space is then swept step by step.
  void beginSweep(size_t liveBytes);
  // Stands in for markAndSweep, when the space has been collected beside the program.
  void noteConcurrentCollection(size_t liveBytes, int64_t costNanos);

  // The memory in which nothing lives after a sweep, and which the program cannot use.
  struct Waste {
    size_t holeBytes;        // too small for the free list
    size_t passedOverBytes;  // free chunks that were still unused when the space ran out of room, before the sweep
  };
  [[nodiscard]] Waste waste(size_t liveBytes, bool ranOutOfRoom) const;

  struct Goal {
    CollectionReason reason;
    bool wasFull;        // the collection was caused by a lack of room
    size_t objectBytes;  // of an object that is waiting for room here, or 0
    size_t spareBytes;   // the least to leave free
    // The rest are for a concurrent collection.
    bool isConcurrent;
    size_t keptBytes;  // a larger capacity does not shrink below this
    size_t newBytes;   // have entered since the marking, and so have used up some of the headroom
  };
  // Compacts if the space is fragmented, if it would otherwise need more than `limit` bytes, or if the options or the
  // goal's reason demand it. Returns whether it compacted.
  bool compactIfNeeded(const Goal& goal, size_t limit, const Pins& pins);
  // The least capacity that holds the present objects and the object that is waiting for room.
  [[nodiscard]] size_t neededBytes(const Goal& goal) const;
  void resize(const Goal& goal, size_t limit);

 private:
  [[nodiscard]] const char* reasonToCompact(const Goal& goal, size_t limit) const;
  [[nodiscard]] size_t headroomAt(const options::Option<uint32_t>& freePercent, size_t liveBytes,
                                  size_t leastByDefault) const;
  // Returns whether collections have been taking too much of the time.
  bool adaptHeadroom(const Goal& goal);

  const Settings& settings_;
  Client& client_;
  Workers& workers_;
  TenureSpace tenure_;
  Marker marker_;
  size_t initialBytes_;
  size_t liveBytes_ = 0;
  size_t listedBytesBeforeSweep_ = 0;
  size_t usedAfterCollection_ = 0;
  size_t roomyBytes_ = 0;  // that and the headroom
  size_t headroom_ = 0;    // free bytes wanted after a collection
  int64_t startNanos_ = 0;
  int64_t lastEndNanos_;
};

}  // namespace gc
