#include "ddr/inspect/concurrent_view.h"

namespace ddr {

ConcurrentView::ConcurrentView(const Target& target, const HeapView& heap) : target_(target), heap_(heap) {
  if (!target.hasGlobal("concurrentCycle")) return;
  const Value pointer = target.global("concurrentCycle", "gc::ConcurrentCycle*");
  if (pointer.number() == 0) return;
  cycle_ = *pointer;
  phase_ = pointer["phase_"].enumName();
  if (phase_ != "Marking") return;
  markedStart_ = pointer["tenure_"]["reserved_"]["start"].number();
  markedEnd_ = HeapView::topOf(*pointer["tenure_"]);
  marks_ = heap.originOf(tools()["marks"]);
}

// A std::unique_ptr holds just the pointer.
Value ConcurrentView::tools() const {
  return *target_.at("gc::ConcurrentCycle::Tools*", cycle_.value()["tools_"].address());
}

std::optional<bool> ConcurrentView::isMarked(uint64_t object) const {
  if (object < markedStart_ || object >= markedEnd_) return std::nullopt;
  return heap_.isSet(marks_, object);
}

std::pair<uint64_t, uint64_t> ConcurrentView::unswept() const {
  const Value range = cycle_.value()["tenure_"]["unswept_"];
  return {range["start"].number(), range["end"].number()};
}

std::vector<ConcurrentView::Region> ConcurrentView::regions() const {
  if (phase_ != "Evacuating") return {};
  const Value all = tools()["regions"];
  const Value evacuator = tools()["evacuator"];
  const uint64_t bytes = target_.constant("gc::Regions", "kRegionBytes");
  const auto [liveBytes, count] = all["liveBytes_"].elements("U64");
  const Value states = evacuator["states_"].elements("gc::Evacuator::State").first;
  const auto [order, chosen] = evacuator["order_"].elements("U64");
  if (chosen > count) throw CorruptData(evacuator["order_"].address());
  std::vector<Region> regions;
  for (size_t i = 0; i < chosen; ++i) {
    const auto index = static_cast<int64_t>((order + static_cast<int64_t>(i)).numberWithin(0, count - 1));
    const uint64_t start = all["start_"].number() + index * bytes;
    regions.push_back({start, start + bytes, (liveBytes + index).number(), (states + index).enumName()});
  }
  return regions;
}

}  // namespace ddr
