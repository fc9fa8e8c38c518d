#include <fmt/core.h>

#include "jit/ir/text.h"
#include "vm/model/class.h"

namespace jit {
namespace {

#define JIT_TEXT(name, text, properties) text,
constexpr std::string_view kOpNames[] = {JIT_OPERATIONS(JIT_TEXT)};
#undef JIT_TEXT
constexpr std::string_view kTypeNames[] = {"void", "i32", "i64", "f32", "f64", "ref", "ptr", "vec"};
constexpr std::string_view kAccessNames[] = {"none", "i8",  "u8",  "i16", "u16", "i32",
                                             "i64",  "f32", "f64", "ref", "u32"};
constexpr std::string_view kCondNames[] = {
    "eq",          "ne",       "lt",         "ge",          "gt",      "le",        "below",
    "aboveeq",     "above",    "beloweq",    "ole",         "ugt",     "oge",       "ult",
    "nobits",      "somebits", "instanceof", "notinstance", "caststo", "failscast", "subclass",
    "notsubclass", "hasclass", "lacksclass", "isarray",     "notarray"};
constexpr std::string_view kArrayKindNames[] = {"object", "array", "bytes"};
constexpr std::string_view kReasonNames[] = {"check",     "unreached", "receiver",  "unresolved", "hoisted",
                                             "intrinsic", "exception", "long-loop", "uncounted"};
constexpr std::string_view kCallKindNames[] = {"direct",  "indirect", "virtual", "interface",
                                               "runtime", "maker",    "leaf"};

template <typename Enum>
std::string_view name(std::span<const std::string_view> names, Enum value) {
  return names[static_cast<size_t>(value)];
}

std::string operand(const Node* node) {
  if (node == nullptr) return "_";
  if (node->is(Op::Thread)) return "thread";
  if (node->is(Op::Virtual)) return fmt::format("virtual{}", node->id);
  if (!node->isConst()) return fmt::format("%{}", node->id);
  switch (node->type) {
    case Type::I64:
      return fmt::format("{}L", node->value);
    case Type::F32:
      return fmt::format("{}F", std::bit_cast<float>(static_cast<int32_t>(node->value)));
    case Type::F64:
      return fmt::format("{}D", std::bit_cast<double>(node->value));
    case Type::Ref:
      return node->value == 0 ? "null" : fmt::format("object{}", node->value);
    default:
      return node->stamp.klass != nullptr ? fmt::format("@{}", node->stamp.klass->name->text())
                                          : fmt::format("{}", node->value);
  }
}

std::string printStamps(const Node* node) {
  const Stamp& stamp = node->stamp;
  const Stamp& needs = node->needs;
  std::string text;
  if (!needs.isEmpty())
    text += fmt::format(" needs={}",
                        needs.klass != nullptr ? needs.klass->name->text() : name(kArrayKindNames, needs.array));
  if (stamp.nonNull) text += " nonnull";
  if (stamp.klass != nullptr) text += fmt::format(" {}={}", stamp.exact ? "exact" : "class", stamp.klass->name->text());
  if (stamp.array != ArrayKind::Unknown) text += fmt::format(" is={}", name(kArrayKindNames, stamp.array));
  return text;
}

std::string printState(const FrameState* state) {
  std::string text = fmt::format(" {} {} [", state->resume == Resume::InCall ? "incall" : "state", state->bci);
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

std::string printNode(const Node* node) {
  std::string text = node->type == Type::Void
                         ? std::string(name(kOpNames, node->op))
                         : fmt::format("%{} = {}.{}", node->id, name(kOpNames, node->op), name(kTypeNames, node->type));
  if (node->hasCondition()) text += fmt::format(" {}", name(kCondNames, node->cond));
  for (size_t i = 0; i < node->inputCount; ++i) text += " " + operand(node->in(i));
  if (node->is(Op::Switch)) {
    for (const SwitchCase& each : *node->pointer<SwitchTable>())
      text += fmt::format(" case={}:{}", each.first, each.successor);
  } else if (node->is(Op::Pi)) {
    text += fmt::format(" anchor=b{}", node->anchor()->id);
  } else if (node->value != 0 && !node->is(Op::Phi)) {
    text += fmt::format(" value={}", node->value);
  }
  if (node->access != Access::None) text += fmt::format(" access={}", name(kAccessNames, node->access));
  if (node->alias != kImmutable) text += fmt::format(" alias={}", node->alias);
  if (node->scale != 0) text += fmt::format(" scale={}", node->scale);
  if (node->flags != 0) text += fmt::format(" flags={}", node->flags);
  if (node->reason != Reason::Check && node->state != nullptr) text += fmt::format(" reason={}", nameOf(node->reason));
  if (node->is(Op::Call)) text += fmt::format(" kind={}", name(kCallKindNames, node->callKind));
  text += printStamps(node);
  if (node->state != nullptr) text += printState(node->state);
  if (!node->hasProperty(kTerminator) || node->block->successors.empty()) return text;
  text += " ->";
  for (const Block* successor : node->block->successors) text += fmt::format(" b{}", successor->id);
  return text;
}

std::string printBlock(const Block* block, std::string_view lineEnd) {
  std::string text = fmt::format("b{}:", block->id);
  for (const Block* predecessor : block->predecessors) text += fmt::format(" b{}", predecessor->id);
  if (block->likelihood != 1) text += fmt::format(" likelihood={:.3g}", block->likelihood);
  text +=
      fmt::format("  ; frequency {:.3g}{}{}", block->frequency, block->isLoopHeader() ? ", loop header" : "", lineEnd);
  for (const Node* phi : block->phis) text += fmt::format("  {}{}", printNode(phi), lineEnd);
  for (const Node* node : block->nodes()) text += fmt::format("  {}{}", printNode(node), lineEnd);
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

const std::span<const std::string_view> Names::kOps = kOpNames;
const std::span<const std::string_view> Names::kTypes = kTypeNames;
const std::span<const std::string_view> Names::kAccesses = kAccessNames;
const std::span<const std::string_view> Names::kArrayKinds = kArrayKindNames;
const std::span<const std::string_view> Names::kConds = kCondNames;
const std::span<const std::string_view> Names::kReasons = kReasonNames;
const std::span<const std::string_view> Names::kCallKinds = kCallKindNames;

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
