// What guards and branches have established, and what follows from it. Blocks must be visited in reverse postorder
// and nodes in order, so that a fact of a dominating block was always established before the
// node that asks for it.
#pragma once

#include <optional>
#include <vector>

#include "jit/ir/fold.h"

namespace jit {

struct IntRange {
  int64_t low = INT32_MIN;
  int64_t high = INT32_MAX;
};

// What passing the test proves of its first operand, apart from anything known before.
Stamp stampOfTest(Cond cond, const Node* b);
// What is known of `condition.a` once the condition holds.
Stamp refineStamp(const Condition& condition);
// The strongest stamp that all the values have. There must be at least one.
Stamp meetStamps(std::span<Node* const> values);

class Facts {
 public:
  explicit Facts(Arena& arena) : arena_(arena) {}

  // `witness` is the guard or pi that yields `a` under the condition, if there is one.
  void add(const Condition& condition, Block* block, Node* witness);
  // From here on, `refine` gives the Pi for its input.
  void addRefinement(Node* pi);

  struct Verdict {
    bool holds;
    Node* witness;  // the node whose result may replace a guard of this condition, or null
  };
  [[nodiscard]] std::optional<Verdict> decide(const Condition& condition, const Block* block) const;
  // The value's latest guard or Pi that dominates the block. If that has a weaker stamp than the value, the value
  // itself.
  [[nodiscard]] Node* refine(Node* value, const Block* block) const;
  // The value is an I32. `depth` limits how many operations are looked through.
  [[nodiscard]] IntRange rangeOf(Node* value, const Block* block, int depth = 3) const;

 private:
  struct Fact {
    Cond cond;
    Node* other;
    Block* block;
    Node* witness;
    Fact* next;
  };

  void attach(Node* subject, const Fact& fact);
  template <typename Visit>
  void forEachFact(Node* value, const Block* block, Visit visit) const;
  [[nodiscard]] IntRange rangeByOperation(Node* value, const Block* block, int depth) const;
  [[nodiscard]] std::optional<bool> decideByRanges(const Condition& condition, const Block* block) const;

  Arena& arena_;
  std::vector<Fact*> facts_;  // by the id of the subject, newest first
};

}  // namespace jit
