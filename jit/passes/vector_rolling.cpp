// Loop rerolling: recognises a body that the programmer has unrolled, so that its accesses are contiguous again.
//
//   for (; i < n; i += 2) { a[i] = b[i] * k;  a[i + 1] = b[i + 1] * k }     =>     for (..; ++j) a[j] = b[j] * k
//
// Each store, and each term of a reduction, must have a twin in every other copy: the same expression, with its loads
// that many elements further on. The copies' accesses may be mixed in any order, so an element that is stored may be
// touched only by its own copy, and not after the store. Other streams that may overlap are tested to be wholly apart.
#include <unordered_set>

#include "jit/passes/vector_plan.h"

namespace jit {
namespace {

class Roller {
 public:
  Roller(VectorPlan& plan, int copies) : plan_(plan), copies_(copies) {}

  void run() {
    std::vector<Node*> stores;
    for (const LoopAccess& access : plan_.accesses) {
      if (access.isStore()) stores.push_back(access.node);
      if (access.isStore() && !isOwnElement(access)) return;
    }
    if (!keepFirstCopy(stores)) return;
    std::vector<LoopReduction> reductions = plan_.reductions;
    for (LoopReduction& each : reductions) {
      if (!listTerms(each.phi->in(1), each) || !keepFirstCopy(each.terms)) return;
    }
    plan_.reductions = std::move(reductions);
    plan_.copies = copies_;
    std::erase_if(plan_.accesses, [&](const LoopAccess& each) { return !firstCopy_.contains(each.node); });
  }

 private:
  [[nodiscard]] const LoopAccess& accessOf(const Node* node) const {
    return *std::ranges::find(plan_.accesses, node, &LoopAccess::node);
  }

  [[nodiscard]] bool isOwnElement(const LoopAccess& store) const {
    return std::ranges::none_of(plan_.accesses, [&](const LoopAccess& other) {
      return other.stream == store.stream && other.offset == store.offset && &other > &store;
    });
  }

  bool listTerms(Node* value, LoopReduction& reduction) {
    value = value->root();
    if (plan_.loop.defines(value) && laneOpOf(value) == reduction.op)
      return reduction.terms.size() < plan_.accesses.size() && listTerms(value->in(0), reduction) &&
             listTerms(value->in(1), reduction);
    if (value != reduction.phi) reduction.terms.push_back(value);
    return true;
  }

  // Adds the accesses of `first` to `seen`. A phi has no twin, so neither has any part of a reduction's chain.
  bool areTwins(Node* first, Node* other, int copy, std::vector<Node*>& seen, int& budget) const {
    first = first->root();
    other = other->root();
    if (!plan_.loop.defines(first)) return first == other;
    if (--budget < 0 || first->op != other->op || first->type != other->type || first->is(Op::Phi) ||
        !plan_.loop.defines(other))
      return false;
    if (first->isLoadOrStore()) {
      const LoopAccess& a = accessOf(first);
      const LoopAccess& b = accessOf(other);
      const int64_t stride = plan_.strideOf(a);
      seen.push_back(first);
      return a.stream == b.stream && a.element() == b.element() &&
             (stride == 0 || stride == int64_t{a.size()} * copies_) && b.offset - a.offset == stride / copies_ * copy &&
             (!a.isStore() || areTwins(first->lastInput(), other->lastInput(), copy, seen, budget));
    }
    for (size_t i = 0; i < first->inputCount; ++i) {
      if (!areTwins(first->in(i), other->in(i), copy, seen, budget)) return false;
    }
    return first->payload.words == other->payload.words;
  }

  // Divides the values into sets of twins, and leaves only the first of each.
  bool keepFirstCopy(std::vector<Node*>& values) {
    constexpr int kMostNodes = 200;
    std::vector<Node*> firsts;
    for (size_t i = 0; i < values.size();) {
      std::vector<Node*> rest = values;
      std::vector<Node*> seen;
      bool isFirst = true;
      for (int copy = 0; copy < copies_ && isFirst; ++copy) {
        const auto twin = std::ranges::find_if(rest, [&](Node* other) {
          int budget = kMostNodes;
          return areTwins(values[i], other, copy, seen, budget);
        });
        isFirst = twin != rest.end();
        if (isFirst) rest.erase(twin);
      }
      if (isFirst) {
        firsts.push_back(values[i]);
        firstCopy_.insert(seen.begin(), seen.end());
        values = std::move(rest);
      }
      i = isFirst ? 0 : i + 1;
    }
    return std::exchange(values, firsts).empty();
  }

  VectorPlan& plan_;
  int copies_;
  std::unordered_set<const Node*> firstCopy_;
};

}  // namespace

void rollUp(VectorPlan& plan) {
  constexpr int64_t kMostCopies = 16;
  if (plan.loop.blocks.size() != 2 || !plan.exits.empty()) return;
  for (const LoopAccess& access : plan.accesses) {
    const int64_t copies = plan.strideOf(access) / access.size();
    if (copies > 1 && copies <= kMostCopies) return Roller(plan, static_cast<int>(copies)).run();
  }
}

}  // namespace jit
