// Linear scan with interval splitting, after Wimmer and Franz. Intervals are taken in order of their starts. Each gets
// a hinted register if that is free, or else any free one, or else the register whose holders need it least; or it goes
// to the stack until its next use. Where there is a choice, an interval is split at the place that runs least often.
//
// A "gap" is a position between two nodes, which is where moves can go.
#include <cassert>
#include <queue>

#include "jit/regalloc/allocation.h"

namespace jit {
namespace {

constexpr float kClearlyRarer = 0.9F;  // frequencies are estimates, so a split moves only for at least this gain
constexpr float kUsualShare = 0.5F;    // a place that runs this often, compared with the current one, is not rare
// These two keep a use that is very near, or in a much hotter loop, from outweighing all others.
constexpr uint32_t kLeastDistance = 4 * kPositionsPerNode;
constexpr float kMostRelativeFrequency = 2;

constexpr uint32_t gapOf(uint32_t position) { return position & ~(kPositionsPerNode - 1); }

class LinearScan {
 public:
  LinearScan(Graph& graph, Allocation& allocation)
      : arena_(graph.arena), result_(allocation), rank_(allocation.order.size()) {
    for (size_t i = 0; i < allocation.order.size(); ++i) rank_[allocation.order[i]->order] = i;
  }

  // Whole lifetimes come almost in order already, so sorting them is cheap. Only the parts that are split off them have
  // to pass through the priority queue.
  void run() {
    std::vector<Waiting> wholes;
    wholes.reserve(result_.lifetimes.size());
    for (Lifetime* lifetime : result_.lifetimes) {
      auto* whole =
          arena_.make<Interval>(lifetime, lifetime->ranges[0].from, lifetime->ranges.back().to, 0U, int8_t{-1});
      lifetime->pieces.push(arena_, whole);
      wholes.push_back(waiting(whole));
    }
    std::ranges::sort(wholes, {}, &Waiting::key);
    for (auto whole = wholes.begin(); whole != wholes.end() || !splitParts_.empty();) {
      const bool takesPart = whole == wholes.end() || (!splitParts_.empty() && splitParts_.top().key < whole->key);
      Interval* current = takesPart ? splitParts_.top().interval : (whole++)->interval;
      if (takesPart) splitParts_.pop();
      position_ = current->from;
      allocate(current);
    }
  }

 private:
  struct Waiting {
    uint64_t key;
    Interval* interval;
    bool operator<(const Waiting& other) const { return key > other.key; }
  };

  // Of the intervals that start together, the one with the earliest use chooses first. Parameters precede them all.
  static Waiting waiting(Interval* interval) {
    const bool arrives = interval->from == 0 && interval->lifetime->fixedHint >= 0;
    return {uint64_t{interval->from} << 32 | (arrives ? 0 : nextUse(interval, interval->from, false)), interval};
  }
  void enqueue(Interval* part) { splitParts_.push(waiting(part)); }

  static uint32_t nextUse(const Interval* interval, uint32_t position, bool onlyRequired) {
    const List<Use>& uses = interval->lifetime->uses;
    const Use* use = std::lower_bound(uses.begin(), uses.end(), position,
                                      [](const Use& each, uint32_t at) { return each.position < at; });
    for (; use != uses.end() && use->position < interval->to; ++use) {
      if (use->required || !onlyRequired) return use->position;
    }
    return kNever;
  }

  static uint32_t lastUseBefore(const Interval* interval, uint32_t position) {
    const List<Use>& uses = interval->lifetime->uses;
    const Use* use = std::lower_bound(uses.begin(), uses.end(), position,
                                      [](const Use& each, uint32_t at) { return each.position < at; });
    return use == uses.begin() ? interval->from : std::max(interval->from, use[-1].position);
  }

  // The first position, from the current one on, at which both intervals are live.
  static uint32_t firstOverlap(const Interval* a, const Interval* b) {
    const uint32_t end = std::min(a->to, b->to);
    const Range* x = a->lifetime->ranges.begin() + a->cursor;
    const Range* y = b->lifetime->ranges.begin() + b->cursor;
    while (x != a->lifetime->ranges.end() && y != b->lifetime->ranges.end()) {
      const uint32_t from = std::max({x->from, y->from, b->from});
      if (from >= end) break;
      if (from < x->to && from < y->to) return from;
      ++(x->to <= y->to ? x : y);
    }
    return kNever;
  }

  [[nodiscard]] uint32_t firstCallIn(const Interval* interval, uint32_t from) const {
    const List<Range>& ranges = interval->lifetime->ranges;
    const std::vector<uint32_t>& calls = result_.calls;
    auto call = std::upper_bound(calls.begin(), calls.end(), from);
    for (size_t i = interval->cursor; i < ranges.size() && call != calls.end() && *call < interval->to; ++i) {
      if (*call < ranges[i].from) call = std::lower_bound(call, calls.end(), ranges[i].from);
      if (call != calls.end() && *call < std::min(ranges[i].to, interval->to)) return *call;
    }
    return kNever;
  }

  // The gap in (after, latest] that runs least often. Of equally rare gaps, it is the last.
  [[nodiscard]] uint32_t cheapestGap(uint32_t after, uint32_t latest) const {
    constexpr size_t kMostBlocks = 200;
    uint32_t best = gapOf(latest);
    if (best <= after) return best;
    const Block* last = result_.blockAt(best);
    float cost = last->frequency;
    const size_t end = rank_[last->order];
    const size_t begin =
        std::max<size_t>(rank_[result_.blockAt(after)->order], end > kMostBlocks ? end - kMostBlocks : 0);
    for (size_t i = end; i-- > begin;) {
      const Block* block = result_.order[i];
      if (block->isCold != last->isCold) break;
      if (block->isSlowPath) continue;  // its end is where the usual path goes on, which is not rare at all
      if (block->frequency < cost * kClearlyRarer) {
        cost = block->frequency;
        best = result_.blocks[block->order].to;
      }
    }
    return best;
  }

  // Returns the part from `position` on, which starts at the first position that it covers; null if there is none.
  Interval* split(Interval* interval, uint32_t position) {
    assert(position > interval->from);
    if (position >= interval->to) return nullptr;
    Lifetime* lifetime = interval->lifetime;
    const Range* range = std::upper_bound(lifetime->ranges.begin(), lifetime->ranges.end(), position,
                                          [](uint32_t at, const Range& each) { return at < each.to; });
    const uint32_t from = std::max(position, range->from);
    const uint32_t to = std::exchange(interval->to, position);
    if (from >= to) return nullptr;
    auto* rest =
        arena_.make<Interval>(lifetime, from, to, static_cast<uint32_t>(range - lifetime->ranges.begin()), int8_t{-1});
    lifetime->pieces.push(arena_, rest);
    for (size_t i = lifetime->pieces.size() - 1; lifetime->pieces[i - 1]->from > from; --i) {
      std::swap(lifetime->pieces[i - 1], lifetime->pieces[i]);
    }
    return rest;
  }

  // Leaves the interval on the stack until it is next wanted after `notBefore`.
  void spill(Interval* interval, uint32_t notBefore) {
    interval->reg = -1;
    const uint32_t after = std::max(interval->from, notBefore);
    const uint32_t use = nextUse(interval, gapOf(after) + kPositionsPerNode, false);
    if (use == kNever) return;
    const auto call = std::lower_bound(result_.calls.begin(), result_.calls.end(), use);
    const uint32_t lastCall = call == result_.calls.begin() ? 0 : call[-1];
    uint32_t reload = cheapestGap(std::max(after, lastCall), use);
    if (lastCall >= interval->from) reload = pathAroundCall(interval, std::max(after, lastCall), reload);
    if (Interval* rest = split(interval, reload)) enqueue(rest);
  }

  // In the layout, a path with no call may follow one that has a call. The value is still in its register when that
  // path begins, so it need never be stored or loaded there. Returns the start of such a path in (after, latest), else
  // `latest`.
  [[nodiscard]] uint32_t pathAroundCall(const Interval* spilled, uint32_t after, uint32_t latest) const {
    constexpr size_t kMostBlocks = 12;
    const size_t first = rank_[result_.blockAt(after)->order] + 1;
    for (size_t i = first; i < std::min(first + kMostBlocks, result_.order.size()); ++i) {
      const Block* block = result_.order[i];
      const Allocation::BlockInfo& info = result_.blocks[block->order];
      if (info.from >= latest) break;
      if (block->predecessors.size() != 1 || block->isCold || block->isSlowPath) continue;
      const uint32_t forkEnd = result_.blocks[block->predecessors[0]->order].to;
      const bool isLive = std::ranges::count(info.liveIn, spilled->lifetime->value->id) != 0;
      if (isLive && forkEnd <= spilled->from && registerAt(spilled->lifetime, forkEnd - 1) >= 0) return info.from;
    }
    return latest;
  }

  // Takes the register away from `latest` on, or from an earlier place that is cheaper.
  void release(Interval* interval, uint32_t latest, uint32_t notBefore) {
    uint32_t at = latest;
    const uint32_t lastUse = lastUseBefore(interval, latest);
    if (const uint32_t gap = cheapestGap(lastUse, latest); gap > lastUse && gap < gapOf(latest)) at = gap;
    if (at <= interval->from) return spill(interval, notBefore);
    if (Interval* rest = split(interval, at)) spill(rest, notBefore);
  }

  [[nodiscard]] static int registerAt(const Lifetime* lifetime, uint32_t position) {
    return lifetime->pieces.empty() ? -1 : lifetime->pieceAt(position)->reg;
  }

  // The register that holds the value at the end of the hottest predecessor that is already allocated, or -1.
  [[nodiscard]] int registerOnEntry(const Interval* current, const Block* block) const {
    const Node* value = current->lifetime->value;
    const bool isPhi = value->is(Op::Phi) && value->block == block;
    int reg = -1;
    float frequency = 0;
    for (size_t i = 0; i < block->predecessors.size(); ++i) {
      const Block* predecessor = block->predecessors[i];
      const Node* source = isPhi ? value->in(i) : value;
      const uint32_t end = result_.blocks[predecessor->order].to;
      if (end > position_ || !hasInterval(source) || predecessor->frequency <= frequency) continue;
      if (const int found = registerAt(result_.lifetimes[source->id], end - 1); found >= 0) {
        reg = found;
        frequency = predecessor->frequency;
      }
    }
    return reg;
  }

  // The registers that would save a move, best first; -1 stands for none. They are the register in which the value
  // enters the block, that of a phi which it feeds, that of its first piece or first input, the one in which it is
  // passed, and that of its second input.
  [[nodiscard]] std::array<int, 5> hintsFor(const Interval* current) const {
    const Lifetime* lifetime = current->lifetime;
    std::array<int, 5> hints{-1, -1, -1, lifetime->fixedHint, -1};
    if (lifetime->value == nullptr) return hints;
    const Block* block = result_.blockAt(position_);
    if (result_.blocks[block->order].from == position_) hints[0] = registerOnEntry(current, block);
    if (const Lifetime* phi = lifetime->phi) {
      hints[1] = phi->pieces[0]->reg;
      if (hints[1] < 0 && phi->phi != nullptr) hints[1] = phi->phi->pieces[0]->reg;
    }
    if (current != lifetime->pieces[0]) {
      hints[2] = lifetime->pieces[0]->reg;
    } else if (lifetime->hint != nullptr) {
      hints[2] = registerAt(lifetime->hint, position_ - 1);
      if (lifetime->fixedHint >= 0 && lifetime->value->hasEffect(kPure)) std::swap(hints[2], hints[3]);
    }
    const Node* value = lifetime->value;
    if (value->hasEffect(kCommutative) && hasInterval(value->in(1)) && !value->in(1)->isFolded) {
      hints[4] = registerAt(result_.lifetimes[value->in(1)->id], position_ - 1);
    }
    return hints;
  }

  // Drops the register's finished intervals, and returns where the others first overlap the current one.
  uint32_t freeUntil(unsigned reg, const Interval* current) {
    List<Interval*>& holders = holders_[reg];
    uint32_t until = kNever;
    for (size_t i = holders.size(); i-- > 0 && until > position_;) {
      Interval* holder = holders[i];
      if (holder->to <= position_ || holder->reg != static_cast<int>(reg)) {
        holders[i] = holders.back();
        holders.truncate(holders.size() - 1);
        continue;
      }
      while (holder->lifetime->ranges[holder->cursor].to <= position_) ++holder->cursor;
      until = std::min(until, firstOverlap(holder, current));
    }
    return until;
  }

  void allocate(Interval* current) {
    const RegisterModel& model = result_.model;
    const RegisterSet allowed =
        usesFloatRegister(current->lifetime->type) ? model.allocatableFloat : model.allocatableGeneral;
    const uint32_t call = firstCallIn(current, position_);
    const uint32_t firstUse = nextUse(current, position_, false);
    const uint32_t wanted = std::min(call, current->to);
    const bool isDefinition = current == current->lifetime->pieces[0];
    // A register is no use to a value that is not read before a call takes it away, unless that call may not happen.
    if (firstUse >= wanted && (call != kNever ? isUsual(call) : !isDefinition) && position_ != 0)
      return spill(current, position_);
    if (!isDefinition && isLoneMemoryOperand(current, firstUse, wanted)) return spill(current, firstUse);

    for (const int hint : hintsFor(current)) {
      if (hint < 0 || (allowed >> hint & 1) == 0) continue;
      const uint32_t until = freeUntil(hint, current);
      if (until >= wanted || (until > firstUse && until > position_ + kPositionsPerNode && isColder(until))) {
        return assign(current, hint, until, call);
      }
    }
    unsigned best = 0;
    uint32_t bestUntil = 0;
    // Search from the highest register, which leaves the argument registers free for the intervals that have them as
    // hints.
    for (RegisterSet rest = allowed; rest != 0 && bestUntil < wanted;) {
      const unsigned reg = std::bit_width(rest) - 1;
      rest &= ~(RegisterSet{1} << reg);
      if (const uint32_t until = freeUntil(reg, current); until > bestUntil) {
        best = reg;
        bestUntil = until;
      }
    }
    if (bestUntil >= wanted || (gapOf(bestUntil) > position_ && bestUntil > firstUse))
      return assign(current, best, bestUntil, call);
    takeRegister(current, allowed, firstUse, call);
  }

  [[nodiscard]] bool isUsual(uint32_t position) const {
    return result_.blockAt(position)->frequency >= result_.blockAt(position_)->frequency * kUsualShare;
  }
  [[nodiscard]] bool isColder(uint32_t position) const {
    return result_.blockAt(position)->isCold && !result_.blockAt(position_)->isCold;
  }

  // Reloading is a waste if the only use can as well read the stack.
  [[nodiscard]] bool isLoneMemoryOperand(const Interval* current, uint32_t firstUse, uint32_t end) const {
    return firstUse != kNever && gapOf(firstUse) == position_ && nextUse(current, position_, true) != firstUse &&
           nextUse(current, firstUse + 1, false) >= end;
  }

  void assign(Interval* current, unsigned reg, uint32_t until, uint32_t call) {
    current->reg = static_cast<int8_t>(reg);
    holders_[reg].push(arena_, current);
    if (call != kNever && call <= until) return release(current, call, call);
    if (until >= current->to) return;
    if (Interval* rest = split(current, gapOf(until))) enqueue(rest);
  }

  // How badly the interval wants its register from here on: the frequency of its next use, over the distance to it.
  [[nodiscard]] float urgency(uint32_t use) const {
    if (use == kNever) return 0;
    const float frequency =
        std::min(result_.blockAt(use)->frequency, result_.blockAt(position_)->frequency * kMostRelativeFrequency);
    return frequency / static_cast<float>(use - gapOf(position_) + kLeastDistance);
  }

  // No register is free. Evicts the holders that need theirs least, unless the current interval needs one less still.
  void takeRegister(Interval* current, RegisterSet allowed, uint32_t firstUse, uint32_t call) {
    const uint32_t nodeEnd = gapOf(position_) + kPositionsPerNode;
    int best = -1;
    float bestUrgency = 0;
    for (RegisterSet rest = allowed; rest != 0; rest &= rest - 1) {
      const unsigned reg = std::countr_zero(rest);
      float total = 0;
      bool isTaken = false;
      for (const Interval* holder : holders_[reg]) {
        if (!conflicts(holder, reg, current)) continue;
        isTaken |= nextUse(holder, position_, true) < nodeEnd;
        total += urgency(nextUse(holder, position_, false));
      }
      if (!isTaken && (best < 0 || total < bestUrgency)) {
        best = static_cast<int>(reg);
        bestUrgency = total;
      }
    }
    const bool isRequired = nextUse(current, position_, true) < nodeEnd;
    if (!isRequired && (best < 0 || urgency(firstUse) <= bestUrgency)) return spill(current, position_);
    assert(best >= 0);
    for (Interval* holder : holders_[best]) {
      if (!conflicts(holder, best, current)) continue;
      if (holder->lifetime->ranges[holder->cursor].from <= position_) {
        release(holder, position_, position_);
      } else if (Interval* rest = split(holder, position_)) {
        enqueue(rest);
      }
    }
    assign(current, best, kNever, call);
  }

  [[nodiscard]] bool conflicts(const Interval* holder, unsigned reg, const Interval* current) const {
    if (holder->to <= position_ || holder->reg != static_cast<int>(reg)) return false;
    auto* advanced = const_cast<Interval*>(holder);
    while (holder->lifetime->ranges[holder->cursor].to <= position_) ++advanced->cursor;
    return firstOverlap(holder, current) != kNever;
  }

  Arena& arena_;
  Allocation& result_;
  std::vector<uint32_t> rank_;  // of each block in the layout
  std::priority_queue<Waiting> splitParts_;
  std::array<List<Interval*>, std::numeric_limits<RegisterSet>::digits> holders_;
  uint32_t position_ = 0;
};

}  // namespace

void scanLinearly(Graph& graph, Allocation& allocation) { LinearScan(graph, allocation).run(); }

}  // namespace jit
