// What guards and branches have established, and what follows from it. Blocks must be visited in reverse postorder
// and nodes in order, so that a fact of a dominating block is always a fact of the past.
#pragma once

#include <optional>
#include <vector>

#include "jit/ir/fold.h"

namespace jit {

struct IntRange {
  int64_t low = INT32_MIN;
  int64_t high = INT32_MAX;
};

// What a passed test says of its first operand, by itself.
Stamp stampOfTest(Cond cond, const Node* b);
// What is known of `condition.a` once the condition holds.
Stamp refineStamp(const Condition& condition);
// What the values have in common. At least one is given.
Stamp meetStamps(std::span<Node* const> values);

class Facts {
 public:
  explicit Facts(Arena& arena) : arena_(arena) {}

  // `witness` is the guard or pi that yields `a` under the condition, if there is one.
  void add(const Condition& condition, Block* block, Node* witness);
  // Makes the Pi what `refine` gives from here on.
  void addRefinement(Node* pi);

  struct Verdict {
    bool holds;
    Node* witness;  // or null
  };
  [[nodiscard]] std::optional<Verdict> decide(const Condition& condition, const Block* block) const;
  // The value under its latest refinement that is valid in the block, if that knows all that the value does.
  [[nodiscard]] Node* refine(Node* value, const Block* block) const;
  // Of an I32.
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
