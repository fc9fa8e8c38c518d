// The arrays that one collection must leave where they are, because native code holds their addresses.
//
// There are seldom any, so no loop that runs for each object tests for them. A copying collector makes each pinned
// array look as if it had been copied to its own address, and the compactor moves nothing in its card.
#pragma once

#include <span>
#include <vector>

#include "gc/client.h"
#include "gc/object_model.h"

namespace gc {

class Pins {
 public:
  Pins() = default;
  // With the world stopped.
  explicit Pins(Client& client);

  // In address order, and each once.
  [[nodiscard]] std::span<Object* const> within(AddressRange range) const;
  bool operator==(const Pins&) const = default;

 private:
  std::vector<Object*> arrays_;
};

// While it exists, the arrays that it was given are forwarded to themselves.
class SelfForwarding {
 public:
  SelfForwarding() = default;
  ~SelfForwarding();
  SelfForwarding(const SelfForwarding&) = delete;
  SelfForwarding& operator=(const SelfForwarding&) = delete;

  void add(std::span<Object* const> arrays);

 private:
  struct SavedHeader {
    Object* array;
    uint64_t header;
  };

  std::vector<SavedHeader> saved_;
};

}  // namespace gc
