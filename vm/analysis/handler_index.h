// Finds the exception handlers of an instruction without going through the whole table. An analysis that asks this of
// every instruction would otherwise be quadratic in a long method with many `try` blocks.
#pragma once

#include <span>
#include <vector>

#include "vm/model/members.h"

namespace vm {

class HandlerIndex {
 public:
  explicit HandlerIndex(const Method& method) : all_(method.handlers()) {
    if (all_.size() <= kFewHandlers) return;
    byStretch_.resize(method.codeLength / kStretchBytes + 1);
    for (const ExceptionHandler& handler : all_) {
      for (size_t i = handler.start / kStretchBytes; i <= handler.end / kStretchBytes; ++i)
        byStretch_[i].push_back(handler);
    }
  }

  // Returns every handler whose range covers the instruction or ends at it, in the order of the exception table. The
  // result may include other handlers too, so the caller must still test each range.
  [[nodiscard]] std::span<const ExceptionHandler> near(int bci) const {
    return byStretch_.empty() ? all_ : byStretch_[bci / kStretchBytes];
  }

 private:
  // A table no longer than this is simply searched. For a longer table, the code is cut into stretches of
  // kStretchBytes, and each stretch lists the handlers that overlap it.
  static constexpr size_t kFewHandlers = 16;
  static constexpr size_t kStretchBytes = 512;

  std::span<const ExceptionHandler> all_;
  std::vector<std::vector<ExceptionHandler>> byStretch_;  // of the code
};

}  // namespace vm
