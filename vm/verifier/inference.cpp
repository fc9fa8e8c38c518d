// Verification by type inference, for class files without stack maps (JVMS 4.10.2). This is a forward data-flow
// analysis: it keeps a TypeState at each join, and widens those states until none changes.
//
// It runs on the code with its subroutines inlined, which is the code that will execute. It consults the original code
// only to recognise the instructions that were jsr and ret, and to give return addresses their type.
#include <algorithm>
#include <map>
#include <set>

#include "vm/analysis/handler_index.h"
#include "vm/verifier/types.h"

namespace vm::verifier {
namespace {

class Inference {
 public:
  Inference(Context& context, const Method& original)
      : context_(context), method_(context.method), original_(original), isJoin_(method_.codeLength) {
    for (const ExceptionHandler& handler : method_.handlers()) isJoin_[handler.handler] = true;
    for (Bytecode at(method_.code(), 0); !at.atEnd(); at = at.next())
      at.forEachTarget([&](int target) { isJoin_[target] = true; });
  }

  void run() {
    TypeState initial = context_.initialState();
    merge(0, initial, initial.stack);
    while (!changed_.empty() && !context_.failed()) flowFrom(changed_.extract(changed_.begin()).value());
  }

 private:
  void flowFrom(int start) {
    TypeState state = states_[start];
    for (Bytecode at(method_.code(), start); !context_.failed(); at = at.next()) {
      context_.bci = at.bci();
      context_.spend(1 + handlers_.near(at.bci()).size() / Context::kCheapStepsPerUnit);
      flowToHandlers(at.bci(), state);
      apply(at, state);
      // A constructor may throw after it has initialised the object, so the handlers must accept the later state too.
      if (at.op() == Op::Invokespecial) flowToHandlers(at.bci(), state);
      at.forEachTarget([&](int target) { merge(target, state, state.stack); });
      if (!at.fallsThrough()) return;
      if (at.next().atEnd()) return context_.fail("control falls off the end of the code");
      if (isJoin_[at.nextBci()]) return merge(at.nextBci(), state, state.stack);
    }
  }

  void flowToHandlers(int bci, const TypeState& state) {
    for (const ExceptionHandler& handler : handlers_.near(bci)) {
      if (handler.covers(bci)) merge(handler.handler, state, {context_.caughtBy(handler)});
    }
  }

  void apply(const Bytecode& at, TypeState& state) {
    applyInstruction(context_, at, state);
    if (method_.originalBcis == nullptr) return;
    Bytecode source(original_.code(), method_.originalBcis.get()[at.bci()]);
    // An uninitialised object that is on the stack at a jsr or ret may not be used afterwards (JVMS 4.9.2).
    if (source.op() == Op::Jsr || source.op() == Op::Ret) {
      std::ranges::replace_if(
          state.stack, [](ValueType type) { return type.kind == Kind::Uninitialized; }, ValueType::abandonedObject());
    }
    if (source.op() == Op::Jsr && at.op() == Op::AconstNull) {
      state.stack.back() = {Kind::ReturnAddress, static_cast<uint32_t>(source.nextBci())};
      subroutineByReturnAddress_[source.nextBci()] = source.target();
    } else if (source.op() == Op::Ret) {
      uint32_t destination = method_.originalBcis.get()[at.target()];
      consumeReturnAddress(source.local(), destination, state);
      if (!context_.failed()) pairWithSubroutine(source.bci(), subroutineByReturnAddress_[destination]);
    }
  }

  // A subroutine has at most one ret, and two subroutines may not share a ret (JVMS 4.9.2, 4.10.2.5).
  void pairWithSubroutine(int ret, int subroutine) {
    if (subroutineByRet_.try_emplace(ret, subroutine).first->second != subroutine)
      context_.fail("two subroutines share one ret");
    else if (retBySubroutine_.try_emplace(subroutine, ret).first->second != ret)
      context_.fail("a subroutine returns by more than one ret");
  }

  // The inliner has turned the ret into a jump to `destination`. Check that the return address in the local really
  // leads there. Then mark every copy of the address as used, because it may be returned to only once (JVMS 4.10.2.5).
  void consumeReturnAddress(int local, uint32_t destination, TypeState& state) {
    ValueType address = state.local(local);
    if (address.kind != Kind::ReturnAddress)
      return context_.fail("ret needs a return address in local {}, but finds {}", local, address.describe());
    if (address.data != destination)
      return context_.fail("ret uses the return address in local {}, whose subroutine has been left", local);
    context_.spend(state.locals.size() / Context::kCheapStepsPerUnit);
    std::replace(state.locals.begin(), state.locals.end(), address, ValueType::spentReturnAddress());
    std::replace(state.stack.begin(), state.stack.end(), address, ValueType::spentReturnAddress());
  }

  void merge(int target, const TypeState& from, const std::vector<ValueType>& stack) {
    if (context_.failed() || !context_.spend(from.locals.size() + stack.size())) return;
    if (stack.size() > method_.maxStack) return context_.fail("the operand stack has no room for an exception");
    auto [known, isNew] = states_.try_emplace(target);
    TypeState& state = known->second;
    if (isNew) state = {from.locals, stack, from.thisIsUninitialized};
    if (stack.size() != state.stack.size())
      return context_.fail("the stack has {} slots on one path to a join and {} on another", stack.size(),
                           state.stack.size());
    bool changed = isNew || (from.thisIsUninitialized && !state.thisIsUninitialized);
    state.thisIsUninitialized |= from.thisIsUninitialized;
    auto widen = [&](ValueType& slot, ValueType incoming) {
      ValueType common = context_.commonSupertype(slot, incoming);
      changed |= std::exchange(slot, common) != common;
    };
    for (size_t i = 0; i < state.locals.size(); ++i) widen(state.locals[i], from.local(i));
    for (size_t i = 0; i < stack.size(); ++i) {
      widen(state.stack[i], stack[i]);
      if (state.stack[i].kind == Kind::Top)
        context_.fail("stack slot {} holds {} on one path to a join and something else on another", i,
                      stack[i].describe());
    }
    if (changed) changed_.insert(target);
  }

  Context& context_;
  const Method& method_;
  const Method& original_;
  HandlerIndex handlers_{method_};
  std::vector<bool> isJoin_;
  std::map<int, TypeState> states_;
  std::set<int> changed_;
  // These three are in the original's bcis.
  std::map<uint32_t, int> subroutineByReturnAddress_;
  std::map<int, int> subroutineByRet_;
  std::map<int, int> retBySubroutine_;
};

}  // namespace

void inferTypes(Context& context, const Method& original) {
  context.isInferring = true;
  Inference(context, original).run();
}

}  // namespace vm::verifier
