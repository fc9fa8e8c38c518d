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

bool hasNoSubtypes(const vm::Class& type);
// If so, the verifier may know more of the elements than the stamp does: Base[], where stamps meet in Object.
bool isArrayOfReferences(const Stamp& stamp);
// Whether a load of a reference, if replaced by this value, needs a pi in its place. What is read from the value
// could otherwise move above the check that made it fit to be stored.
bool needsPiWhenForwarded(const Node* load, const Node* value);
void describeForwarded(Node& pi, const Node& load);
// What is known of `condition.a` once the condition holds.
Stamp refineStamp(const Condition& condition);
// What two values have in common.
Stamp meetStamps(const Node* a, const Node* b);

class Facts {
 public:
  explicit Facts(Arena& arena) : arena_(arena) {}

  // `witness` is the guard or pi that yields `a` under the condition, if there is one.
  void add(const Condition& condition, Block* block, Node* witness);

  struct Verdict {
    bool holds;
    Node* witness;  // or null
  };
  [[nodiscard]] std::optional<Verdict> decide(const Condition& condition, const Block* block) const;
  // The value under its latest refinement that is valid in the block.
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
