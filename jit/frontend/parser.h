// Turns the bytecode of one method into IR, by abstract interpretation: the parser keeps a frame whose slots hold
// nodes instead of values, and visits the blocks of bytecode in reverse postorder. Where paths meet, slots that differ
// become phis, so the graph is in SSA form from the start.
//
// An inlined call gets a parser of its own, linked to its caller's. Each such method is called a scope.
#pragma once

#include "jit/frontend/builder.h"
#include "jit/frontend/scope_profile.h"
#include "vm/linking/resolution.h"

namespace jit {

struct ExceptionMaker;

// One of the paths on which a call or test ends: a block with no terminator yet, and the result on that path.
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
  friend class VectorApi;

  // A path into a block of bytecode that has not been parsed yet, with the frame at the end of that path.
  struct Edge {
    Block* block;
    Node** slots;
    int stackDepth;
    int monitorCount;
  };
  // A loop header in the graph, with its phis. A loop that has a second entry is parsed again from there, so one header
  // in the bytecode may have several of these.
  struct ParsedLoop {
    int header;
    Block* block;
    Node** slots;
    Node* poll;
  };
  // The classes of a profile that run one method when they get a call.
  struct Target {
    vm::Method* method;
    std::vector<Receiver> receivers;
    float share;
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
  [[nodiscard]] bool hasFailed(Reason reason) const { return profile_.hasFailed(bci_, reason); }

  // parse_blocks.cpp
  void parseBlocks();
  void parseBlock(int index);
  void beginBytecode(int bci);
  void noteOrigin();
  Edge leave();
  void resume(const Edge& edge);
  void enter(const std::vector<Edge>& edges, int bci);
  void beginLoop(int index);
  void dropPollsOfNonLoops();
  void goTo(int bci);
  FrameState* makeState(int bci, Resume resume, int stackDepth);
  FrameState* stateBefore();
  FrameState* stateInCall() { return makeState(bci_, Resume::InCall, stackDepth_); }
  void checkpoint(FrameState* state);
  void deoptimize(Reason reason) { builder_.terminate(Op::Deopt, {}, stateBefore(), reason); }
  // Goes on after the current bytecode, which has ended on these paths.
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

  // parse_events.cpp. Each emits nothing if its event is disabled.
  void fireMethodEntered();
  void fireMethodExited(bool isByException);
  void fireExceptionThrown(Node* exception);
  void fireExceptionCaught(Node* exception, int handlerBci);
  // `thrown` is the exception that a call has thrown, or null if the current bytecode is about to throw one.
  void leaveIfExceptionsAreReported(Node* thrown);
  void emitEventCall(const void* function, std::initializer_list<Node*> arguments);

  // parse_bytecodes.cpp
  void parseBytecode();
  void parseConstant();
  void parseStackOperation(vm::Op op);
  void parseArithmetic(vm::Op op);
  void parseConversion(vm::Op op);
  void parseComparison(vm::Op op);
  // Moves on to the next bytecode, a branch on the current one's result, to parse both as one. False if it cannot.
  bool joinNextBranch();
  void parseIf(vm::Op op);
  void parseBranch(const Condition& condition);
  void parseSwitch();
  void testUsualKeys(Node* key, const SwitchTable& table, const std::vector<int>& targets,
                     std::vector<float>& likelihoods);
  // Returns the counters for the current bytecode that the code is to fill in, or null.
  const uint32_t* counters(Counter kind, size_t words);
  void count(const uint32_t* counters, size_t index);
  void weighProfile(Counter kind, float weight);

  // parse_objects.cpp
  // Emits a guard that deoptimises unless the condition holds. Returns the condition's first operand, refined by it.
  Node* speculate(const Condition& condition, Reason reason);
  // A check that the JVM specification demands. It is a guard until it has once failed; after that it is compiled as a
  // branch that throws the maker's exception.
  Node* check(const Condition& condition, const ExceptionMaker& maker, std::initializer_list<Node*> details = {});
  Node* checkNotNull(Node* object);
  Node* callRuntime(const void* function, Type result, std::span<Node* const> arguments, FrameState* state);
  Node* callLeaf(const void* function, Type result, std::span<Node* const> arguments, bool touchesHeap);
  // Throws InternalError if the C function or loop just emitted has read past the end of a truncated mapped file.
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

  // vector_api.cpp
  void assumeVectorClass(Node* phi);
  // For a value that a back edge gives to the phi. Returns it with the phi's stamp.
  Node* checkAssumedClass(const Node* phi, Node* value, int headerBci);

  // parse_calls.cpp
  void parseInvoke(vm::Op op);
  void invokeDispatched(vm::Method& method, Arguments& arguments, vm::Class* named, Outcomes& outcomes);
  static std::vector<Target> targetsOf(const Receivers& receivers, vm::Method& method);
  // Returns the block in which the receiver runs the target, or null. The current block becomes that of the other
  // receivers.
  Block* testForTarget(const Target& target, vm::Method& method, Node* receiver, float remaining, bool isCertain);
  void invokeByName(vm::Method& added, Arguments arguments, Outcomes& outcomes);
  vm::Method* findOnlyTarget(vm::Method& method, vm::Class& type);
  // Replaces the call with an intrinsic or a call of a leaf. Returns false if the method has neither.
  bool replaceCall(vm::Method& method, Arguments& arguments, Outcomes& outcomes);
  void invokeDirect(vm::Method& identity, Arguments& arguments, Outcomes& outcomes);
  void constructObject(vm::Method& constructor, const Arguments& arguments, Outcomes& outcomes);
  void invokeLinker(vm::Method& linker, Arguments& arguments, Outcomes& outcomes);
  void emitCall(CallKind kind, vm::Method& method, const Arguments& arguments, Outcomes& outcomes);

  // parse_inlining.cpp
  [[nodiscard]] bool mayInline(vm::Method& method) const;
  // Inlines all of the method, or a part, or none. Afterwards there is a current block only if a call must still be
  // made.
  void tryInlining(vm::Method& method, const Arguments& arguments, Outcomes& outcomes);
  // `blocks`, unless it is null, says which to inline.
  void inlineCall(vm::Method& method, const Arguments& arguments, Outcomes& outcomes,
                  const std::vector<bool>* blocks = nullptr);

  Builder& builder_;
  Graph& graph_;
  vm::Method& method_;
  const MethodShape& shape_;
  ScopeProfile profile_;
  Parser* caller_;
  FrameState* callerState_;
  Origin* callerOrigin_;
  int depth_;
  Node* receiver_;           // the null constant in a static method, and in code that is entered at a loop
  size_t interpreterBytes_;  // of stack that this scope and its callers would take if they were deoptimised

  std::vector<Node*> slots_;  // locals, stack, monitors
  int stackDepth_ = 0;
  int monitorCount_ = 0;
  int bci_ = 0;
  int blockIndex_ = -1;
  int stackDepthBefore_ = 0;
  FrameState* stateBefore_ = nullptr;
  bool prunesConstantBranches_ = false;

  std::vector<std::vector<Edge>> pending_;  // for each block of bytecode, the paths that have reached it so far
  std::vector<int> sideEntered_;            // loop headers that must be parsed again, because of a second entry
  std::vector<ParsedLoop> loops_;
  Outcomes returns_;
  Outcomes throws_;
  const std::vector<bool>* inlinedBlocks_ = nullptr;  // null unless the method is inlined in part
  std::vector<Block*> unfinished_;  // the paths that have left that part, and must call the method after all
};

class Intrinsics;
// intrinsics.cpp. Returns false if the method has no intrinsic, or if the intrinsic does not apply here.
bool applyIntrinsic(Parser& parser, vm::Method& method, Arguments& arguments, Outcomes& outcomes);
// intrinsics_numbers.cpp. The bytecodes frem and drem.
Outcomes remainderOf(Builder& builder, Node* dividend, Node* divisor);
// Emits a call of the C function that implements a leaf method.
Node* callNativeLeaf(Builder& builder, vm::Method& method, const Arguments& arguments);

}  // namespace jit
