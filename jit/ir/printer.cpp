// Prints a graph in the text form, or as Graphviz.
#include <fmt/core.h>

#include "jit/ir/text.h"
#include "vm/model/class.h"

namespace jit {
namespace {

std::string operand(const Node* node) {
  if (node == nullptr) return "_";
  if (node->is(Op::Thread)) return "thread";
  if (node->is(Op::Virtual)) return fmt::format("virtual{}", node->id);
  if (!node->isConst()) return fmt::format("%{}", node->id);
  switch (node->type) {
    case Type::I64:
      return fmt::format("{}L", node->bits());
    case Type::F32:
      return fmt::format("{}F", std::bit_cast<float>(static_cast<int32_t>(node->bits())));
    case Type::F64:
      return fmt::format("{}D", std::bit_cast<double>(node->bits()));
    case Type::Ref:
      return node->bits() == 0 ? "null" : fmt::format("object{}", node->bits());
    default:
      return node->stamp.klass != nullptr ? fmt::format("@{}", node->stamp.klass->name->text())
                                          : fmt::format("{}", node->bits());
  }
}

std::string printStamp(const Stamp& stamp) {
  std::string text = stamp.nonNull ? " nonnull" : "";
  if (stamp.klass != nullptr) text += fmt::format(" {}={}", stamp.exact ? "exact" : "class", stamp.klass->name->text());
  if (stamp.array != ArrayKind::Unknown) text += fmt::format(" is={}", nameOf(stamp.array));
  return text;
}

// One field of a payload, or nothing if it has its default value.
template <typename Value>
std::string printField(std::string_view name, const Value& value) {
  if constexpr (std::is_same_v<Value, List<SwitchCase>>) {
    std::string text;
    for (const SwitchCase& each : value) text += fmt::format(" {}={}:{}", name, each.first, each.successor);
    return text;
  } else if constexpr (std::is_same_v<Value, Stamp>) {
    if (value.isEmpty()) return "";
    return fmt::format(" {}={}", name, value.klass != nullptr ? value.klass->name->text() : nameOf(value.array));
  } else if (value == Value{}) {
    return "";
  } else if constexpr (std::is_same_v<Value, bool>) {
    return fmt::format(" {}", name);
  } else if constexpr (std::is_same_v<Value, Block*>) {
    return fmt::format(" {}=b{}", name, value->id);
  } else if constexpr (std::is_same_v<Value, vm::Method*>) {
    return fmt::format(" {}={}", name, value->qualifiedName());
  } else if constexpr (std::is_enum_v<Value>) {
    const auto number = static_cast<size_t>(value);
    return number < namesOf(value).size() ? fmt::format(" {}={}", name, nameOf(value))
                                          : fmt::format(" {}={}", name, number);
  } else {
    return fmt::format(" {}={}", name, value);
  }
}

std::string printState(const FrameState* state) {
  std::string text = fmt::format(" {} {} [", nameOf(state->resume), state->bci);
  for (size_t i = 0; i <= state->size(); ++i) {
    if (i == state->localCount) text += " |";
    if (i == size_t{state->localCount} + state->stackCount) text += " |";
    if (i < state->size()) text += " " + operand(state->at(i));
  }
  text += " ]";
  for (const ObjectState& object : state->objects) {
    text += fmt::format(" with {} {{", operand(object.object));
    if (object.materialized != nullptr)
      text += " is " + operand(Node::resolve(const_cast<Node*&>(object.materialized)));
    for (ObjectState::Field& field : object.fields)
      text += fmt::format(" {}: {}", field.offset, operand(Node::resolve(field.value)));
    text += " }";
  }
  return state->caller != nullptr ? text + printState(state->caller) : text;
}

std::string printNode(Node* node) {
  std::string text = node->type == Type::Void
                         ? std::string(nameOf(node->op))
                         : fmt::format("%{} = {}.{}", node->id, nameOf(node->op), nameOf(node->type));
  if (node->hasCondition()) text += fmt::format(" {}", nameOf(node->cond()));
  for (size_t i = 0; i < node->inputCount; ++i) text += " " + operand(node->in(i));
  describePayload(*node, [&](std::string_view name, const auto& value) { text += printField(name, value); });
  text += printStamp(node->stamp);
  if (node->state != nullptr) text += printState(node->state);
  if (!node->hasEffect(kTerminator) || node->block->successors.empty()) return text;
  text += " ->";
  for (const Block* successor : node->block->successors) text += fmt::format(" b{}", successor->id);
  return text;
}

std::string printBlock(const Block* block, std::string_view lineEnd) {
  std::string text = fmt::format("b{}:", block->id);
  for (const Block* predecessor : block->predecessors) text += fmt::format(" b{}", predecessor->id);
  if (block->likelihood != 1) text += fmt::format(" likelihood={:.3g}", block->likelihood);
  if (block->isSlowPath) text += " slow";
  text +=
      fmt::format("  ; frequency {:.3g}{}{}", block->frequency, block->isLoopHeader() ? ", loop header" : "", lineEnd);
  for (Node* phi : block->phis) text += fmt::format("  {}{}", printNode(phi), lineEnd);
  for (Node* node : block->nodes()) text += fmt::format("  {}{}", printNode(node), lineEnd);
  return text;
}

std::string quoted(std::string_view text) {
  std::string result = "\"";
  for (const char each : text) {
    if (each == '"' || each == '\\') result += '\\';
    result += each == '\n' ? std::string("\\l") : std::string(1, each);
  }
  return result + "\"";
}

}  // namespace

std::string printGraph(const Graph& graph) {
  std::string text;
  for (const Block* block : graph.blocks) text += printBlock(block, "\n");
  return text;
}

std::string printGraphviz(const Graph& graph, std::string_view title) {
  std::string text = fmt::format("digraph {{\n  label={}\n  node [shape=box fontname=monospace]\n", quoted(title));
  for (const Block* block : graph.blocks) {
    text += fmt::format("  b{} [label={}]\n", block->id, quoted(printBlock(block, "\n")));
    for (const Block* successor : block->successors) text += fmt::format("  b{} -> b{}\n", block->id, successor->id);
  }
  return text + "}\n";
}

}  // namespace jit
