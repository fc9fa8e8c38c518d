// The parser's control flow: frame states, merges, loops, returns and exceptions.
#include "jit/frontend/parser.h"
#include "vm/interpreter/interpreter.h"
#include "vm/interpreter/probes.h"
#include "vm/known/special_members.h"
#include "vm/model/thread.h"
#include "vm/model/vm.h"

namespace jit {
namespace {

constexpr uint32_t kMostNodes = 200'000;
constexpr int kMostLoopCopies = 32;
constexpr float kExceptionLikelihood = 0.001F;
// A loop header has two counters: of entries into the loop, and of iterations.
constexpr size_t kLoopCounters = 2;

bool isEdgeOfRange(std::span<const vm::ExceptionHandler> handlers, int bci) {
  return std::any_of(handlers.begin(), handlers.end(),
                     [=](const vm::ExceptionHandler& handler) { return bci == handler.start || bci == handler.end; });
}

}  // namespace

Parser::Parser(Builder& builder, vm::Method& method, Parser* caller)
    : builder_(builder),
      graph_(builder.graph),
      method_(method),
      shape_(builder.shapeOf(method)),
      profile_(caller != nullptr ? caller->profile_.enter(caller->bci_, method) : ScopeProfile(builder.compilation)),
      caller_(caller),
      callerState_(caller != nullptr ? caller->stateInCall() : nullptr),
      callerOrigin_(graph_.origin),
      depth_(caller != nullptr ? caller->depth_ + 1 : 0),
      receiver_(graph_.null()),
      interpreterBytes_((caller != nullptr ? caller->interpreterBytes_ : 0) + shape_.interpreterBytes()),
      slots_(method.maxLocals + method.maxStack + shape_.flow().monitorSlots() + 1),
      pending_(shape_.blocks().size()) {
  builder.compilation.dependOnBody(method);
  noteOrigin();
}

void Parser::push(Node* value) {
  pushSlot(value);
  if (isTwoSlots(value->type)) pushSlot(nullptr);
}

Node* Parser::pop(Type type) {
  if (isTwoSlots(type)) popSlot();
  return popSlot();
}

FrameState* Parser::makeState(int bci, Resume resume, int stackDepth) {
  auto* state =
      graph_.arena.make<FrameState>(&method_, callerState_, static_cast<uint32_t>(bci), resume, method_.maxLocals,
                                    static_cast<uint16_t>(stackDepth), static_cast<uint16_t>(monitorCount_));
  Node** value = state->values = static_cast<Node**>(graph_.arena.allocate(state->size() * sizeof(void*)));
  for (size_t i = 0; i < method_.maxLocals; ++i) *value++ = shape_.isLive(bci, i) ? local(i) : nullptr;
  std::copy_n(&monitor(0), monitorCount_, std::copy_n(&stack(0), stackDepth, value));
  return state;
}

// The state in which the interpreter would run the current bytecode again. Popping leaves the slots as they were, so
// this may be called until the bytecode first pushes.
FrameState* Parser::stateBefore() {
  if (stateBefore_ == nullptr) stateBefore_ = makeState(bci_, Resume::Reexecute, stackDepthBefore_);
  return stateBefore_;
}

void Parser::checkpoint(FrameState* state) { builder_.emit(Op::Checkpoint, Type::Void, {})->state = state; }

void Parser::beginBytecode(int bci) {
  bci_ = bci;
  stackDepthBefore_ = stackDepth_;
  stateBefore_ = nullptr;
  noteOrigin();
}

void Parser::noteOrigin() {
  if (builder_.compilation.options.positions)
    graph_.origin = graph_.arena.make<Origin>(&method_, static_cast<uint32_t>(bci_), callerOrigin_, 0U);
}

// Ends the current path, and saves its frame so that parsing can resume from it later.
Parser::Edge Parser::leave() {
  auto** slots = static_cast<Node**>(graph_.arena.allocate(slots_.size() * sizeof(void*)));
  std::copy(slots_.begin(), slots_.end(), slots);
  return {std::exchange(builder_.block, nullptr), slots, stackDepth_, monitorCount_};
}

void Parser::resume(const Edge& edge) {
  builder_.block = edge.block;
  std::copy_n(edge.slots, slots_.size(), slots_.begin());
  stackDepth_ = edge.stackDepth;
  monitorCount_ = edge.monitorCount;
}

// Starts a block of bytecode where the given paths meet. Dead locals are dropped, so they need no phis.
void Parser::enter(const std::vector<Edge>& edges, int bci) {
  resume(edges[0]);
  beginBytecode(bci);
  if (edges.size() == 1) return;
  std::vector<Block*> blocks(edges.size());
  std::transform(edges.begin(), edges.end(), blocks.begin(), [](const Edge& edge) { return edge.block; });
  builder_.join(blocks);
  std::vector<Node*> values(edges.size());
  auto merge = [&](Node*& slot) {
    for (size_t i = 0; i < edges.size(); ++i) values[i] = edges[i].slots[&slot - slots_.data()];
    slot = builder_.merge(values);
  };
  for (size_t i = 0; i < method_.maxLocals; ++i) shape_.isLive(bci, i) ? merge(local(i)) : void(local(i) = nullptr);
  for (int i = 0; i < stackDepth_; ++i) merge(stack(i));
  for (int i = 0; i < monitorCount_; ++i) merge(monitor(i));
  if (builder_.isOptimizing()) checkpoint(stateBefore());
}

// The back edges have not been parsed yet, so every live local that the loop assigns gets a phi now. goTo adds the
// phis' other inputs when it reaches a back edge.
void Parser::beginLoop(int index) {
  // Irreducible loops that enter each other could otherwise be parsed again without end.
  if (shape_.isIrreducible() && std::count_if(loops_.begin(), loops_.end(), [=](const auto& loop) {
                                  return loop.header == index;
                                }) >= kMostLoopCopies)
    builder_.compilation.failure = "its loops are too entangled";
  const uint32_t* counts = counters(Counter::Loop, kLoopCounters);
  count(counts, 0);
  if (builder_.isOptimizing()) {
    checkpoint(stateBefore());
    builder_.block->last->loopEntry() = {.takesGuards = !hasFailed(Reason::Hoisted),
                                         .hasRunLong = hasFailed(Reason::LongLoop)};
  }
  Block* header = graph_.newBlock();
  header->frequency = builder_.block->frequency * profile_.tripsAt(bci_);
  header->setDominator(builder_.block);
  graph_.jump(std::exchange(builder_.block, header), header);
  auto makePhi = [&](Node*& slot) {
    if (slot == nullptr) return;
    Node* phi = graph_.newPhi(header, slot->type);
    graph_.addInput(phi, builder_.refine(slot));
    assumeVectorClass(phi);
    slot = phi;
  };
  for (size_t i = 0; i < method_.maxLocals; ++i) {
    if (shape_.isLive(bci_, i) && shape_.blocks()[index].assignedInLoop[i]) makePhi(local(i));
  }
  for (int i = 0; i < stackDepth_; ++i) makePhi(stack(i));
  Node** slots = leave().slots;
  builder_.block = header;
  beginBytecode(bci_);
  Node* poll = builder_.emit(Op::Poll, Type::Void, {});
  poll->state = stateBefore();
  loops_.push_back({index, header, slots, poll});
  count(counts, 1);
  if (!builder_.compilation.isProfiling()) return;
  VM_CHECK(caller_ == nullptr);  // only a loop of the compiled method itself can be replaced on the stack
  builder_.countDown(&MethodProfile::of(method_).budgets.iterations, stateBefore());
}

// A loop whose back edges were never taken is straight code here, as most retry loops and pattern switches are.
void Parser::dropPollsOfNonLoops() {
  for (const ParsedLoop& loop : loops_) {
    if (loop.block->predecessors.size() == 1) Graph::remove(loop.poll);
  }
}

void Parser::goTo(int bci) {
  const int target = shape_.blockAt(bci);
  if (target > blockIndex_) {
    // Each path returns by itself, so that an inlining caller can see which path gave which constant.
    const vm::Op op = vm::Bytecode(method_.code(), bci).op();
    if (op == vm::Op::Ireturn && monitorCount_ == 0 && !method_.hasBreakpoints)
      return parseReturn(stack(stackDepth_ - 1));
    return pending_[target].push_back(leave());
  }
  // This is a back edge if a parsed copy of the header dominates it, and otherwise a second entry into the loop.
  for (auto loop = loops_.rbegin(); loop != loops_.rend(); ++loop) {
    if (loop->header != target || !loop->block->dominates(builder_.block)) continue;
    for (size_t i = 0; i < slots_.size(); ++i) {
      Node* phi = loop->slots[i];
      if (phi == nullptr || !phi->is(Op::Phi) || phi->block != loop->block) continue;
      const bool isSet = slots_[i] != nullptr && slots_[i]->type == phi->type;
      Node* value = isSet ? builder_.refine(slots_[i]) : graph_.constant(phi->type, 0);
      graph_.addInput(phi, checkAssumedClass(phi, value, bci));
    }
    return graph_.jump(std::exchange(builder_.block, nullptr), loop->block);
  }
  sideEntered_.push_back(target);
  pending_[target].push_back(leave());
}

void Parser::parseBlock(int index) {
  if (inlinedBlocks_ != nullptr && !(*inlinedBlocks_)[index]) {
    for (const Edge& edge : std::exchange(pending_[index], {})) unfinished_.push_back(edge.block);
    return;
  }
  const MethodShape::BlockShape& block = shape_.blocks()[index];
  blockIndex_ = index;
  enter(std::exchange(pending_[index], {}), block.start);
  // Bytecodes of one block may be parsed together, so the whole block is left to the interpreter.
  if (vm::hasBreakpointIn(method_, block.start, block.end)) return deoptimize(Reason::Uncounted);
  if (block.isLoopHeader) beginLoop(index);
  while (true) {
    // Escape analysis may delay an allocation. If that allocation fails, it throws at the last checkpoint, so a new
    // checkpoint is needed wherever the set of exception handlers changes.
    if (builder_.isOptimizing() && method_.handlerCount != 0 &&
        (bci_ == block.start || isEdgeOfRange(nearHandlers(), bci_)))
      checkpoint(stateBefore());
    parseBytecode();
    if (builder_.block == nullptr || builder_.compilation.hasStopped()) return;
    beginBytecode(at().nextBci());
    if (bci_ == block.end) return goTo(bci_);
  }
}

void Parser::parseBlocks() {
  Compilation& compilation = builder_.compilation;
  const std::vector<MethodShape::BlockShape>& blocks = shape_.blocks();
  for (int index = 0;; ++index) {
    // A loop that was entered in its middle is parsed again from its header, after the partial first iteration.
    const bool atEnd = index == static_cast<int>(blocks.size());
    std::erase_if(sideEntered_, [&, reached = index](int header) {
      const bool isDue = atEnd || blocks[header].lastInLoop < reached;
      if (isDue) index = std::min(index, header);
      return isDue;
    });
    if (index == static_cast<int>(blocks.size())) return dropPollsOfNonLoops();
    if (pending_[index].empty()) continue;
    compilation.thread.pollSafepoint();
    if (graph_.nodeCount() > kMostNodes) compilation.failure = "the method is too large";
    if (compilation.hasStopped()) return;
    parseBlock(index);
    if (compilation.hasStopped()) return;
  }
}

void Parser::parseMethod(const Arguments& arguments) {
  if (!method_.access.isStatic()) receiver_ = arguments[0];
  size_t slot = 0;
  for (Node* argument : arguments) {
    local(slot) = argument;
    slot += isTwoSlots(argument->type) ? 2 : 1;
  }
  // The security manager reads the context from this frame, so escape analysis must not put off its allocation.
  if (vm::isPrivilegedFrame(method_)) builder_.emit(Op::Blackhole, Type::Void, {arguments[1]});
  if (method_.access.isSynchronized())
    lock(method_.access.isStatic() ? builder_.constant(method_.holder->mirror()) : arguments[0], 0);
  fireMethodEntered();
  const Compilation& compilation = builder_.compilation;
  if (caller_ == nullptr && compilation.isProfiling())
    builder_.countDown(&MethodProfile::of(method_).budgets.calls, stateBefore());
  if (caller_ == nullptr && compilation.meters != nullptr)
    builder_.countDown(&compilation.meters->atEntry, stateBefore());
  if (caller_ == nullptr && builder_.isOptimizing()) checkpoint(stateBefore());
  pending_[0].push_back(leave());
  parseBlocks();
}

// On-stack replacement: the code starts at a loop header, and reads the live locals and the held monitors from the
// slots of the frame that it replaces.
void Parser::parseFromLoop(int bci, Node* slots) {
  const int index = shape_.blockAt(bci);
  const vm::BasicBlock& block = shape_.flow().blocks()[shape_.flow().indexOfBlockAt(bci)];
  if (block.stackDepth != 0) {
    builder_.compilation.failure = "the loop starts with values on the stack";
    return;
  }
  auto read = [&](size_t slot, Type type) {
    const size_t offset = slot * sizeof(vm::Slot);
    if (type == Type::Ref) return builder_.loadRoot(slots, offset, Alias::Any);
    const Access integer = type == Type::I32 ? Access::I32 : Access::I64;
    return builder_.load(isFloat(type) ? (type == Type::F32 ? Access::F32 : Access::F64) : integer,
                         {slots, offset, Alias::Any});
  };
  for (int i = 0; i < method_.maxLocals; ++i) {
    const Type type = shape_.isLive(bci, i) ? shape_.typeOfLocal(index, i) : Type::Void;
    if (type != Type::Void) local(i) = read(i, type);
  }
  for (; monitorCount_ < block.monitorDepth; ++monitorCount_)
    monitor(monitorCount_) = read(method_.maxLocals + monitorCount_, Type::Ref);
  if (builder_.isOptimizing()) checkpoint(makeState(bci, Resume::Reexecute, 0));
  pending_[index].push_back(leave());
  parseBlocks();
}

Node* Parser::joinOutcomes(const Outcomes& outcomes) {
  if (outcomes.size() == 1) {
    builder_.block = outcomes[0].block;
    return outcomes[0].value;
  }
  std::vector<Block*> blocks;
  std::vector<Node*> values;
  for (const Outcome& outcome : outcomes) {
    blocks.push_back(outcome.block);
    values.push_back(outcome.value);
  }
  builder_.join(blocks);
  return builder_.merge(values);
}

void Parser::continueWith(const Outcomes& outcomes) {
  builder_.block = nullptr;
  if (outcomes.empty() || builder_.compilation.hasStopped()) return;
  const vm::Bytecode next = at().next();
  const bool isInBlock = next.bci() < shape_.blocks()[blockIndex_].end;
  const auto constants = static_cast<size_t>(std::ranges::count_if(
      outcomes, [](const Outcome& each) { return each.value != nullptr && each.value->isConst(); }));
  const bool isCheapToRepeat = vm::isBetween(next.op(), vm::Op::Ifeq, vm::Op::Ifle) || next.op() == vm::Op::Ireturn;
  // A switch on patterns calls a method that gives the number of the case. Only a switch that folds away is repeated.
  const bool isSwitch = next.op() == vm::Op::Tableswitch || next.op() == vm::Op::Lookupswitch;
  const bool testsConstant = isInBlock && (isCheapToRepeat ? constants > 0 : isSwitch && constants == outcomes.size());
  if (outcomes.size() == 1 || !testsConstant || monitorCount_ > 0) {
    if (Node* value = joinOutcomes(outcomes)) push(value);
    if (outcomes.size() > 1 && builder_.isOptimizing())
      checkpoint(makeState(next.bci(), Resume::Reexecute, stackDepth_));
    return;
  }
  // The next bytecode tests or returns the result, which is a constant on some path. Parsing that bytecode once for
  // each path folds the test there and makes no phi (jump threading).
  const Edge after = leave();
  prunesConstantBranches_ = true;
  for (const Outcome& outcome : outcomes) {
    resume({outcome.block, after.slots, after.stackDepth, after.monitorCount});
    push(outcome.value);
    beginBytecode(next.bci());
    parseBytecode();
  }
  prunesConstantBranches_ = false;
}

void Parser::lock(Node* object, int resumeBci) {
  monitor(monitorCount_++) = object;
  builder_.emit(Op::Lock, Type::Void, {builder_.refine(object)})->state =
      makeState(resumeBci, Resume::Reexecute, stackDepth_);
}

void Parser::unlock() { builder_.emit(Op::Unlock, Type::Void, {monitor(--monitorCount_)}); }

// No frame state shows a synchronized method without its lock, so nothing may throw after the unlock. If escape
// analysis has delayed the allocation of the result or exception, the checkpoint forces it to happen before the unlock.
void Parser::unlockToLeave(Node* leaving) {
  if (builder_.isOptimizing() && leaving != nullptr && leaving->type == Type::Ref)
    builder_.emit(Op::Checkpoint, Type::Void, {leaving});
  unlock();
}

void Parser::parseReturn(Node* value) {
  if (value != nullptr) value = builder_.narrow(method_.returnType, value);
  if (monitorCount_ > (method_.access.isSynchronized() ? 1 : 0)) return deoptimize(Reason::Uncounted);
  if (method_.isConstructor()) builder_.freezeFinalFields(*method_.holder, receiver_);
  fireMethodExited(false);
  if (monitorCount_ > 0) unlockToLeave(caller_ == nullptr ? value : nullptr);
  if (caller_ != nullptr) return returns_.push_back({std::exchange(builder_.block, nullptr), value});
  value != nullptr ? builder_.terminate(Op::Return, {value}) : builder_.terminate(Op::Return);
}

void Parser::parseThrow() {
  Node* exception = checkNotNull(popSlot());
  leaveIfExceptionsAreReported(nullptr);
  fireExceptionThrown(exception);
  throwException(exception);
}

// Whether this scope may have to act when an exception passes the current bytecode: run a handler, unlock or fire an
// event.
bool Parser::intercepts() const {
  const std::span<const vm::ExceptionHandler> handlers = nearHandlers();
  return monitorCount_ > 0 || method_.isWatched || vm::theVm.settings.isDebuggable ||
         std::any_of(handlers.begin(), handlers.end(), [&](const auto& each) { return each.covers(bci_); });
}

// Tests the exception against each handler that covers the current bytecode, and passes it to the caller if none
// matches. Afterwards the frame is as it was, and there is no current block.
void Parser::throwException(Node* exception) {
  const Edge before = leave();
  builder_.block = before.block;
  auto leaveToInterpreter = [&](Reason reason) {
    builder_.terminate(Op::Deopt, {exception}, makeState(bci_, Resume::Reexecute, 0), reason);
  };
  for (const vm::ExceptionHandler& handler : nearHandlers()) {
    if (!handler.covers(bci_) || builder_.block == nullptr) continue;
    Builder::Fork fork{builder_.block, nullptr};
    if (handler.typeIndex != 0) {
      vm::Class* type = vm::peekClass(method_.version(), handler.typeIndex);
      if (type == nullptr) {
        leaveToInterpreter(Reason::Unresolved);
        break;
      }
      fork = builder_.fork({Cond::InstanceOf, exception, builder_.classConstant(*type)}, kEvenOdds);
    }
    if (fork.ifTrue != nullptr) {
      resume({fork.ifTrue, before.slots, 0, before.monitorCount});
      fireExceptionCaught(exception, handler.handler);
      push(exception);
      goTo(handler.handler);
    }
    resume({fork.ifFalse, before.slots, before.stackDepth, before.monitorCount});
  }
  if (builder_.block != nullptr && monitorCount_ > (method_.access.isSynchronized() ? 1 : 0))
    leaveToInterpreter(Reason::Uncounted);
  if (builder_.block != nullptr) {
    fireMethodExited(true);
    if (monitorCount_ > 0) unlockToLeave(exception);
    const Parser* scope = caller_;
    while (scope != nullptr && !scope->intercepts()) scope = scope->caller_;
    scope != nullptr ? throws_.push_back({builder_.block, exception}) : builder_.terminate(Op::Unwind, {exception});
  }
  resume({nullptr, before.slots, before.stackDepth, before.monitorCount});
}

// Adds a call that may throw. Its exceptional path is compiled only if a method that would act on the exception has
// seen one before. Otherwise a throw deoptimises, and the interpreter finds the handler.
Node* Parser::finishCall(Node* call, FrameState* state) {
  call->state = state;
  builder_.add(call);
  bool isIntercepted = false;
  bool isExpected = false;
  for (const Parser* scope = this; scope != nullptr; scope = scope->caller_) {
    if (!scope->intercepts()) continue;
    isIntercepted = true;
    isExpected |= scope->profile_.sawException();
  }
  if (isIntercepted && !isExpected) call->callee().deoptimizesOnThrow = true;
  if (!isExpected) return call;
  Block* from = builder_.block;
  Node* terminator = graph_.branch(from, Cond::Eq, call, call, 1 - kExceptionLikelihood);
  terminator->become(Op::Catch);
  terminator->inputCount = 0;
  builder_.block = from->successors[1];
  Node* exception = builder_.emit(Op::Caught, Type::Ref, {});
  exception->stamp.nonNull = true;
  leaveIfExceptionsAreReported(exception);
  throwException(exception);
  builder_.block = from->successors[0];
  return call;
}

}  // namespace jit
