// Identity hashes. An instance's hash is computed from its address, so it takes no room until the instance moves:
//
//   no flag          never hashed
//   kHashedFlag      hashed, and still at the address that gave the hash
//   both flags       moved since; the hash is stored in an extra slot after the last field
//
// An array has room for the hash in its header, and stores it there at once.
#include <atomic>
#include <bit>

#include "gc/object_model.h"

namespace gc {
namespace {

// The nursery's addresses are reused after every collection, so a young object's hash also depends on this count of
// them.
uint64_t youngEpoch = 0;

// Multiplicative (Fibonacci) hashing, in two rounds. The result is the top 31 bits, and never 0.
uint32_t hashOfAddress(uintptr_t address) {
  constexpr uint64_t kGoldenRatio = 0x9e37'79b9'7f4a'7c15;
  constexpr unsigned kAddressBits = std::bit_width(port::kWidestHeapRange.end);
  constexpr unsigned kHashBits = 31;
  uint64_t bits = address < youngStart ? address : address + (youngEpoch << kAddressBits);
  bits *= kGoldenRatio;
  bits = (bits ^ bits >> 32) * kGoldenRatio;
  return std::max<uint32_t>(bits >> (64 - kHashBits), 1);
}

uint32_t& hashSlotOf(Object* object) {
  return isArray(object->shape()) ? static_cast<Array*>(object)->storedHash : object->at<uint32_t>(objectSize(object));
}

}  // namespace

int32_t identityHash(Object* object) {
  const std::atomic_ref<uint8_t> flags(object->flags);
  const uint8_t seen = flags.load(std::memory_order_acquire);
  if ((seen & kHashStoredFlag) != 0) return static_cast<int32_t>(hashSlotOf(object));

  const uint32_t hash = hashOfAddress(addressOf(object));
  if (isArray(object->shape())) {
    hashSlotOf(object) = hash;  // threads that race here store the same value
    flags.fetch_or(kHashedFlag | kHashStoredFlag);
  } else if ((seen & kHashedFlag) == 0) {
    flags.fetch_or(kHashedFlag);
  }
  return static_cast<int32_t>(hash);
}

void storeHash(Object* moved, uintptr_t oldAddress) {
  moved->at<uint64_t>(objectSize(moved)) = hashOfAddress(oldAddress);
  moved->flags |= kHashStoredFlag;
}

void renewYoungHashes() { ++youngEpoch; }

}  // namespace gc
