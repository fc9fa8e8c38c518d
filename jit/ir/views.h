// Typed views: a node's inputs by the names that ir/operations.def gives them, and its payload through `->`.
//
//   const auto copy = as<Op::CopyArray>(node);
//   if (copy.count()->isConst(0) && copy->access == Access::Ref) ...
//
// A name that the operation does not have will not compile. An optional input that is left out reads as null.
#pragma once

#include "jit/ir/node.h"

namespace jit {

// The numbers of an operation's inputs when none is left out, such as Inputs<Op::Select>::ifFalse.
template <Op>
struct Inputs;

// NOLINTBEGIN(bugprone-macro-parentheses): the arguments are names and lists
#define IN(name, type) name,
#define MAYBE(name, type) name, kOptional = name,
#define MANY(type)
#define OP(name, text, payload, effects, inputs) \
  template <>                                    \
  struct Inputs<Op::name> {                      \
    enum : uint8_t { inputs kCount };            \
  };
#include "jit/ir/operations.def"

template <Op kOp, typename Payload>
class ViewBase {
 public:
  explicit ViewBase(const Node* node) : node_(node) { VM_ASSERT(node->is(kOp)); }
  const Payload* operator->() const { return reinterpret_cast<const Payload*>(&node_->payload); }

 protected:
  [[nodiscard]] Node* input(size_t number) const {
    if constexpr (requires { Inputs<kOp>::kOptional; }) {
      if (node_->inputCount < Inputs<kOp>::kCount && number >= Inputs<kOp>::kOptional)
        return number == Inputs<kOp>::kOptional ? nullptr : node_->in(number - 1);
    }
    return node_->in(number);
  }

 private:
  const Node* node_;
};

template <Op>
struct View;

#define IN(name, type) \
  [[nodiscard]] Node* name() const { return input(Numbers::name); }
#define MAYBE(name, type) IN(name, type)
#define MANY(type)
#define OP(name, text, payload, effects, inputs)        \
  template <>                                           \
  struct View<Op::name> : ViewBase<Op::name, payload> { \
    using Numbers = Inputs<Op::name>;                   \
    using ViewBase::ViewBase;                           \
    inputs                                              \
  };
#include "jit/ir/operations.def"
// NOLINTEND(bugprone-macro-parentheses)

template <Op kOp>
View<kOp> as(const Node* node) {
  return View<kOp>(node);
}

}  // namespace jit
