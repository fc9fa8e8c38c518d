// Dependences and bounds. A vector makes one access for several iterations before it makes the next, so it swaps the
// pairs in which the access that has the earlier turn belongs to the later iteration. Such a pair must not overlap,
// unless both only read. Where constants do not settle that, the addresses are compared before the loop.
#include "jit/passes/vector_checks.h"

#include <set>

#include "gc/object.h"

namespace jit {
namespace {

constexpr float kPassLikelihood = 0.99F;
constexpr int64_t kMostIterations = int64_t{1} << 40;  // so that a step times the count cannot overflow

bool mayAlias(const Node* a, const Node* b) {
  auto isNative = [](const Node* access) { return access->base()->isNull(); };
  if (a->place().isRaw() && b->place().isRaw()) return true;
  if (a->place().isRaw() || b->place().isRaw()) return !isNative(a) && !isNative(b);
  return a->place().alias == b->place().alias;
}

// Visits the pairs that a vector may swap, as (the one with the earlier turn, the other, the fewest iterations by which
// the former is then ahead).
template <typename Visit>
void forEachConflict(const VectorPlan& plan, Visit visit) {
  for (const LoopAccess& a : plan.accesses) {
    for (const LoopAccess& b : plan.accesses) {
      if (a.turn < b.turn && (a.isStore() || b.isStore()) && mayAlias(a.node, b.node)) visit(a, b, &a > &b ? 0 : 1);
    }
  }
}

// For accesses with one stride, of which `b` lies `distance` bytes beyond `a`.
bool meet(const VectorPlan& plan, const LoopAccess& a, const LoopAccess& b, int64_t distance, int leastAhead,
          int lanes) {
  if (plan.copies > 1) return plan.strideOf(a) == 0 || distance != 0 || a.size() != b.size();
  for (int ahead = leastAhead; ahead < lanes; ++ahead) {
    const int64_t gap = distance - ahead * plan.strideOf(a);
    if (-b.size() < gap && gap < a.size()) return true;
  }
  return false;
}

class EntryChecker {
 public:
  EntryChecker(VectorBuilder& code, const VectorPlan& plan, std::vector<Block*>& failed)
      : code_(code), graph_(code.graph), plan_(plan), failed_(failed) {}

  VectorEntry run(int lanes, int least) {
    Node* count = countIterations((least + plan_.copies - 1) / plan_.copies + (plan_.readsAhead ? 1 : 0));
    last_ = code_.scalar(Op::Add, count, -1);
    for (const Bound& bound : plan_.bounds) require(bound);
    for (const LoopAccess& access : plan_.accesses) {
      if (plan_.isSpeculative(access)) requireInArray(access);
    }
    for (const Stream& stream : plan_.streams) pointers_.push_back(pointerTo(stream));
    requireApart(lanes);
    return {code_.scalar(Op::Mul, plan_.readsAhead ? last_ : count, plan_.copies), pointers_};
  }

 private:
  struct Span {
    int64_t low = INT64_MAX;
    int64_t high = INT64_MIN;
    void cover(int64_t from, int64_t to) { *this = {std::min(low, from), std::max(high, to)}; }
  };

  void require(Cond cond, Node* a, Node* b) {
    if (a->isConst() && b->isConst() && holdsFor(cond, a->type, a->bits(), b->bits())) return;
    graph_.branch(code_.block, cond, a, b, kPassLikelihood);
    failed_.push_back(code_.block->successors[1]);
    code_.block = code_.block->successors[0];
  }

  Node* countIterations(int least) {
    const CountedLoop& counted = plan_.counted;
    const int64_t step = std::abs(counted.step);
    Node* from = code_.cast(Type::I64, counted.counter->in(0)->root());
    Node* to = code_.cast(Type::I64, counted.limit);
    if (counted.step < 0) std::swap(from, to);
    Node* distance = code_.scalar(Op::Sub, to, from);
    const int64_t untested = counted.cond == counted.strictCond() ? 1 : 0;
    require(Cond::Ge, distance, graph_.i64((least - 1) * step + untested));
    if (counted.counter->type == Type::I64) {
      require(Cond::Le, from, to);
      require(Cond::Lt, distance, graph_.i64(kMostIterations));
    }
    Node* rounded = code_.scalar(Op::Add, distance, step - untested);
    return std::has_single_bit<uint64_t>(step) ? code_.scalar(Op::Shr, rounded, std::countr_zero<uint64_t>(step))
                                               : code_.scalar(Op::Div, rounded, step);
  }

  // A linear value is greatest at one end, and least at the other, unless it wraps between them.
  void require(const Bound& bound) {
    Node* first = bound.value.first(code_);
    require(Cond::Below, code_.scalar(Op::Add, first, kFarEnd), graph_.i64(2 * kFarEnd));
    const bool isUpper = bound.cond == Cond::Lt || bound.cond == Cond::Le;
    Node* end = isUpper == (bound.value.step > 0) ? bound.value.after(code_, last_) : first;
    require(bound.cond, end, code_.cast(Type::I64, bound.limit));
  }

  void requireInArray(const LoopAccess& access) {
    const Place& place = access.node->place();
    const Stream& stream = plan_.streams[access.stream];
    Node* length = graph_.makeAccess(Op::Load, Type::I32, access.node->base(), nullptr);
    length->place() = {kLengthOffset, Alias::Immutable, Access::I32};
    length->memory().needs = instanceOf(ArrayKind::Any);
    const auto element =
        static_cast<Access>(static_cast<uint32_t>(place.alias) - static_cast<uint32_t>(Alias::FirstElement));
    Node* bytes = code_.scalar(Op::Shl, code_.cast(Type::I64, code_.add(length)), sizeShiftOf(element));
    const Linear start =
        stream.index.times(1 << place.scale)
            .plus({access.offset + stream.leader->place().offset - static_cast<int64_t>(gc::Array::kElementsOffset)},
                  1);
    require({start, Cond::Ge, graph_.i64(0)});
    require({start.plus({access.size()}, 1), Cond::Le, bytes});
  }

  // No safepoint comes before the vector loops end, so the collector cannot move the object while this is in use.
  Node* pointerTo(const Stream& stream) {
    const Node* leader = stream.leader;
    Node* index = stream.index.first(code_);
    if (leader->index() != nullptr) index = code_.cast(Type::I64, code_.cast(leader->index()->type, index));
    Node* pointer = graph_.makeAccess(Op::Address, Type::I64, leader->base(), index);
    pointer->place() = leader->place();
    return code_.add(pointer);
  }

  // The lowest address that a stream touches, and the one after the highest.
  std::pair<Node*, Node*> extentOf(size_t stream) {
    Span span;
    for (const LoopAccess& access : plan_.accesses) {
      if (access.stream == stream)
        span.cover(access.offset,
                   access.offset + access.size() + std::max<int64_t>(plan_.strideOf(access), 0) * (plan_.copies - 1));
    }
    const int64_t stride = plan_.streams[stream].stride();
    Node* start = pointers_[stream];
    Node* end = code_.scalar(Op::Add, start, code_.scalar(Op::Mul, last_, stride));
    if (stride < 0) std::swap(start, end);
    return {code_.scalar(Op::Add, start, span.low), code_.scalar(Op::Add, end, span.high)};
  }

  void requireApart(int lanes) {
    // For pairs of streams with one stride: the open range in which the second's pointer less the first's must not lie.
    std::map<std::pair<size_t, size_t>, Span> windows;
    std::set<std::pair<size_t, size_t>> wholes;
    forEachConflict(plan_, [&](const LoopAccess& a, const LoopAccess& b, int leastAhead) {
      if (a.stream == b.stream) return;
      const Stream& first = plan_.streams[a.stream];
      const Stream& second = plan_.streams[b.stream];
      const int64_t stride = plan_.strideOf(a);
      if (stride != plan_.strideOf(b) || plan_.copies > 1) {
        wholes.insert(std::minmax(a.stream, b.stream));
        return;
      }
      // Two arrays are either one or wholly apart, so indexes that would do for one will do for two.
      if (a.node->place().isElement() && b.node->place().isElement() &&
          a.node->place().scale == b.node->place().scale && first.index.isParallelTo(second.index)) {
        const int64_t distance =
            static_cast<int32_t>(second.index.plus(first.index, -1).constant) * (int64_t{1} << a.node->place().scale) +
            b.offset - a.offset + second.leader->place().offset - first.leader->place().offset;
        if (!meet(plan_, a, b, distance, leastAhead, lanes)) return;
      }
      const auto [nearest, furthest] = std::minmax({leastAhead * stride, (lanes - 1) * stride});
      windows[{a.stream, b.stream}].cover(nearest - b.size() + a.offset - b.offset,
                                          furthest + a.size() + a.offset - b.offset);
    });
    for (const auto& [streams, window] : windows) {
      Node* distance = code_.scalar(Op::Sub, pointers_[streams.second], pointers_[streams.first]);
      require(Cond::AboveEq, code_.scalar(Op::Sub, distance, window.low + 1), graph_.i64(window.high - window.low - 1));
    }
    for (const auto& streams : wholes) {
      const auto [firstLow, firstHigh] = extentOf(streams.first);
      const auto [secondLow, secondHigh] = extentOf(streams.second);
      Node* gap = code_.scalar(Op::Max, code_.scalar(Op::Sub, secondLow, firstHigh),
                               code_.scalar(Op::Sub, firstLow, secondHigh));
      require(Cond::Ge, gap, graph_.i64(0));
    }
  }

  VectorBuilder& code_;
  Graph& graph_;
  const VectorPlan& plan_;
  std::vector<Block*>& failed_;
  Node* last_ = nullptr;  // the number of the last iteration
  std::vector<Node*> pointers_;
};

}  // namespace

bool mayBeIndependent(const VectorPlan& plan, int lanes) {
  bool isIndependent = true;
  forEachConflict(plan, [&](const LoopAccess& a, const LoopAccess& b, int leastAhead) {
    isIndependent &= a.stream != b.stream || !meet(plan, a, b, b.offset - a.offset, leastAhead, lanes);
  });
  return isIndependent;
}

VectorEntry addEntryChecks(VectorBuilder& code, const VectorPlan& plan, int lanes, int least,
                           std::vector<Block*>& failed) {
  return EntryChecker(code, plan, failed).run(lanes, least);
}

}  // namespace jit
