// Each instruction is copied once for each context in which it can run. A context is the chain of jsr instructions that
// have not yet returned, and context 0 is the method's main body.
//
//      jsr S                   aconst_null; goto S'
//   R: ...                 R:  ...
//   S: astore 1     =>     S': astore 1
//      ret 1                   goto R
//
// The null stands in for the return address, so the subroutine's own code needs no change. Every jump becomes a goto_w,
// because the copies may be too far apart for a 16-bit offset.
#include "vm/analysis/subroutines.h"

#include <map>
#include <vector>

#include "vm/analysis/control_flow.h"
#include "vm/classfile/bytecode.h"
#include "vm/model/class.h"

namespace vm {
namespace {

class SubroutineInliner {
 public:
  explicit SubroutineInliner(const Method& method) : method_(method) {}

  Problem run() {
    constexpr const char* kTooLong = "the code would be longer than 65535 bytes with its subroutines inlined";
    contexts_.push_back({.caller = kNone});
    reach({0, 0});
    while (!worklist_.empty()) {
      if (copies_.size() > UINT16_MAX) return kTooLong;
      if (handlerTests_ > kMostHandlerTests) return "the method's subroutines and handlers are too complex to inline";
      Place place = worklist_.back();
      worklist_.pop_back();
      if (at(place.bci).atEnd()) return "control falls off the end of the code";
      followSuccessors(place);
    }
    // A jsr that is reached only from inside the subroutine that it calls is recursive, which JVMS 4.9.2 forbids.
    for (auto [jsrBci, isEverOutside] : callsFromOutside_) {
      if (!isEverOutside) return "a subroutine calls itself";
    }
    // The first pass finds where each copy starts, the second uses that.
    for (int pass = 0; pass < 2; ++pass) {
      code_.clear();
      originalBcis_.clear();
      for (auto& [place, start] : copies_) {
        start = static_cast<int>(code_.size());
        emit(place);
        originalBcis_.resize(code_.size(), place.bci);
        if (code_.size() > UINT16_MAX) return kTooLong;
      }
    }
    return copyHandlers() ? Problem() : kTooLong;
  }

  void install(Method& method, TentativeArena& arena) const {
    method.codeStart = arena.copy<uint8_t>(code_).data();
    method.codeLength = code_.size();
    method.handlerStart = arena.copy<ExceptionHandler>(handlers_).data();
    method.handlerCount = handlers_.size();
    method.originalBcis = arena.copy<uint16_t>(originalBcis_).data();
  }

 private:
  static constexpr int kNone = -1;
  // Bounds the time that a hostile method can take.
  static constexpr size_t kMostHandlerTests = size_t{1} << 25;

  struct Context {
    int caller;
    int jsrBci = kNone;
    int entry = kNone;
    int returnLocal = kNone;  // where the subroutine stores its return address
  };

  // One copy of an instruction.
  struct Place {
    int context;
    int bci;
    auto operator<=>(const Place&) const = default;
  };

  [[nodiscard]] Bytecode at(int bci) const { return {method_.code(), bci}; }

  void reach(Place place) {
    if (copies_.emplace(place, 0).second) worklist_.push_back(place);
  }

  // Finds the local in which the subroutine at `entry` stores its return address, or kNone. Compilers store the address
  // at once, but this also looks past a few instructions that leave the address on the stack.
  [[nodiscard]] int returnLocalOf(int entry) const {
    constexpr int kMostInstructions = 32;
    int slotsAbove = 0;
    Bytecode code = at(entry);
    for (int i = 0; i < kMostInstructions && !code.atEnd(); ++i) {
      if (code.op() == Op::Astore && slotsAbove == 0) return code.local();
      auto [pops, pushes] = stackEffectOf(code, method_.pool());
      if (pops > slotsAbove || (code.op() != Op::Goto && (!code.fallsThrough() || code.op() == Op::Jsr))) break;
      slotsAbove += pushes - pops;
      code = code.op() == Op::Goto ? at(code.target()) : code.next();
    }
    return kNone;
  }

  Place calleeOf(Place jsr) {
    auto [known, isNew] = callees_.emplace(jsr, kNone);
    int entry = at(jsr.bci).target();
    if (isNew) {
      // If the same subroutine is already in the chain, assume that it was left by a jump and not by a ret, and drop it
      // from the chain. That keeps the number of contexts finite. run() refuses the method if this is real recursion.
      int caller = jsr.context;
      for (int outer = caller; outer > 0; outer = contexts_[outer].caller) {
        if (contexts_[outer].entry == entry) caller = contexts_[outer].caller;
      }
      callsFromOutside_[jsr.bci] |= caller == jsr.context;
      auto [shared, isFirst] = contextsByCall_.emplace(Place{caller, jsr.bci}, static_cast<int>(contexts_.size()));
      if (isFirst) contexts_.push_back({caller, jsr.bci, entry, returnLocalOf(entry)});
      known->second = shared->second;
    }
    return {known->second, entry};
  }

  [[nodiscard]] int innermostWithReturnLocal(int context, int local) const {
    while (context > 0 && contexts_[context].returnLocal != local) context = contexts_[context].caller;
    return context;
  }

  // Chooses where a ret goes. A ret may leave several nested subroutines at once, so this looks for the one that stored
  // its address in the ret's local. The choice is a guess, which verifier/inference.cpp checks against the address.
  [[nodiscard]] Place returnPointOf(Place ret) const {
    int context = innermostWithReturnLocal(ret.context, at(ret.bci).local());
    if (context == 0) context = innermostWithReturnLocal(ret.context, kNone);
    if (context == 0) context = ret.context;
    if (context == 0) return ret;  // no jsr is under way, so the verifier refuses this
    return {contexts_[context].caller, at(contexts_[context].jsrBci).nextBci()};
  }

  // Chooses the copy of a handler. A handler that also covers the jsr belongs to the caller's context, since an
  // exception that reaches it has left the subroutine.
  Place handlerFor(int context, const ExceptionHandler& handler) {
    for (; context > 0 && handler.covers(contexts_[context].jsrBci); ++handlerTests_)
      context = contexts_[context].caller;
    return {context, handler.handler};
  }

  void followSuccessors(Place place) {
    Bytecode code = at(place.bci);
    handlerTests_ += method_.handlerCount;
    for (const ExceptionHandler& handler : method_.handlers()) {
      if (handler.covers(place.bci)) reach(handlerFor(place.context, handler));
    }
    if (code.op() == Op::Jsr) return reach(calleeOf(place));
    if (code.op() == Op::Ret) return reach(returnPointOf(place));
    code.forEachTarget([&](int target) { reach({place.context, target}); });
    if (code.fallsThrough()) reach({place.context, code.nextBci()});
  }

  void put(Op op) { code_.push_back(static_cast<uint8_t>(op)); }
  void put(int32_t value, int bytes) {
    while (bytes-- > 0) code_.push_back(static_cast<uint8_t>(value >> (8 * bytes)));
  }

  void emitJump(Place target) {
    int offset = copies_.at(target) - static_cast<int>(code_.size());
    put(Op::GotoW);
    put(offset, 4);
  }

  void emitSwitch(Place place, const Bytecode& code) {
    int start = static_cast<int>(code_.size());
    put(Op::Lookupswitch);
    while (code_.size() % 4 != 0) put(0, 1);
    put(copies_.at({place.context, code.target()}) - start, 4);
    put(code.caseCount(), 4);
    for (int i = 0; i < code.caseCount(); ++i) {
      put(code.caseKey(i), 4);
      put(copies_.at({place.context, code.caseTarget(i)}) - start, 4);
    }
  }

  // Copies are emitted in order of context and bci, so falling through needs no jump.
  void emit(Place place) {
    constexpr int kBranchAndJumpBytes = 8;
    Bytecode code = at(place.bci);
    if (code.op() == Op::Ret) return emitJump(returnPointOf(place));
    switch (code.info().flow) {
      case Flow::Subroutine:
        put(Op::AconstNull);
        return emitJump(calleeOf(place));
      case Flow::Branch: {
        // `if (c) goto T` becomes `if (!c) skip; goto_w T`. Opposite conditions are adjacent opcodes.
        Op first = code.op() >= Op::Ifnull ? Op::Ifnull : Op::Ifeq;
        put(offsetOp(first, distance(first, code.op()) ^ 1));
        put(kBranchAndJumpBytes, 2);
        return emitJump({place.context, code.target()});
      }
      case Flow::Jump:
        return emitJump({place.context, code.target()});
      case Flow::Switch:
        return emitSwitch(place, code);
      default:
        for (int i = 0; i < code.length(); ++i) put(code.operand(i), 1);
    }
  }

  // Gives each handler one row for each context that has code in its range. The rows keep their order, which decides
  // the handler that wins (JVMS 2.10). Returns false if there are too many.
  bool copyHandlers() {
    for (const ExceptionHandler& handler : method_.handlers()) {
      for (int context = 0; context < static_cast<int>(contexts_.size()); ++context) {
        auto first = copies_.lower_bound({context, handler.start});
        auto last = copies_.lower_bound({context, handler.end});
        if (first == last) continue;
        size_t end = last == copies_.end() ? code_.size() : last->second;
        handlers_.push_back({static_cast<uint16_t>(first->second), static_cast<uint16_t>(end),
                             static_cast<uint16_t>(copies_.at(handlerFor(context, handler))), handler.typeIndex});
      }
      if (handlers_.size() > UINT16_MAX) return false;
    }
    return true;
  }

  const Method& method_;
  std::vector<Context> contexts_;
  std::map<Place, int> callees_;          // for each copy of a jsr, the context that it enters
  std::map<Place, int> contextsByCall_;   // the same, keyed by the caller's context after calleeOf has shortened it
  std::map<int, bool> callsFromOutside_;  // by the bci of a jsr: whether it is reached from outside its subroutine
  std::map<Place, int> copies_;           // the reachable copies, with the bci of each in the new code
  std::vector<Place> worklist_;
  std::vector<uint8_t> code_;
  std::vector<uint16_t> originalBcis_;
  std::vector<ExceptionHandler> handlers_;
  size_t handlerTests_ = 0;
};

bool hasSubroutines(const Method& method) {
  for (Bytecode at(method.code(), 0); !at.atEnd(); at = at.next()) {
    if (at.op() == Op::Jsr) return true;
  }
  return false;
}

}  // namespace

Problem inlineSubroutines(Method& method, TentativeArena& arena) {
  if (!hasSubroutines(method)) return {};
  SubroutineInliner inliner(method);
  Problem problem = inliner.run();
  if (!problem) inliner.install(method, arena);
  return problem;
}

}  // namespace vm
