// Chooses how to find the case of a switch: by a jump table where the cases are dense, and else by binary search.
#pragma once

#include <span>

#include "jit/ir/payloads.h"

namespace jit {

enum class SwitchStep : uint8_t {
  Jump,      // there is one case
  Table,     // a jump table for the keys of all the cases but the first and the last, which take what lies outside it
  Equality,  // the middle of three cases has a single key, and the other two have the same successor
  Split,     // compare with the first key of the middle case, and go on in one half
};

// How many keys the cases between the first and the last cover.
inline int64_t innerKeyCount(std::span<const SwitchCase> cases) { return int64_t{cases.back().first} - cases[1].first; }

// The key is known to belong to one of the cases.
inline SwitchStep nextSwitchStep(std::span<const SwitchCase> cases) {
  constexpr int64_t kFewestBoundsForTable = 6;
  constexpr int64_t kMostKeysPerCase = 8;
  const int64_t bounds = std::ssize(cases) - 1;
  if (bounds == 0) return SwitchStep::Jump;
  if (bounds >= kFewestBoundsForTable && innerKeyCount(cases) <= bounds * kMostKeysPerCase) return SwitchStep::Table;
  const bool singlesOutOneKey =
      bounds == 2 && cases.front().successor == cases.back().successor && innerKeyCount(cases) == 1;
  return singlesOutOneKey ? SwitchStep::Equality : SwitchStep::Split;
}

}  // namespace jit
