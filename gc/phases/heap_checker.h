// The heap checker (-Xcheck:gc). It checks that each header is valid, that no objects overlap, that each reference
// points to the start of an object, and that no card mark is missing. It reports each fault on standard error, with its
// holder, field and value, and continues.
#pragma once

#include <functional>
#include <span>
#include <string>

#include "gc/client.h"
#include "gc/settings.h"
#include "gc/spaces/space.h"

namespace gc {

class HeapChecker {
 public:
  HeapChecker(Client& client, const Settings& settings) : client_(client), settings_(settings) {}

  struct Scope {
    std::span<Space* const> spaces;
    // Whether a slot of the holder that refers to the target must be in a dirty card.
    std::function<bool(const Object* holder, const Object* target)> needsCard;
    bool skipsOldObjects;  // their slots are not checked, but references to them are
    const char* occasion;
  };

  // With the world stopped. Returns the number of faults.
  size_t check(const Scope& scope);
  // With the world stopped, when a marking is complete: checks that no marked object has a strong reference to an
  // unmarked one. That is what a store without its barrier leaves, if it came while the marking ran.
  size_t checkMarks(std::span<Space* const> spaces, const ObjectBitmap& marks);
  // The number of old objects, as of the last check that did not skip them.
  [[nodiscard]] size_t oldObjects() const { return oldObjects_; }

 private:
  void checkRoots();
  void checkObject(Object* object, const Space& space);
  void checkSlot(Object* holder, const CompressedRef& slot);
  // What is wrong with a reference to this address, or null.
  [[nodiscard]] const char* faultOf(const Object* target) const;
  [[nodiscard]] std::string describeSlot(Object* holder, const CompressedRef& slot) const;
  [[nodiscard]] size_t finishCheck() const;
  void report(const std::string& fault);

  Client& client_;
  const Settings& settings_;
  Scope scope_{};
  uint32_t referentOffset_ = 0;
  uintptr_t previousEnd_ = 0;
  size_t faults_ = 0;
  size_t reported_ = 0;
  size_t oldObjects_ = 0;
};

}  // namespace gc
