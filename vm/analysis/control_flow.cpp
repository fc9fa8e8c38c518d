// Two forward data-flow analyses, each with a worklist of blocks. ControlFlow finds the depths of the operand stack and
// of the locks, and visits each block once. SlotFlow finds the type of each slot, and iterates to a fixed point.
#include "vm/analysis/control_flow.h"

#include <algorithm>

#include "vm/model/class.h"

namespace vm {
namespace {

// The descriptor of what an instruction leaves on the stack, if it comes from the constant pool.
std::string_view pushedDescriptor(const Bytecode& at, const ConstantPool& pool) {
  Op op = at.op();
  uint16_t index = at.poolIndex();
  if (op == Op::Getstatic || op == Op::Getfield) return pool.memberDescriptorText(index);
  if (op != Op::Ldc) return returnDescriptor(pool.memberDescriptorText(index));
  if (pool.tag(index) == Tag::Dynamic) return pool.memberDescriptorText(index);
  return pool.tag(index) == Tag::Integer || pool.tag(index) == Tag::Float ? "I" : "L";
}

bool pushesReference(const Bytecode& at, const ConstantPool& pool) {
  Op op = at.op();
  if (op == Op::Ldc || op == Op::Getstatic || op == Op::Getfield ||
      isBetween(op, Op::Invokevirtual, Op::Invokedynamic)) {
    return typeOf(pushedDescriptor(at, pool)) == Type::Reference;
  }
  return op == Op::AconstNull || op == Op::Aload || op == Op::Aaload || isBetween(op, Op::New, Op::Anewarray) ||
         op == Op::Checkcast || op == Op::Multianewarray;
}

int monitorEffectOf(const Bytecode& at) {
  return at.rawOp() == Op::Monitorenter ? 1 : at.rawOp() == Op::Monitorexit ? -1 : 0;
}

// Finds the type of each local and stack slot. Where paths merge, a slot keeps its type only if all paths agree on it.
// Otherwise it becomes kNothing, which is safe because verified code cannot read such a slot.
//
// A Cell is a Type as slotTypesAt gives it. For the collector it is just a bool that says whether the slot is a
// reference.
template <typename Cell>
class SlotFlow {
 public:
  using State = std::vector<Cell>;

  SlotFlow(const Method& method, const ControlFlow& flow)
      : method_(method), flow_(flow), entries_(flow.blocks().size()) {
    State start;
    if (!method.access.isStatic()) pushValue(start, 1, true);
    for (std::string_view parameter : Parameters(method.descriptor->text())) {
      pushValue(start, slotsOf(typeOf(parameter)), typeOf(parameter) == Type::Reference);
    }
    start.resize(method.maxLocals, kNothing);
    merge(0, start);
    while (!worklist_.empty()) {
      int block = worklist_.back();
      worklist_.pop_back();
      flowThrough(block);
    }
  }

  [[nodiscard]] State before(int bci) const {
    int block = flow_.indexOfBlockAt(bci);
    State state = entries_[block].state;
    for (Bytecode at(method_.code(), flow_.blocks()[block].start); at.bci() < bci; at = at.next()) step(at, state);
    return state;
  }

 private:
  struct Entry {
    State state;
    bool isReached = false;
  };

  static constexpr Cell cellFor(Type type) {
    if constexpr (std::is_same_v<Cell, bool>)
      return type == Type::Reference;
    else
      return type;
  }
  static constexpr Cell kNothing = cellFor(Type::Void);

  static Cell firstCellOf(int width, bool isReference) {
    return cellFor(width == 2 ? Type::Long : isReference ? Type::Reference : Type::Int);
  }

  static void pushValue(State& state, int width, bool isReference) {
    if (width > 0) state.push_back(firstCellOf(width, isReference));
    if (width == 2) state.push_back(kNothing);
  }

  void merge(int bci, const State& incoming) {
    int block = flow_.indexOfBlockAt(bci);
    Entry& entry = entries_[block];
    bool changed = !entry.isReached;
    if (changed) entry = {incoming, true};
    for (size_t i = 0; i < std::min(incoming.size(), entry.state.size()); ++i) {
      if (entry.state[i] == kNothing || entry.state[i] == incoming[i]) continue;
      entry.state[i] = kNothing;
      changed = true;
    }
    if (changed) worklist_.push_back(block);
  }

  void flowThrough(int index) {
    const BasicBlock& block = flow_.blocks()[index];
    State state = entries_[index].state;
    for (Bytecode at(method_.code(), block.start); at.bci() < block.end; at = at.next()) {
      flow_.forEachHandlerOf(at, [&](const ExceptionHandler& handler) {
        // A handler starts with the same locals, and with only the exception on the stack.
        State caught(state.begin(), state.begin() + method_.maxLocals);
        pushValue(caught, 1, true);
        merge(handler.handler, caught);
      });
      step(at, state);
      at.forEachTarget([&](int target) { merge(target, state); });
      if (at.nextBci() == block.end && at.fallsThrough()) merge(block.end, state);
    }
  }

  void step(const Bytecode& at, State& state) const {
    auto [pops, pushes] = stackEffectOf(at, method_.pool());
    size_t base = state.size() - pops;
    if (isBetween(at.op(), Op::Istore, Op::Astore)) {
      state[at.local()] = firstCellOf(pops, at.op() == Op::Astore);
      if (pops == 2) state[at.local() + 1] = kNothing;
    } else if (isBetween(at.op(), Op::Dup, Op::Swap)) {
      State popped(state.end() - pops, state.end());
      state.resize(base);
      for (char source : stackShuffleOf(at.op())) state.push_back(popped[source - '0']);
      return;
    }
    state.resize(base);
    pushValue(state, pushes, pushes == 1 && pushesReference(at, method_.pool()));
  }

  const Method& method_;
  const ControlFlow& flow_;
  std::vector<Entry> entries_;
  std::vector<int> worklist_;
};

}  // namespace

StackEffect stackEffectOf(const Bytecode& at, const ConstantPool& pool) {
  Op op = at.op();
  if (infoOf(op).pops >= 0) return {infoOf(op).pops, infoOf(op).pushes};
  if (op == Op::Multianewarray) return {at.dimensions(), 1};
  std::string_view descriptor = pool.memberDescriptorText(at.poolIndex());
  if (op >= Op::Invokevirtual) {
    int receiver = op == Op::Invokestatic || op == Op::Invokedynamic ? 0 : 1;
    return {receiver + parameterSlots(descriptor), slotsOf(typeOf(returnDescriptor(descriptor)))};
  }
  int holder = op == Op::Getfield || op == Op::Putfield ? 1 : 0;
  int value = slotsOf(typeOf(descriptor));
  return op == Op::Getfield || op == Op::Getstatic ? StackEffect{holder, value} : StackEffect{holder + value, 0};
}

ControlFlow::ControlFlow(const Method& method) : method_(method) {
  findBlocks();
  int ownLock = method.access.isSynchronized() ? 1 : 0;
  monitorSlots_ = ownLock;
  reach(0, 0, ownLock);
  while (!worklist_.empty()) {
    int block = worklist_.back();
    worklist_.pop_back();
    flowThrough(blocks_[block]);
  }
  if (!structured_) monitorSlots_ = ownLock;
}

void ControlFlow::findBlocks() {
  constexpr uint8_t kStart = 1;
  constexpr uint8_t kHandler = 2;
  constexpr uint8_t kBackwardTarget = 4;
  std::vector<uint8_t> marks(method_.codeLength + 1);
  marks[0] = kStart;
  for (const ExceptionHandler& handler : method_.handlers()) marks[handler.handler] |= kHandler;
  for (Bytecode at(method_.code(), 0); !at.atEnd(); at = at.next()) {
    if (at.info().flow == Flow::Next) continue;
    marks[at.nextBci()] |= kStart;
    at.forEachTarget([&](int target) { marks[target] |= target <= at.bci() ? kBackwardTarget : kStart; });
  }
  for (int bci = 0; bci < method_.codeLength; ++bci) {
    if (marks[bci] == 0) continue;
    if (!blocks_.empty()) blocks_.back().end = bci;
    blocks_.push_back({.start = bci,
                       .end = method_.codeLength,
                       .isHandler = (marks[bci] & kHandler) != 0,
                       .isBackwardTarget = (marks[bci] & kBackwardTarget) != 0});
  }
}

int ControlFlow::indexOfBlockAt(int bci) const {
  auto after = std::upper_bound(blocks_.begin(), blocks_.end(), bci,
                                [](int key, const BasicBlock& block) { return key < block.start; });
  return static_cast<int>(after - blocks_.begin()) - 1;
}

// Records the depths at the start of a block. Verified code has the same stack depth on every path (JVMS 4.9.2), but
// nothing forces it to hold the same number of locks.
void ControlFlow::reach(int bci, int stackDepth, int monitorDepth) {
  int index = indexOfBlockAt(bci);
  BasicBlock& block = blocks_[index];
  if (block.isReachable()) {
    structured_ &= block.monitorDepth == monitorDepth;
    return;
  }
  block.stackDepth = stackDepth;
  block.monitorDepth = monitorDepth;
  worklist_.push_back(index);
}

void ControlFlow::flowThrough(const BasicBlock& block) {
  int ownLock = method_.access.isSynchronized() ? 1 : 0;
  int stack = block.stackDepth;
  int monitors = block.monitorDepth;
  for (Bytecode at(method_.code(), block.start); at.bci() < block.end; at = at.next()) {
    forEachHandlerOf(at, [&](const ExceptionHandler& handler) { reach(handler.handler, 1, monitors); });
    StackEffect effect = stackEffectOf(at, method_.pool());
    stack += effect.pushes - effect.pops;
    monitors += monitorEffectOf(at);
    monitorSlots_ = std::max(monitorSlots_, monitors);
    structured_ &= monitors >= ownLock;
    returnsWhileLocked_ |= isBetween(at.rawOp(), Op::Ireturn, Op::Return) && monitors > ownLock;
    if (at.nextBci() < block.end) continue;
    at.forEachTarget([&](int target) { reach(target, stack, monitors); });
    if (at.fallsThrough()) reach(block.end, stack, monitors);
  }
}

int ControlFlow::monitorDepthAt(int bci) const {
  if (!structured_ || monitorSlots_ == 0) return monitorSlots_;
  const BasicBlock& block = blocks_[indexOfBlockAt(bci)];
  int depth = block.monitorDepth;
  for (Bytecode at(method_.code(), block.start); at.bci() < bci; at = at.next()) depth += monitorEffectOf(at);
  return depth;
}

std::vector<bool> referenceSlotsAt(const Method& method, const ControlFlow& flow, int bci) {
  return SlotFlow<bool>(method, flow).before(bci);
}

std::vector<Type> slotTypesAt(const Method& method, const ControlFlow& flow, int bci) {
  return SlotFlow<Type>(method, flow).before(bci);
}

}  // namespace vm
