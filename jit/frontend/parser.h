// Turns the bytecode of one scope into nodes. A call that is inlined gets a parser of its own.
#pragma once

#include "jit/frontend/builder.h"
#include "vm/linking/resolution.h"

namespace jit {

struct ExceptionMaker;

// An open block, and the value that leaves by it.
struct Outcome {
  Block* block;
  Node* value;
};
using Outcomes = std::vector<Outcome>;
using Arguments = std::vector<Node*>;

class Parser {
 public:
  Parser(Builder& builder, vm::Method& method, Parser* caller);

  // parse_blocks.cpp
  void parseMethod(const Arguments& arguments);
  void parseFromLoop(int bci, Node* slots);

 private:
  friend class Intrinsics;

  // A way into a block of bytecode that has not been parsed yet.
  struct Edge {
    Block* block;
    Node** slots;
    int stackDepth;
    int monitorCount;
  };
  // A block that enters a parsed loop from the side is parsed again, so a header may have several of these.
  struct ParsedLoop {
    int header;
    Block* block;
    Node** slots;
  };
  struct Receiver {
    vm::Class* type;
    float share;
  };
  struct Receivers {
    std::vector<Receiver> seen;  // commonest first
    bool isComplete = false;     // and speculation on it has not failed
    bool sawNull = true;
  };

  // The frame.
  Node*& local(size_t index) { return slots_[index]; }
  Node*& stack(size_t index) { return slots_[method_.maxLocals + index]; }
  Node*& monitor(size_t index) { return slots_[method_.maxLocals + method_.maxStack + index]; }
  void pushSlot(Node* value) { stack(stackDepth_++) = value; }
  Node* popSlot() { return stack(--stackDepth_); }
  void push(Node* value);
  Node* pop(Type type);
  [[nodiscard]] vm::Bytecode at() const { return {method_.code(), bci_}; }
  [[nodiscard]] std::span<const vm::ExceptionHandler> nearHandlers() const {
    return shape_.flow().handlers().near(bci_);
  }
  [[nodiscard]] bool hasFailed(Reason reason) const { return profile_ != nullptr && profile_->hasFailed(bci_, reason); }

  // parse_blocks.cpp
  void parseBlocks();
  void parseBlock(int index);
  void beginBytecode(int bci);
  void noteOrigin();
  Edge leave();
  void resume(const Edge& edge);
  void enter(const std::vector<Edge>& edges, int bci);
  void beginLoop(int index);
  void goTo(int bci);
  FrameState* makeState(int bci, Resume resume, int stackDepth);
  FrameState* stateBefore();
  FrameState* stateInCall() { return makeState(bci_, Resume::InCall, stackDepth_); }
  void checkpoint(FrameState* state);
  void deoptimize(Reason reason) { builder_.terminate(Op::Deopt, {}, stateBefore(), reason); }
  // Goes on after the current bytecode, which has produced these.
  void continueWith(const Outcomes& outcomes);
  Node* joinOutcomes(const Outcomes& outcomes);
  void parseReturn(Node* value);
  void lock(Node* object, int resumeBci);
  void unlock();
  void unlockToLeave(Node* leaving);
  void parseThrow();
  void throwException(Node* exception);
  [[nodiscard]] bool intercepts() const;
  Node* finishCall(Node* call, FrameState* state);

  // parse_events.cpp. Each makes nothing if its event is disabled.
  static bool areThrowsWatched();
  void announceEntry();
  void announceExit(bool isByException);
  void announceThrow(Node* exception);
  void announceCatch(Node* exception, int handlerBci);
  void announce(const void* function, std::initializer_list<Node*> arguments);

  // parse_bytecodes.cpp
  void parseBytecode();
  void parseConstant();
  void parseStackOperation(vm::Op op);
  void parseArithmetic(vm::Op op);
  void parseConversion(vm::Op op);
  void parseIf(vm::Op op);
  void parseBranch(const Condition& condition);
  void parseSwitch();
  const uint32_t* counters(Counter kind, size_t words);
  void count(const uint32_t* counter);

  // parse_objects.cpp
  Node* speculate(const Condition& condition, Reason reason);
  // As speculate, but once that has failed it throws what the runtime function makes.
  Node* check(const Condition& condition, const ExceptionMaker& maker, std::initializer_list<Node*> details = {});
  Node* checkNotNull(Node* object);
  Node* callRuntime(const void* function, Type result, std::span<Node* const> arguments, FrameState* state);
  Node* callLeaf(const void* function, Type result, std::span<Node* const> arguments, bool touchesHeap);
  // After C code or a loop that may have read a part of a mapped file that has been cut off.
  void checkAccessFault();
  bool ensureInitialized(vm::Class& type);
  void parseField(vm::Op op);
  void parseArrayAccess(vm::Op op);
  void checkArrayStore(Node* array, Node* value);
  Node* allocate(vm::Class& type);
  void parseNew();
  void parseNewArray(vm::Op op);
  void parseMultiArray();
  void parseTypeTest(vm::Op op);
  Outcomes outcomesOf(const Condition& condition);
  Receivers profileReceivers(Node* object);
  void speculateOnClass(Node* object);

  // parse_calls.cpp
  void parseInvoke(vm::Op op);
  void invokeDispatched(vm::Method& method, Arguments& arguments, vm::Class* named, Outcomes& outcomes);
  vm::Method* findOnlyTarget(vm::Method& method, vm::Class& type);
  // With an intrinsic or a C function, if there is one.
  bool replaceCall(vm::Method& method, Arguments& arguments, Outcomes& outcomes);
  void invokeDirect(vm::Method& method, Arguments& arguments, Outcomes& outcomes);
  void constructObject(vm::Method& constructor, const Arguments& arguments, Outcomes& outcomes);
  void invokeLinker(vm::Method& linker, Arguments& arguments, Outcomes& outcomes);
  void emitCall(CallKind kind, vm::Method& method, const Arguments& arguments, Outcomes& outcomes);
  [[nodiscard]] bool shouldInline(vm::Method& method, const Arguments& arguments);
  void inlineCall(vm::Method& method, const Arguments& arguments, Outcomes& outcomes);

  Builder& builder_;
  Graph& graph_;
  vm::Method& method_;
  const MethodShape& shape_;
  MethodProfile* profile_;
  Parser* caller_;
  FrameState* callerState_;
  Origin* callerOrigin_;
  int depth_;
  size_t interpreterBytes_;  // that the frames of this scope and its callers would take

  std::vector<Node*> slots_;  // locals, stack, monitors
  int stackDepth_ = 0;
  int monitorCount_ = 0;
  int bci_ = 0;
  int blockIndex_ = -1;
  int stackDepthBefore_ = 0;
  FrameState* stateBefore_ = nullptr;
  bool prunesConstantBranches_ = false;

  std::vector<std::vector<Edge>> pending_;  // by block
  std::vector<int> sideEntered_;            // headers with pending edges that lead backwards
  std::vector<ParsedLoop> loops_;
  Outcomes returns_;
  Outcomes throws_;
};

// intrinsics.cpp: false if the method has no intrinsic, or it does not apply here.
class Intrinsics;
bool applyIntrinsic(Parser& parser, vm::Method& method, Arguments& arguments, Outcomes& outcomes);
// A call of a native method's C function.
Node* callNativeLeaf(Builder& builder, vm::Method& method, const Arguments& arguments);

}  // namespace jit
