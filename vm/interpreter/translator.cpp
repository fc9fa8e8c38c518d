// Translates stack bytecode into three-address instructions, by simulating the operand stack:
//
//   iload 1; iconst_5; iadd; istore 2    =>    slot2 = slot1 + 5
//
// A load or a constant emits nothing. It pushes an Entry that says where the value can be found, and the instruction
// that pops the entry uses that as its operand. To "settle" an entry is to emit the move that puts the value in its own
// stack slot. That is needed at the end of a block, for the arguments of a call, and before a store to the local that
// the entry names. A result that is stored at once is written straight to its local.
#include "vm/interpreter/translator.h"

#include "vm/classes/loading.h"
#include "vm/interpreter/handlers.h"
#include "vm/interpreter/probes.h"
#include "vm/model/vm.h"
#include "vm/runtime/allocation.h"

namespace vm {
namespace {

class Translator {
 public:
  Translator(const Method& method, const ControlFlow& flow, bool fold)
      : method_(method),
        flow_(flow),
        fold_(fold),
        stackBase_(method.maxLocals + flow.monitorSlots()),
        at_(method.code(), 0) {
    out_.instructions.reserve(method.codeLength / 2 + 2);
    out_.absentSlots.reserve(method.codeLength / 2 + 2);
    stack_.reserve(method.maxStack);
  }

  Translation run() && {
    translateMethod();
    return std::move(out_);
  }

  std::vector<Operand> operandsDuring(size_t instruction) && {
    observed_ = instruction;
    translateMethod();
    return std::move(observedOperands_);
  }

 private:
  static constexpr size_t kNone = ~size_t{0};

  // One slot of the simulated stack. Its value is in the stack slot itself, in another slot (an alias), or a constant.
  struct Entry {
    enum class Kind : uint8_t { InPlace, Alias, Constant };

    Kind kind = Kind::InPlace;
    uint16_t slot = 0;  // of an alias: the slot that holds the value
    uint64_t bits = 0;
  };
  using Kind = Entry::Kind;

  void translateMethod() {
    if (method_.access.isSynchronized()) emit(methodLockHandler(), method_.maxLocals);
    if (method_.isWatched) emit(watchHandler(true));
    emitProbe(interest::kMethodEntry);
    for (const BasicBlock& block : flow_.blocks()) {
      if (block.isReachable()) translateBlock(block);
    }
  }

  [[gnu::cold]] void observeOperands() {
    for (size_t depth = 0; depth < stack_.size(); ++depth) {
      const Entry& entry = stack_[depth];
      if (entry.kind == Kind::Constant)
        observedOperands_.push_back({std::nullopt, {entry.bits}});
      else
        observedOperands_.push_back({entry.kind == Kind::Alias ? entry.slot : slotAt(depth), {}});
    }
  }

  void translateBlock(const BasicBlock& block) {
    stack_.assign(block.stackDepth, {});
    absent_ = 0;
    producer_ = kNone;
    monitorDepth_ = block.monitorDepth;
    blockEnd_ = block.end;
    for (at_ = Bytecode(method_.code(), block.start);; at_ = at_.next()) {
      emitProbe(interestsAt(at_.op()));
      translateBytecode();
      if (!fold_) settleAll();
      if (at_.nextBci() == block.end) break;
    }
    if (at_.info().flow == Flow::Next) settleAll();
  }

  Instruction& emit(Handler handler, int a = 0, int b = 0, int c = 0, uint32_t x = 0) {
    producer_ = kNone;
    if (out_.instructions.size() == observed_) observeOperands();
    out_.absentSlots.push_back(absent_);
    return out_.instructions.emplace_back(Instruction{lowAddress(handler), static_cast<uint16_t>(at_.bci()),
                                                      static_cast<uint16_t>(a), static_cast<uint16_t>(b),
                                                      static_cast<uint16_t>(c), x});
  }

  void emitProbe(uint32_t interests) {
    if (!fold_ && theVm.settings.isDebuggable) emit(probeHandler(), 0, slotAt(stack_.size()), 0, interests);
  }

  // For an instruction whose result, of `width` slots, goes on the stack through operand a.
  void produce(int width, Handler handler, int b = 0, int c = 0, uint32_t x = 0) {
    emit(handler, slotAt(stack_.size()), b, c, x);
    for (int i = 0; i < width; ++i) push({});
    if (width > 0 && fold_) producer_ = out_.instructions.size() - 1;
  }

  [[nodiscard]] int slotAt(size_t depth) const { return stackBase_ + static_cast<int>(depth); }

  void setAbsent(size_t depth, bool isAbsent) {
    if (depth < kFoldableDepth) absent_ = (absent_ & ~(uint64_t{1} << depth)) | uint64_t{isAbsent} << depth;
  }

  void push(Entry entry) {
    stack_.push_back(entry);
    setAbsent(stack_.size() - 1, entry.kind != Kind::InPlace);
    if (stack_.size() > kFoldableDepth) settle(stack_.size() - 1, stack_.size());
  }

  void pushValue(Entry entry, int width) {
    push(entry);
    if (width == 2) push({});
  }

  template <typename T>
  void pushConstant(T value) {
    // Ints are widened, so that one test tells whether a constant fits an immediate.
    if constexpr (std::is_same_v<T, int32_t>)
      pushValue({Kind::Constant, 0, static_cast<uint64_t>(int64_t{value})}, 1);
    else
      pushValue({Kind::Constant, 0, Slot::of(value).bits}, sizeof(T) / 4);
  }

  void emitCopy(int target, const Entry& entry) {
    if (entry.kind == Kind::Constant)
      emit(constantHandler(), target).setWide(entry.bits);
    else
      emit(moveHandler(1), target, entry.slot);
  }

  void markSettled(size_t depth) {
    stack_[depth] = {};
    setAbsent(depth, false);
  }

  void settle(size_t from, size_t to) {
    constexpr size_t kWidestMove = 3;
    for (size_t depth = from; depth < to; ++depth) {
      if (stack_[depth].kind == Kind::InPlace) continue;
      size_t count = 0;
      while (count < kWidestMove && depth + count < to && stack_[depth + count].kind == Kind::Alias) ++count;
      if (count < 2)
        emitCopy(slotAt(depth), stack_[depth]);
      else
        emit(moveHandler(static_cast<int>(count)), slotAt(depth), stack_[depth].slot, stack_[depth + 1].slot,
             stack_[depth + count - 1].slot);
      for (size_t i = 0; i < std::max<size_t>(count, 1); ++i) markSettled(depth + i);
    }
  }

  void settleAll() { settle(0, std::min(stack_.size(), kFoldableDepth)); }

  void settleAliasesOf(int local, int width) {
    for (size_t depth = 0; depth < std::min(stack_.size(), kFoldableDepth); ++depth) {
      const Entry& entry = stack_[depth];
      if (entry.kind == Kind::Alias && local <= entry.slot && entry.slot < local + width) settle(depth, depth + 1);
    }
  }

  // Returns the slot that holds the stack entry at `depth`. A constant has no slot until it is settled.
  int operandAt(size_t depth) {
    if (stack_[depth].kind == Kind::Constant) settle(depth, depth + 1);
    return stack_[depth].kind == Kind::Alias ? stack_[depth].slot : slotAt(depth);
  }

  // Leaves absent_ unchanged, because a frame map describes the stack as it was before the instruction.
  void drop(size_t slots) { stack_.resize(stack_.size() - slots); }

  int pop(int width = 1) {
    int slot = operandAt(stack_.size() - width);
    drop(width);
    return slot;
  }

  // Pops the top value only if it is a constant that fits in T.
  template <typename T>
  std::optional<T> popImmediate(int width) {
    const Entry& entry = stack_[stack_.size() - width];
    auto value = static_cast<T>(entry.bits);
    if (entry.kind != Kind::Constant || value != static_cast<int64_t>(entry.bits)) return std::nullopt;
    drop(width);
    return value;
  }

  // The next opcode, if it may be fused with the current one. Otherwise Nop.
  [[nodiscard]] Op followingOp() const { return fold_ && at_.nextBci() < blockEnd_ ? at_.next().op() : Op::Nop; }

  void storeLocal(int local, int width) {
    size_t depth = stack_.size() - width;
    Entry value = stack_[depth];
    drop(width);
    settleAliasesOf(local, width);
    if (value.kind != Kind::InPlace) return emitCopy(local, value);
    if (producer_ == kNone || out_.instructions[producer_].a != slotAt(depth)) {
      emit(moveHandler(1), local, slotAt(depth));
      return;
    }
    // The previous instruction computed this value, so make it write to the local instead of the stack.
    out_.instructions[producer_].a = local;
    producer_ = kNone;
  }

  // An iinc that is followed by a backward goto, as at the end of a for loop, is fused with it into one instruction.
  void incrementLocal() {
    int local = at_.local();
    int amount = at_.increment();
    settleAliasesOf(local, 1);
    if (followingOp() != Op::Goto || at_.next().target() > at_.bci()) {
      emit(immediateHandler(Op::Iadd), local, local, 0, amount);
      return;
    }
    at_ = at_.next();
    settleAll();
    emit(loopHandler(true), at_.target(), local, amount);
    setTarget({at_.target()});
  }

  void duplicate(size_t count) {
    for (size_t i = 0; i < count; ++i) {
      size_t depth = stack_.size() - count;
      push(stack_[depth].kind == Kind::InPlace ? Entry{Kind::Alias, static_cast<uint16_t>(slotAt(depth))}
                                               : stack_[depth]);
    }
  }

  void shuffle(Op op) {
    size_t depth = stack_.size() - infoOf(op).pops;
    settle(depth, stack_.size());
    emit(shuffleHandler(op), slotAt(depth));
    for (int i = infoOf(op).pops; i < infoOf(op).pushes; ++i) push({});
  }

  void binary(Op op) {
    const OpcodeInfo& info = infoOf(op);
    // A comparison has two operands of equal width. Otherwise the left operand is as wide as the result, but the right
    // may be narrower, as in lshl.
    int leftWidth = op >= Op::Lcmp ? info.pops / 2 : info.pushes;
    int rightWidth = info.pops - leftWidth;
    if (op >= Op::Lcmp && isBetween(followingOp(), Op::Ifeq, Op::Ifle)) {
      return compareAndBranch(op, at_.next(), leftWidth, true);
    }
    std::optional<int32_t> immediate =
        immediateHandler(op) == nullptr ? std::nullopt : popImmediate<int32_t>(rightWidth);
    int right = immediate ? 0 : pop(rightWidth);
    int left = pop(leftWidth);
    produce(info.pushes, immediate ? immediateHandler(op) : binaryHandler(op), left, right, immediate.value_or(0));
  }

  void setTarget(Target target) { out_.branches.emplace_back(out_.instructions.size() - 1, target); }

  void jump(int target) {
    emit(target <= at_.bci() ? loopHandler(false) : jumpHandler(), target);
    setTarget({target});
  }

  void compareAndBranch(Op comparison, const Bytecode& branch, int width, bool hasTwoOperands) {
    constexpr int kConditionCount = 6;
    Op first = branch.op() >= Op::Ifnull ? Op::Ifnull : Op::Ifeq;
    // The opcodes from ifeq to if_acmpne repeat the conditions in the same order, and so do ifnull and ifnonnull.
    auto condition = static_cast<Condition>(distance(first, branch.op()) % kConditionCount);
    bool takesImmediate = comparison == Op::Iload || comparison == Op::Aload || comparison == Op::Lcmp;
    std::optional<int16_t> immediate = !hasTwoOperands  ? std::optional<int16_t>(0)
                                       : takesImmediate ? popImmediate<int16_t>(width)
                                                        : std::nullopt;
    int right = immediate ? *immediate : pop(width);
    int left = pop(width);
    settleAll();
    // Only the loop handler polls and counts back edges. So a backward branch becomes the opposite branch, forwards
    // over a backward jump.
    bool isBackward = branch.target() <= branch.bci();
    if (isBackward) condition = opposite(condition);
    emit(immediate ? immediateBranchHandler(comparison, condition) : branchHandler(comparison, condition), 0, left,
         right);
    setTarget({isBackward ? branch.nextBci() : branch.target()});
    at_ = branch;
    if (isBackward) jump(branch.target());
  }

  void translateSwitch() {
    int key = pop();
    settleAll();
    Translation::Switch table{out_.instructions.size()};
    emit(switchHandler(at_.op()), 0, key);
    // A backward case goes through a jump that is emitted after the switch, so that it polls and counts too.
    auto targetFor = [&](int bci) {
      if (bci > at_.bci()) return Target{bci};
      jump(bci);
      return Target{static_cast<int>(out_.instructions.size()) - 1, true};
    };
    table.fallback = targetFor(at_.target());
    for (int i = 0; i < at_.caseCount(); ++i) table.cases.emplace_back(at_.caseKey(i), targetFor(at_.caseTarget(i)));
    out_.switches.push_back(std::move(table));
  }

  void loadPoolConstant() {
    const ConstantPool& pool = method_.pool();
    uint16_t index = at_.poolIndex();
    Tag tag = pool.tag(index);
    if (tag == Tag::Integer || tag == Tag::Float) return pushConstant(static_cast<int32_t>(pool.bits32(index)));
    if (tag == Tag::Long || tag == Tag::Double) return pushConstant(pool.bits64(index));
    produce(at_.info().pushes, resolvingHandler());
  }

  void accessField(Op op) {
    int width = slotsOf(typeOf(method_.pool().memberDescriptorText(at_.poolIndex())));
    if (op == Op::Getstatic || op == Op::Getfield)
      return produce(width, resolvingHandler(), 0, op == Op::Getfield ? pop() : 0);
    int value = pop(width);
    emit(resolvingHandler(), value, 0, op == Op::Putfield ? pop() : 0);
  }

  void call() {
    auto [pops, pushes] = stackEffectOf(at_, method_.pool());
    size_t base = stack_.size() - pops;
    int first = slotAt(base);
    if (pops > 0) {
      // The call's handler copies the first argument itself, so only the other arguments need moves.
      settle(base + 1, stack_.size());
      first = operandAt(base);
      markSettled(base);
    }
    drop(pops);
    produce(pushes, resolvingCallHandler(), slotAt(base), first);
  }

  void accessArray(Op op) {
    bool isStore = op >= Op::Iastore;
    Type element = kOpcodeTypes[distance(isStore ? Op::Iastore : Op::Iaload, op)];
    int value = isStore ? pop(slotsOf(element)) : 0;
    int index = pop();
    int array = pop();
    if (isStore)
      emit(arrayStoreHandler(element), value, array, index);
    else
      produce(slotsOf(element), arrayLoadHandler(element), array, index);
  }

  void lock() {
    if (flow_.recordsLocks())
      emit(objectHandler(Op::Monitorenter), method_.maxLocals + monitorDepth_++, pop());
    else
      emit(unframedLockHandler(Op::Monitorenter), 0, pop());
  }

  void unlock() {
    int firstRecord = method_.maxLocals + (method_.access.isSynchronized() ? 1 : 0);
    if (flow_.recordsLocks())
      emit(objectHandler(Op::Monitorexit), method_.maxLocals + --monitorDepth_, pop(), firstRecord);
    else
      emit(unframedLockHandler(Op::Monitorexit), 0, pop());
  }

  void newMultiArray() {
    size_t base = stack_.size() - at_.dimensions();
    settle(base, stack_.size());
    drop(at_.dimensions());
    produce(1, resolvingHandler(), slotAt(base), at_.dimensions());
  }

  // Handles the opcodes that come in numeric ranges. Each test relies on the earlier tests having failed.
  void translateFamily(Op op, const OpcodeInfo& info) {
    if (op <= Op::Iconst5 || op == Op::Bipush || op == Op::Sipush) return pushConstant(at_.constant());
    if (op <= Op::Lconst1) return pushConstant<int64_t>(distance(Op::Lconst0, op));
    if (op <= Op::Fconst2) return pushConstant(static_cast<float>(distance(Op::Fconst0, op)));
    if (op <= Op::Dconst1) return pushConstant(static_cast<double>(distance(Op::Dconst0, op)));
    if (op <= Op::Ldc2W) return loadPoolConstant();
    if (op <= Op::Aload) return pushValue({Kind::Alias, static_cast<uint16_t>(at_.local())}, info.pushes);
    if (isBetween(op, Op::Istore, Op::Astore)) return storeLocal(at_.local(), info.pops);
    if (op <= Op::Sastore) return accessArray(op);
    if (op <= Op::Swap) return shuffle(op);
    if (Handler unary = unaryHandler(op)) return produce(info.pushes, unary, pop(info.pops));
    if (op <= Op::Dcmpg) return binary(op);
    if (info.flow == Flow::Branch)
      return compareAndBranch(op <= Op::IfIcmple ? Op::Iload : Op::Aload, at_, 1, info.pops == 2);
    if (isBetween(op, Op::Getstatic, Op::Putfield)) return accessField(op);
    if (isBetween(op, Op::Invokevirtual, Op::Invokedynamic)) return call();
    VM_CHECK(isBetween(op, Op::Ireturn, Op::Return));
    translateReturn(op == Op::Return ? 0 : pop(info.pops));
  }

  void translateReturn(int value) {
    if (flow_.recordsLocks() && monitorDepth_ > (method_.access.isSynchronized() ? 1 : 0)) {
      emit(objectHandler(Op::Return), 0);
      return;
    }
    if (!flow_.recordsLocks()) emit(unframedLockHandler(Op::Return), 0);
    if (method_.isWatched) emit(watchHandler(false));
    emit(returnHandler(method_.returnType, method_.access.isSynchronized()), 0, value, method_.maxLocals);
  }

  void translateBytecode() {
    Op op = at_.op();
    switch (op) {
      case Op::Nop:
        break;
      case Op::AconstNull:
        pushConstant(0);
        break;
      case Op::Pop:
      case Op::Pop2:
        drop(infoOf(op).pops);
        break;
      case Op::Dup:
      case Op::Dup2:
        duplicate(infoOf(op).pops);
        break;
      case Op::Iinc:
        incrementLocal();
        break;
      case Op::Goto:
        settleAll();
        jump(at_.target());
        break;
      case Op::Tableswitch:
      case Op::Lookupswitch:
        translateSwitch();
        break;
      case Op::New:
        produce(1, resolvingHandler());
        break;
      case Op::Newarray:
        produce(1, newArrayHandler(), pop(), 0, lowAddress(&primitiveArrayClass(at_.newArrayType())));
        break;
      case Op::Anewarray:
      case Op::Instanceof:
        produce(1, resolvingHandler(), pop());
        break;
      case Op::Multianewarray:
        newMultiArray();
        break;
      case Op::Checkcast:
        emit(resolvingHandler(), 0, operandAt(stack_.size() - 1));
        break;
      case Op::Arraylength:
        produce(1, objectHandler(op), pop());
        break;
      case Op::Monitorenter:
        lock();
        break;
      case Op::Monitorexit:
        unlock();
        break;
      case Op::Athrow:
        emit(objectHandler(op), 0, pop());
        break;
      default:
        translateFamily(op, infoOf(op));
    }
  }

  const Method& method_;
  const ControlFlow& flow_;
  bool fold_;
  int stackBase_;
  Bytecode at_;
  int blockEnd_ = 0;
  int monitorDepth_ = 0;
  std::vector<Entry> stack_;
  uint64_t absent_ = 0;      // the current value for Translation::absentSlots
  size_t producer_ = kNone;  // the last instruction, if its result can still be redirected
  Translation out_;
  size_t observed_ = kNone;  // the instruction that operandsDuring asks about
  std::vector<Operand> observedOperands_;
};

}  // namespace

Translation translate(const Method& method, const ControlFlow& flow, bool fold) {
  return Translator(method, flow, fold).run();
}

std::vector<Operand> operandsDuring(const Method& method, const ControlFlow& flow, bool fold, size_t instruction) {
  return Translator(method, flow, fold).operandsDuring(instruction);
}

}  // namespace vm
