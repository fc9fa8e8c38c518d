// Reads what the printer writes, except for the contents of eliminated objects.
#include "jit/test/text_parser.h"

#include <fmt/core.h>

#include <charconv>
#include <map>

#include "vm/model/class.h"

namespace jit {
namespace {

std::vector<std::string_view> split(std::string_view text, std::string_view separators) {
  std::vector<std::string_view> parts;
  for (size_t start = text.find_first_not_of(separators); start != std::string_view::npos;
       start = text.find_first_not_of(separators, start)) {
    const size_t end = std::min(text.find_first_of(separators, start), text.size());
    parts.push_back(text.substr(start, end - start));
    start = end;
  }
  return parts;
}

class TextParser {
 public:
  TextParser(Graph& graph, ClassFinder findClass) : graph_(graph), findClass_(findClass) {}

  std::string run(std::string_view text) {
    for (const std::string_view line : split(text, "\r\n")) {
      words_ = split(line.substr(0, line.find(';')), " \t");
      next_ = 0;
      if (words_.empty()) continue;
      words_[0].ends_with(':') ? parseBlockHeader() : parseNode();
      if (!error_.empty()) return fmt::format("{}, in '{}'", error_, line);
    }
    for (const auto& [name, node] : values_) {
      if (node->forward == nullptr) return fmt::format("{} is never defined", name);
    }
    for (const auto& [name, block] : blocks_) {
      if (block->last == nullptr || !block->last->hasProperty(kTerminator))
        return fmt::format("{} has no terminator", name);
    }
    if (blocks_.empty()) return "there is no block";
    graph_.analyze();
    return "";
  }

 private:
  [[nodiscard]] std::string_view peek() const { return next_ < words_.size() ? words_[next_] : ""; }
  std::string_view take() { return next_ < words_.size() ? words_[next_++] : ""; }
  void fail(std::string_view what, std::string_view word) {
    if (error_.empty()) error_ = fmt::format("'{}' is no {}", word, what);
  }

  template <typename Enum>
  Enum named(std::span<const std::string_view> names, std::string_view word, std::string_view what) {
    const auto found = std::find(names.begin(), names.end(), word);
    if (found == names.end()) fail(what, word);
    return static_cast<Enum>(found == names.end() ? 0 : found - names.begin());
  }

  template <typename T = int64_t>
  T number(std::string_view word) {
    T value{};
    const auto [end, failure] = std::from_chars(word.begin(), word.end(), value);
    if (failure != std::errc() || end != word.end()) fail("number", word);
    return value;
  }

  Block* block(std::string_view name) {
    Block*& found = blocks_[name];
    if (found == nullptr) found = blocks_.size() == 1 ? graph_.entry() : graph_.newBlock();
    return found;
  }

  // A name stands for a placeholder, which forwards to the definition.
  Node* placeholder(std::string_view name) {
    Node*& found = values_[name];
    if (found == nullptr) found = graph_.make(Op::Virtual, Type::Void);
    return found;
  }

  Node* operand(std::string_view word) {
    const std::string_view digits = word.substr(0, word.size() - 1);
    if (word == "_") return nullptr;
    if (word == "null") return graph_.null();
    if (word == "thread") return graph_.thread();
    if (word.starts_with('%')) return placeholder(word);
    if (word.starts_with('@')) return classConstant(word.substr(1));
    if (word.starts_with("object")) return graph_.constant(Type::Ref, number(word.substr(6)));
    if (word.ends_with('L')) return graph_.i64(number(digits));
    if (word.ends_with('F')) return graph_.f32(number<float>(digits));
    return word.ends_with('D') ? graph_.f64(number<double>(digits)) : graph_.i32(number<int32_t>(word));
  }

  vm::Class* type(std::string_view name) {
    vm::Class* found = findClass_ != nullptr ? findClass_(name) : nullptr;
    if (found == nullptr) fail("known class", name);
    return found;
  }

  Node* classConstant(std::string_view name) {
    vm::Class* found = type(name);
    return found != nullptr ? graph_.classConstant(*found) : graph_.i32(0);
  }

  Stamp needs(std::string_view name) {
    const bool isKind =
        std::find(Names::kArrayKinds.begin(), Names::kArrayKinds.end(), name) != Names::kArrayKinds.end();
    return isKind ? instanceOf(named<ArrayKind>(Names::kArrayKinds, name, "kind of array"))
                  : Stamp{type(name), false, true};
  }

  void parseBlockHeader() {
    const std::string_view label = take();
    block_ = block(label.substr(0, label.size() - 1));
    for (std::string_view word = take(); !word.empty(); word = take()) {
      if (word.starts_with("likelihood=")) {
        block_->likelihood = number<float>(word.substr(word.find('=') + 1));
      } else {
        block_->predecessors.push(graph_.arena, block(word));
      }
    }
  }

  FrameState* parseState() {
    auto* state = graph_.arena.make<FrameState>();
    state->resume = take() == "incall" ? Resume::InCall : Resume::Reexecute;
    state->bci = number<uint32_t>(take());
    state->values = graph_.arena.makeArray<Node*>(words_.size());
    if (const std::string_view word = take(); word != "[") fail("'['", word);
    uint16_t* counts[] = {&state->localCount, &state->stackCount, &state->monitorCount};
    size_t part = 0;
    for (std::string_view word = take(); word != "]" && error_.empty(); word = take()) {
      if (word.empty()) {
        fail("']'", word);
      } else if (word == "|" && part < 2) {
        ++part;
      } else {
        state->values[state->size()] = operand(word);
        ++*counts[part];
      }
    }
    if (peek() == "incall" || peek() == "state") state->caller = parseState();
    return state;
  }

  void parseAttribute(Node* node, std::string_view key, std::string_view value) {
    if (key == "value") {
      node->value = value == "component" ? static_cast<int64_t>(offsetof(vm::Class, component)) : number(value);
    } else if (key == "access") {
      node->access = named<Access>(Names::kAccesses, value, "access");
    } else if (key == "alias") {
      node->alias = number<Alias>(value);
    } else if (key == "scale" || key == "flags") {
      (key == "scale" ? node->scale : node->flags) = number<uint8_t>(value);
    } else if (key == "reason") {
      node->reason = named<Reason>(Names::kReasons, value, "reason");
    } else if (key == "kind") {
      node->callKind = named<CallKind>(Names::kCallKinds, value, "kind of call");
    } else if (key == "class" || key == "exact") {
      node->stamp.klass = type(value);
      node->stamp.exact = key == "exact";
    } else if (key == "is") {
      node->stamp.array = named<ArrayKind>(Names::kArrayKinds, value, "kind of array");
    } else if (key == "needs") {
      node->needs = needs(value);
    } else if (key == "anchor" && node->is(Op::Pi)) {
      node->anchorAt(block(value));
    } else if (key == "case" && node->is(Op::Switch)) {
      if (node->value == 0) node->value = reinterpret_cast<intptr_t>(graph_.arena.make<SwitchTable>());
      const size_t colon = value.find(':');
      node->pointer<SwitchTable>()->push(
          graph_.arena, {number<int32_t>(value.substr(0, colon)), number<uint32_t>(value.substr(colon + 1))});
    } else {
      fail("attribute", key);
    }
  }

  void parseNode() {
    if (block_ == nullptr) return fail("block label", peek());
    Node* name = peek().starts_with('%') ? placeholder(take()) : nullptr;
    if (name != nullptr && (take() != "=" || name->forward != nullptr))
      return fail("new name followed by '='", words_[0]);
    const std::string_view operation = take();
    const size_t dot = operation.find('.');
    const Op op = named<Op>(Names::kOps, operation.substr(0, dot), "operation");
    const Type type =
        dot == std::string_view::npos ? Type::Void : named<Type>(Names::kTypes, operation.substr(dot + 1), "type");
    Node* node = op == Op::Phi ? graph_.newPhi(block_, type) : graph_.make(op, type);
    op == Op::Phi ? void(node->value = 1) : block_->append(node);
    if (name != nullptr) name->forward = node;
    if (node->hasCondition()) node->cond = named<Cond>(Names::kConds, take(), "condition");
    while (!peek().empty() && peek() != "->" && error_.empty()) {
      if (peek() == "state" || peek() == "incall") {
        node->state = parseState();
      } else if (const std::string_view word = take(); word == "nonnull") {
        node->stamp.nonNull = true;
      } else if (const size_t equals = word.find('='); equals != std::string_view::npos) {
        parseAttribute(node, word.substr(0, equals), word.substr(equals + 1));
      } else {
        word == "_" ? fail("operand", word) : graph_.addInput(node, operand(word));
      }
    }
    take();
    while (!peek().empty()) block_->successors.push(graph_.arena, block(take()));
  }

  Graph& graph_;
  ClassFinder findClass_;
  std::map<std::string_view, Block*> blocks_;
  std::map<std::string_view, Node*> values_;
  Block* block_ = nullptr;
  std::vector<std::string_view> words_;
  size_t next_ = 0;
  std::string error_;
};

}  // namespace

std::string parseGraph(std::string_view text, Graph& graph, ClassFinder findClass) {
  return TextParser(graph, findClass).run(text);
}

}  // namespace jit
