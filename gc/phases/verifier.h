// -Xcheck:gc. Reports each fault on standard error, with its holder, field and value, and goes on.
#pragma once

#include <span>
#include <string>

#include "gc/client.h"
#include "gc/settings.h"
#include "gc/spaces/space.h"

namespace gc {

class Verifier {
 public:
  Verifier(Client& client, const Settings& settings) : client_(client), settings_(settings) {}

  struct Scope {
    std::span<Space* const> spaces;
    bool checksCards;      // that each old slot which refers to a young object is in a dirty card
    bool skipsOldObjects;  // as holders; they still count as targets
    const char* occasion;
  };

  // With the world stopped. Returns the number of faults.
  size_t verify(const Scope& scope);
  // As of the last time that they were not skipped.
  [[nodiscard]] size_t oldObjects() const { return oldObjects_; }

 private:
  void checkRoots();
  void checkObject(Object* object, const Space& space);
  void checkSlot(Object* holder, const CompressedRef& slot);
  // What is wrong with a reference to this address, or null.
  [[nodiscard]] const char* faultOf(const Object* target) const;
  [[nodiscard]] std::string describeSlot(Object* holder, const CompressedRef& slot) const;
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
