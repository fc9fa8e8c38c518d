// Puts moves that are meant to happen all at once in an order in which none overwrites what another has yet to read.
#pragma once

#include <algorithm>
#include <vector>

#include "jit/regalloc/allocation.h"

namespace jit {

// Calls `emit` with each move, and leaves `pending` empty. Where moves form a cycle, one value must wait somewhere:
// `chooseSpare` is given its move, and answers with a free location.
template <typename Emit, typename ChooseSpare>
void sequenceMoves(std::vector<Move>& pending, Emit emit, ChooseSpare chooseSpare) {
  std::erase_if(pending, [](const Move& each) { return each.from == each.to; });
  while (!pending.empty()) {
    const size_t before = pending.size();
    for (size_t i = pending.size(); i-- > 0;) {
      const Move each = pending[i];
      if (std::ranges::any_of(pending, [&](const Move& other) { return other.from == each.to; })) continue;
      emit(each);
      pending[i] = pending.back();
      pending.pop_back();
    }
    if (pending.size() < before) continue;
    const Move broken = pending.back();
    const Location spare = chooseSpare(broken);
    emit(Move{broken.from, spare, broken.type, nullptr});
    for (Move& each : pending) {
      if (each.from == broken.from) each.from = spare;
    }
  }
}

}  // namespace jit
