// Keeps vectors safe from the runtime. A slow path saves only the low lane of each register, so that code without
// vectors pays nothing for them. A vector in a register is therefore parked in its stack slot around a slow path, and
// that is also where the deoptimiser finds it.
#include <queue>

#include "jit/regalloc/allocation.h"

namespace jit {
namespace {

constexpr int32_t kLeastSlotBytes = 16;

struct Parking {
  const Node* node;
  Lifetime* lifetime;
};

bool isLiveAt(const Lifetime* lifetime, uint32_t position) {
  return std::any_of(lifetime->ranges.begin(), lifetime->ranges.end(),
                     [=](const Range& range) { return range.from <= position && position < range.to; });
}

// A slow path that returns must keep every live vector. One that deoptimises needs only those of its frame state.
std::vector<Parking> findParkings(Graph& graph, const Allocation& allocation, const std::vector<Lifetime*>& vectors) {
  std::vector<Parking> parkings;
  for (const Block* block : graph.blocks) {
    for (const Node* node : block->nodes()) {
      if (!mayTakeSlowPath(node)) continue;
      auto note = [&](Lifetime* lifetime) {
        if (lifetime->pieceAt(node->position + kAfter)->reg >= 0) parkings.push_back({node, lifetime});
      };
      if (returnsFromSlowPath(node)) {
        for (Lifetime* lifetime : vectors) {
          if (isLiveAt(lifetime, node->position + kAfter)) note(lifetime);
        }
      } else if (!node->state->objects.empty()) {
        node->state->forEachSlot(graph.newMark(), [&](const Node* value) {
          if (isVector(value->type)) note(allocation.lifetimes[value->id]);
        });
      }
    }
  }
  return parkings;
}

// Lifetimes come in order of their starts. Those that do not overlap share slots.
void assignSlots(Allocation& allocation, const std::vector<Lifetime*>& vectors, const std::vector<Parking>& parkings) {
  std::vector<bool> isParked(allocation.lifetimes.size());
  for (const Parking& each : parkings) isParked[each.lifetime->value->id] = true;
  const int32_t slotBytes = std::max(bytesOf(allocation.widestVector), kLeastSlotBytes);
  using Busy = std::pair<uint32_t, int32_t>;
  std::priority_queue<Busy, std::vector<Busy>, std::greater<>> busy;
  for (Lifetime* lifetime : vectors) {
    if (!isParked[lifetime->value->id] &&
        std::ranges::all_of(lifetime->pieces, [](auto* piece) { return piece->reg >= 0; }))
      continue;
    if (!busy.empty() && busy.top().first <= lifetime->ranges[0].from) {
      lifetime->slot = busy.top().second;
      busy.pop();
    } else {
      lifetime->slot = std::exchange(allocation.frameBytes, allocation.frameBytes + slotBytes);
    }
    busy.emplace(lifetime->ranges.back().to, lifetime->slot);
  }
}

}  // namespace

void parkVectors(Graph& graph, Allocation& allocation) {
  std::vector<Lifetime*> vectors;
  for (Lifetime* lifetime : allocation.lifetimes) {
    if (!isVector(lifetime->type)) continue;
    vectors.push_back(lifetime);
    allocation.widestVector = std::max(allocation.widestVector, lifetime->type);
  }
  if (vectors.empty()) return;
  const std::vector<Parking> parkings = findParkings(graph, allocation, vectors);
  assignSlots(allocation, vectors, parkings);
  for (const auto& [node, lifetime] : parkings) {
    const Location from = allocation.locationAt(lifetime->value, node->position + kAfter);
    allocation.steps[node->position / kPositionsPerNode].parked.push(
        graph.arena, {from, Location::onStack(lifetime->slot), lifetime->type, nullptr});
  }
}

}  // namespace jit
