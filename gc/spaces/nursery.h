// The young generation: an eden, where new objects are allocated, between two survivor spaces.
//
//   | low survivor | eden | high survivor |
//
// Eden's addresses are the same after each scavenge, so a small eden stays in the cache. Eden and whichever survivor
// space is occupied form one range, the from-space, which one compare can test.
#pragma once

#include "gc/settings.h"
#include "gc/spaces/bump_space.h"

namespace gc {

class Nursery {
 public:
  // The addresses needed for a nursery that may grow to `maxBytes`.
  static size_t reservationFor(size_t maxBytes) { return edenRoom(maxBytes) + 2 * survivorRoom(maxBytes); }

  Nursery(uintptr_t start, size_t maxBytes, const ObjectBitmap& bitmap)
      : low_("survivor", rangeAt(start, survivorRoom(maxBytes)), port::kHugePageSize, bitmap),
        eden_("eden", rangeAt(low_.reserved().end, edenRoom(maxBytes)), port::kHugePageSize, bitmap),
        high_("survivor", rangeAt(eden_.reserved().end, survivorRoom(maxBytes)), port::kHugePageSize, bitmap) {}

  [[nodiscard]] BumpSpace& eden() { return eden_; }
  [[nodiscard]] BumpSpace& occupiedSurvivor() { return lowIsOccupied_ ? low_ : high_; }
  [[nodiscard]] BumpSpace& emptySurvivor() { return lowIsOccupied_ ? high_ : low_; }

  // What a scavenge evacuates.
  [[nodiscard]] AddressRange fromSpace() const {
    return lowIsOccupied_ ? AddressRange{low_.reserved().start, eden_.reserved().end}
                          : AddressRange{eden_.reserved().start, high_.reserved().end};
  }

  [[nodiscard]] AddressRange reserved() const { return {low_.reserved().start, high_.reserved().end}; }

  // After a scavenge: empties the from-space, and swaps the roles of the survivor spaces.
  void flip(const Pins& pins, bool poison) {
    eden_.reset(pins, poison);
    occupiedSurvivor().reset(pins, poison);
    lowIsOccupied_ = !lowIsOccupied_;
    renewYoungHashes();
  }

  [[nodiscard]] size_t used() const { return low_.used() + eden_.used() + high_.used(); }
  [[nodiscard]] size_t free() const { return subtractOrZero(eden_.capacity(), eden_.used()); }
  [[nodiscard]] size_t edenCapacity() const { return eden_.capacity(); }
  [[nodiscard]] size_t survivorCapacity() const { return low_.capacity(); }
  [[nodiscard]] size_t capacity() const { return eden_.capacity() + 2 * survivorCapacity(); }

  void setCapacity(size_t bytes) {
    low_.setCapacity(bytes / kSurvivorShare);
    high_.setCapacity(bytes / kSurvivorShare);
    eden_.setCapacity(bytes - 2 * survivorCapacity());
  }

 private:
  static size_t edenRoom(size_t maxBytes) { return port::alignUp(maxBytes, port::kHugePageSize); }
  static size_t survivorRoom(size_t maxBytes) { return port::alignUp(maxBytes / kSurvivorShare, port::kHugePageSize); }
  static AddressRange rangeAt(uintptr_t start, size_t bytes) { return {start, start + bytes}; }

  BumpSpace low_;
  BumpSpace eden_;
  BumpSpace high_;
  bool lowIsOccupied_ = false;
};

}  // namespace gc
