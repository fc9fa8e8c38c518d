// Loop vectorisation. A counted loop of one block that works on arrays element by element gets copies in front of it
// that do a whole vector at a time. The original loop finishes what is left.
//
//                                                 for (; i < n - 7; i += 8) a[i..i+7] = b[i..i+7] + k
//   for (; i < n; ++i) a[i] = b[i] + k     =>     for (; i < n; ++i) a[i] = b[i] + k
//
// Lanes are independent if every access that may touch a stored array has the store's index. Where indexes differ, the
// copies run only if the arrays are different objects. Only integers are reduced, because reordering
// floating-point additions changes the result.
#include <unordered_map>

#include "jit/passes/loops.h"
#include "jit/passes/passes.h"

namespace jit {
namespace {

// The least trip count that a new loop is given, so that later steps treat it as hot.
constexpr float kAssumedTrips = 5;

class Vectorizer {
 public:
  Vectorizer(Graph& graph, const Loop& loop, const CountedLoop& counted)
      : graph_(graph), loop_(loop), counted_(counted) {}

  // Returns whether the loop can be vectorised.
  bool analyze() {
    if (loop_.header->first != loop_.header->last) return false;
    for (Node* node : counted_.body->nodes()) {
      if (!node->is(Op::Load) && !node->is(Op::Store)) continue;
      const std::optional<LinearIndex> index =
          node->index() != nullptr ? LinearIndex::of(node->index(), loop_, counted_.counter) : std::nullopt;
      if (!index || index->scale != 1 || std::abs(index->offset) > kMostIndexOffset || loop_.defines(node->in(0)) ||
          !node->memory().isPlain() || node->place().access == Access::Ref)
        return false;
      if (!accesses_.empty() && node->place().scale != shift_) return false;
      shift_ = node->place().scale;
      accesses_.emplace_back(node, *index);
    }
    if (accesses_.empty() || loop_.trips < static_cast<float>(lanes())) return false;
    for (const Node* phi : loop_.header->phis) {
      if (phi != counted_.counter && !isReduction(phi)) return false;
    }
    for (const Node* node : counted_.body->nodes()) {
      if (node->is(Op::Store) ? !isLanewise(node->lastInput()) || !noteOverlaps(node)
                              : !node->hasEffect(kPure | kTerminator) && !node->is(Op::Load) && !node->is(Op::Pi)) {
        return false;
      }
    }
    return true;
  }

  [[nodiscard]] int lanes() const { return graph_.vectors.bytes >> shift_; }

  // Puts a loop that does `copies` vectors in each iteration between the preheader and the header.
  void addLoop(int copies) {
    Block* preheader = loop_.preheader();
    place_ = preheader->last;
    invariants_.clear();
    const Inserter make(graph_, place_);
    const int width = copies * lanes();
    Node* limit = shortenedLimit(graph_, loop_, counted_, width);
    // If two arrays that must differ are the same, a limit that no counter meets skips the vector loop.
    Node* never = graph_.i32(counted_.step > 0 ? INT32_MIN : INT32_MAX);
    for (const auto& [a, b] : mustDiffer_) limit = make(Op::Select, Type::I32, {a, b, never, limit});

    Block* header = prependLoop(graph_, loop_);
    std::vector<Node*> phis;
    for (const Node* phi : loop_.header->phis) {
      const bool isCounter = phi == counted_.counter;
      phis.push_back(graph_.newPhi(header, isCounter ? Type::I32 : Type::Vec));
      graph_.addInput(
          phis.back(),
          isCounter ? phi->in(0) : broadcast(isIdempotent(phi->in(1)) ? phi->in(0) : graph_.constant(phi->type, 0)));
      if (isCounter) counter_ = phis.back();
    }
    const float trips = copies > 1 ? std::max(loop_.trips / static_cast<float>(width), kAssumedTrips) : kAssumedTrips;
    body_ = closeLoop(graph_, loop_, header, {counted_.strictCond(), counter_, limit}, trips);
    body_->last->origin = counted_.body->last->origin;
    Block* exit = header->successors[1];

    std::vector<Node*> partial(phis.size());
    for (copy_ = 0; copy_ < copies; ++copy_) {
      vectors_.clear();
      for (const auto& [access, index] : accesses_) vectorOf(access);
      for (size_t i = 0; i < phis.size(); ++i) {
        const Node* phi = loop_.header->phis[i];
        if (phi == counted_.counter) continue;
        Node* term = vectorOf(termOf(phi));
        partial[i] = partial[i] != nullptr ? emit(phi->in(1), {partial[i], term}) : term;
      }
    }
    for (size_t i = 0; i < phis.size(); ++i) {
      Node* phi = loop_.header->phis[i];
      const bool isCounter = phi == counted_.counter;
      graph_.addInput(phis[i], isCounter ? graph_.insertBefore(body_->last, Op::Add, Type::I32,
                                                               {counter_, graph_.i32(width * counted_.step)})
                                         : emit(phi->in(1), {phis[i], partial[i]}));
      phi->inputs[0] = isCounter ? counter_ : reduce(phi, phis[i], exit);
    }
  }

 private:
  // An idempotent reduction, such as min, can start every lane at the initial value. The others start at zero.
  static bool isIdempotent(const Node* operation) { return !operation->is(Op::Add) && !operation->is(Op::Xor); }
  static Node* termOf(const Node* phi) { return phi->in(1)->in(phi->in(1)->in(0) == phi ? 1 : 0); }

  [[nodiscard]] Access laneOf(Type type) const {
    static constexpr Access kIntegers[] = {Access::I8, Access::I16, Access::I32, Access::I64};
    return isFloat(type) ? (type == Type::F32 ? Access::F32 : Access::F64) : kIntegers[shift_];
  }

  bool isReduction(const Node* phi) {
    const Node* next = phi->in(1);
    return isInteger(phi->type) && shift_ >= 2 && next->block == counted_.body && next->hasEffect(kCommutative) &&
           !next->is(Op::Mul) && graph_.vectors.supports(next->op, laneOf(phi->type)) &&
           (next->in(0) == phi || next->in(1) == phi) && isLanewise(termOf(phi));
  }

  // In lanes narrower than an int, only operations whose low bits depend on low bits alone have instructions.
  bool isLanewise(Node* value) {
    if (isTwoSlots(value->type) != (shift_ == 3) || value->type == Type::Ref || (isFloat(value->type) && shift_ < 2))
      return false;
    if (!loop_.defines(value) || value->is(Op::Load)) return true;
    if (const auto known = isLanewise_.find(value); known != isLanewise_.end()) return known->second;
    bool result = value->hasEffect(kPure) && graph_.vectors.supports(value->op, laneOf(value->type));
    if (value->is(Op::Extend)) result = sizeShiftOf(value->extension().from) == shift_ && value->type == Type::I32;
    // A right shift brings in high bits, which a narrow lane has only if they are its own extension.
    if (isShift(value->op) && !value->is(Op::Shl) && shift_ < 2) {
      result &= extendedFrom(value->in(0)) == (value->is(Op::Sar) ? Access::I16 : Access::U16);
    }
    for (size_t i = 0; i < value->inputCount && result; ++i)
      result = isShift(value->op) && i == 1 ? value->in(1)->isConst() : isLanewise(value->in(i));
    return isLanewise_[value] = result;
  }

  // Notes the arrays that must differ from the stored one. Returns false if one is certainly the same.
  bool noteOverlaps(const Node* store) {
    const LinearIndex& stored = indexOf(store);
    for (const auto& [other, index] : accesses_) {
      if (other->place().alias != store->place().alias || index == stored) continue;
      if (other->in(0)->root() == store->in(0)->root()) return false;
      mustDiffer_.emplace_back(store->in(0), other->in(0));
    }
    return true;
  }

  [[nodiscard]] const LinearIndex& indexOf(const Node* access) const {
    return std::find_if(accesses_.begin(), accesses_.end(), [=](const auto& each) { return each.first == access; })
        ->second;
  }

  Node* broadcast(Node* value) {
    Node*& vector = invariants_[value];
    if (vector == nullptr) {
      vector = graph_.insertBefore(place_, Op::Broadcast, Type::Vec, {value});
      vector->lanes().lane = laneOf(value->type);
    }
    return vector;
  }

  Node* emit(const Node* scalar, std::initializer_list<Node*> inputs) {
    Node* node = graph_.insertBefore(body_->last, scalar->op, Type::Vec, inputs);
    node->lanes().lane = laneOf(scalar->type);
    node->origin = scalar->origin;
    return node;
  }

  // The index of the first copy is in bounds, so it is not negative and the others can be displacements from it.
  Node* widenAccess(Node* access) {
    Node* stored = access->is(Op::Store) ? vectorOf(access->lastInput()) : nullptr;
    const LinearIndex& linear = indexOf(access);
    const Inserter make(graph_, body_->last);
    Node* index = make(Op::Add, counter_, graph_.i32(static_cast<int32_t>(linear.offset)));
    if (linear.invariant != nullptr) index = make(linear.sign > 0 ? Op::Add : Op::Sub, index, linear.invariant);
    Node* node = graph_.clone(access);
    node->inputs[1] = index;
    // A falling counter names the last lane.
    const int bytes = graph_.vectors.bytes;
    node->place().offset += counted_.step > 0 ? copy_ * bytes : (1 << shift_) - (copy_ + 1) * bytes;
    if (stored != nullptr) node->inputs[2] = stored;
    if (stored == nullptr) node->type = Type::Vec;
    body_->insertBefore(body_->last, node);
    return node;
  }

  Node* vectorOf(Node* value) {
    if (!loop_.defines(value)) return broadcast(value);
    if (const auto known = vectors_.find(value); known != vectors_.end()) return known->second;
    Node* vector = nullptr;
    if (value->isLoadOrStore()) {
      vector = widenAccess(value);
    } else if (value->is(Op::Extend)) {
      vector = vectorOf(value->in(0));
    } else if (value->inputCount == 1) {
      vector = emit(value, {vectorOf(value->in(0))});
    } else {
      vector = emit(value, {vectorOf(value->in(0)), isShift(value->op) ? value->in(1) : vectorOf(value->in(1))});
    }
    return vectors_[value] = vector;
  }

  Node* reduce(const Node* phi, Node* vector, Block* exit) {
    Node* total = graph_.insertBefore(exit->last, Op::Reduce, phi->type, {vector});
    total->reduction().lane = laneOf(phi->type);
    total->reduction().combiner = phi->in(1)->op;
    return isIdempotent(phi->in(1)) ? total : Inserter(graph_, exit->last)(phi->in(1)->op, total, phi->in(0));
  }

  Graph& graph_;
  const Loop& loop_;
  const CountedLoop& counted_;
  unsigned shift_ = 0;                                   // the base-2 logarithm of the size of an element
  std::vector<std::pair<Node*, LinearIndex>> accesses_;  // in order
  std::vector<std::pair<Node*, Node*>> mustDiffer_;
  std::unordered_map<const Node*, bool> isLanewise_;

  // These describe the loop that is being added.
  Node* place_ = nullptr;
  Node* counter_ = nullptr;
  Block* body_ = nullptr;
  int copy_ = 0;
  std::unordered_map<const Node*, Node*> invariants_;
  std::unordered_map<const Node*, Node*> vectors_;
};

}  // namespace

void vectorizeLoops(Graph& graph) {
  constexpr int kUnrolled = 4;
  if (graph.vectors.bytes == 0) return;
  bool changed = false;
  for (const Loop* loop : graph.loops) {
    const std::optional<CountedLoop> counted = loop->blocks.size() == 2 ? CountedLoop::of(*loop) : std::nullopt;
    if (!counted || std::abs(counted->step) != 1 || counted->cond == Cond::Ne) continue;
    Vectorizer vectorizer(graph, *loop, *counted);
    if (!vectorizer.analyze()) continue;
    if (loop->trips >= static_cast<float>(vectorizer.lanes() * kUnrolled * 2)) vectorizer.addLoop(kUnrolled);
    vectorizer.addLoop(1);
    changed = true;
  }
  if (changed) graph.analyze();
}

}  // namespace jit
