// Integers that change by a constant in each iteration of a loop, in a form that lets two of them be subtracted.
#pragma once

#include <map>

#include "jit/ir/vectors.h"
#include "jit/passes/loops.h"

namespace jit {

// constant + the sum of the terms + step * (the iterations so far). It equals the value modulo the width of its type.
struct Linear {
  struct Term {
    Node* value;  // from before the loop
    int64_t factor;
    bool operator==(const Term&) const = default;
  };
  int64_t constant = 0;
  int64_t step = 0;
  std::map<uint32_t, Term> terms;  // by the id of the value

  [[nodiscard]] Linear plus(const Linear& other, int64_t factor) const;
  [[nodiscard]] Linear times(int64_t factor) const { return Linear().plus(*this, factor); }
  // Whether the two differ by a constant.
  [[nodiscard]] bool isParallelTo(const Linear& other) const { return step == other.step && terms == other.terms; }
  // These two compute in 64 bits.
  [[nodiscard]] Node* first(VectorBuilder& code) const;
  [[nodiscard]] Node* after(VectorBuilder& code, Node* iterations) const {
    return code.scalar(Op::Add, first(code), code.scalar(Op::Mul, iterations, step));
  }
};

// How much a phi of the loop's header grows in each iteration, if that is a constant.
std::optional<int64_t> inductionStepOf(const Node* phi);

// A long is linear in an int only while that int does not wrap. Each such int is added to `mustFit`; if that is null,
// the value does not count as linear.
std::optional<Linear> linearOf(Node* value, const Loop& loop, std::vector<Linear>* mustFit, int depth = 8);

}  // namespace jit
