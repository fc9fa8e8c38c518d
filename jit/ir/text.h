// The text form of the graph, which docs/jit.md describes. The printer is here, and the parser in jit/test.
#pragma once

#include <span>
#include <string>
#include <string_view>

#include "jit/ir/graph.h"

namespace jit {

// The names of an enumeration's values, in order. The argument only chooses the enumeration.
using Names = std::span<const std::string_view>;
// NOLINTBEGIN(readability-named-parameter)
Names namesOf(Op);
Names namesOf(Type);
Names namesOf(Access);
Names namesOf(LaneOp);
Names namesOf(Cond);
Names namesOf(Reason);
Names namesOf(MemoryOrder);
Names namesOf(Alias);  // a field's alias has no name, and is written as a number
Names namesOf(ArrayKind);
Names namesOf(RoundingMode);
Names namesOf(Fault);
Names namesOf(BarrierPoint);
Names namesOf(CallKind);
Names namesOf(SlowPath);
Names namesOf(Resume);
// NOLINTEND(readability-named-parameter)

template <typename Enum>
std::string_view nameOf(Enum value) {
  return namesOf(value)[static_cast<size_t>(value)];
}

// Calls `field(name, member)` for each field of the node's payload.
template <typename Field>
void describePayload(Node& node, Field field) {
  // NOLINTBEGIN(bugprone-branch-clone): many operations have the same payload
  switch (node.op) {
#define OP(name, text, Payload, effects, inputs) \
  case Op::name:                                 \
    return reinterpret_cast<Payload&>(node.payload).describe(field);
#include "jit/ir/operations.def"
  }
  // NOLINTEND(bugprone-branch-clone)
}

std::string printGraph(const Graph& graph);
std::string printGraphviz(const Graph& graph, std::string_view title);

}  // namespace jit
