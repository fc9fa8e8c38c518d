// Reads the frames of an unmounted continuation, which the VM keeps in the heap. vm/stack/stack_image.h describes the
// format, and this must change when it does.
#pragma once

#include <map>

#include "ddr/inspect/target.h"

namespace ddr {

class StackImageView {
 public:
  // `words` and `objects` are the two Java arrays of a StackChunk.
  StackImageView(const Target& target, uint64_t words, uint64_t objects);

  // The vm::Frame records, newest first, without the boundary through which the continuation was entered.
  [[nodiscard]] std::vector<Value> records() const;
  // A record in an image holds offsets. These turn them into the addresses that a record on a stack would hold.
  [[nodiscard]] uint64_t slotsOf(const Value& record) const;
  [[nodiscard]] uint64_t exitSpOf(const Value& record) const { return exitSpOfRun(record["exitSp"].number()); }
  [[nodiscard]] uint64_t newestExitSp() const { return exitSpOfRun(header_["newestRun"].number()); }

  // By address, the bits of each reference in the frames. The image itself has a link in each of those places.
  [[nodiscard]] std::map<uint64_t, uint64_t> references() const;
  [[nodiscard]] std::vector<uint64_t> lockedObjects() const;
  // A pointer to a vm::MonitorWaiter, which is null unless the frames stopped to wait for a monitor.
  [[nodiscard]] Value waiter() const { return header_["waiter"]; }

 private:
  [[nodiscard]] uint64_t exitSpOfRun(uint64_t offset) const;
  [[nodiscard]] uint64_t compressedObjectAt(uint64_t index) const;

  const Target* target_;
  Value header_;
  uint64_t bytes_;
  uint64_t firstObject_;
  uint64_t objectCount_;
  uint64_t referenceShift_;
  Value firstRecord_;
  int64_t recordCount_;
};

}  // namespace ddr
