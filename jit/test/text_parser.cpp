// Reads what the printer writes, except for the contents of eliminated objects.
#include "jit/test/text_parser.h"

#include <fmt/core.h>

#include <charconv>
#include <map>

#include "gc/barrier.h"
#include "jit/test/sandbox_classes.h"
#include "jit/x64/back_end.h"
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
  explicit TextParser(Graph& graph) : graph_(graph) {}

  Problem run(std::string_view text) {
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
      if (block->last == nullptr || !block->last->hasEffect(kTerminator))
        return fmt::format("{} has no terminator", name);
    }
    if (blocks_.empty()) return "there is no block";
    graph_.analyze();
    return {};
  }

 private:
  [[nodiscard]] std::string_view peek() const { return next_ < words_.size() ? words_[next_] : ""; }
  std::string_view take() { return next_ < words_.size() ? words_[next_++] : ""; }
  void fail(std::string_view what, std::string_view word) {
    if (error_.empty()) error_ = fmt::format("'{}' is no {}", word, what);
  }

  template <typename Enum>
  Enum named(std::string_view word, std::string_view what) {
    const Names names = namesOf(Enum{});
    const auto found = std::ranges::find(names, word);
    if (found != names.end()) return static_cast<Enum>(found - names.begin());
    if constexpr (std::is_same_v<Enum, Alias>) return static_cast<Alias>(number<uint32_t>(word));
    fail(what, word);
    return {};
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
    vm::Class* found = sandboxClass(name);
    if (found == nullptr) fail("known class", name);
    return found;
  }

  Node* classConstant(std::string_view name) {
    vm::Class* found = type(name);
    return found != nullptr ? graph_.classConstant(*found) : graph_.i32(0);
  }

  Stamp needs(std::string_view name) {
    const bool isKind = std::ranges::count(namesOf(ArrayKind{}), name) != 0;
    return isKind ? instanceOf(named<ArrayKind>(name, "kind of array")) : Stamp{type(name), false, true};
  }

  void parseBlockHeader() {
    const std::string_view label = take();
    block_ = block(label.substr(0, label.size() - 1));
    for (std::string_view word = take(); !word.empty(); word = take()) {
      if (word.starts_with("likelihood=")) {
        block_->likelihood = number<float>(word.substr(word.find('=') + 1));
      } else if (word == "slow") {
        block_->isSlowPath = true;
      } else {
        block_->predecessors.push(graph_.arena, block(word));
      }
    }
  }

  bool isAtState() { return std::ranges::count(namesOf(Resume{}), peek()) != 0; }

  FrameState* parseState() {
    auto* state = graph_.arena.make<FrameState>();
    state->resume = named<Resume>(take(), "kind of state");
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
    if (isAtState()) state->caller = parseState();
    return state;
  }

  template <typename Value>
  void parseField(std::string_view key, std::string_view text, Value& value) {
    if constexpr (std::is_same_v<Value, List<SwitchCase>>) {
      const size_t colon = text.find(':');
      value.push(graph_.arena, {number<int32_t>(text.substr(0, colon)), number<uint32_t>(text.substr(colon + 1))});
    } else if constexpr (std::is_same_v<Value, Stamp>) {
      value = needs(text);
    } else if constexpr (std::is_same_v<Value, bool>) {
      value = true;
    } else if constexpr (std::is_same_v<Value, Block*>) {
      value = block(text);
    } else if constexpr (std::is_same_v<Value, vm::Method*>) {
      value = sandboxMethod(text);
      if (value == nullptr) fail("known method", text);
    } else if constexpr (std::is_pointer_v<Value>) {
      value = reinterpret_cast<Value>(std::strtoull(std::string(text).c_str(), nullptr, 0));
    } else if constexpr (std::is_enum_v<Value>) {
      value = named<Value>(text, key);
    } else {
      value = text == "component" ? static_cast<Value>(offsetof(vm::Class, component)) : number<Value>(text);
    }
  }

  // `key=text`, or a key alone for what is true or false. Returns false if the node has no such attribute.
  bool parseAttribute(Node* node, std::string_view word) {
    const std::string_view key = word.substr(0, word.find('='));
    const std::string_view text = word.substr(word.find('=') + 1);
    bool isKnown = true;
    if (key == "nonnull") {
      node->stamp.nonNull = true;
    } else if (key == "class" || key == "exact") {
      node->stamp.klass = type(text);
      node->stamp.exact = key == "exact";
    } else if (key == "is") {
      node->stamp.array = named<ArrayKind>(text, "kind of array");
    } else {
      isKnown = false;
      describePayload(*node, [&](std::string_view name, auto& value) {
        if (name == key) parseField(key, text, value);
        isKnown |= name == key;
      });
    }
    return isKnown;
  }

  void parseNode() {
    if (block_ == nullptr) return fail("block label", peek());
    Node* name = peek().starts_with('%') ? placeholder(take()) : nullptr;
    if (name != nullptr && (take() != "=" || name->forward != nullptr))
      return fail("new name followed by '='", words_[0]);
    const std::string_view operation = take();
    const size_t dot = operation.find('.');
    const Op op = named<Op>(operation.substr(0, dot), "operation");
    const Type type = dot == std::string_view::npos ? Type::Void : named<Type>(operation.substr(dot + 1), "type");
    Node* node = op == Op::Phi ? graph_.newPhi(block_, type)
                               : (op == Op::Param ? graph_.newParameter(type) : graph_.make(op, type));
    if (op != Op::Phi) block_->append(node);
    if (name != nullptr) name->forward = node;
    if (node->hasCondition()) node->test().cond = named<Cond>(take(), "condition");
    while (!peek().empty() && peek() != "->" && error_.empty()) {
      if (isAtState()) {
        node->state = parseState();
      } else if (const std::string_view word = take(); !parseAttribute(node, word)) {
        if (word.find('=') != std::string_view::npos) return fail(fmt::format("attribute of {}", nameOf(op)), word);
        word == "_" ? fail("operand", word) : graph_.addInput(node, operand(word));
      }
    }
    take();
    while (!peek().empty()) block_->successors.push(graph_.arena, block(take()));
  }

  Graph& graph_;
  std::map<std::string_view, Block*> blocks_;
  std::map<std::string_view, Node*> values_;
  Block* block_ = nullptr;
  std::vector<std::string_view> words_;
  size_t next_ = 0;
  std::string error_;
};

}  // namespace

Problem parseGraph(std::string_view text, Graph& graph) {
  graph.barriers = &gc::kCardBarriers;
  graph.vectors = kX64.vectorUnit(graph.optionValues->get<vm::VectorSettings>());
  return TextParser(graph).run(text);
}

}  // namespace jit
