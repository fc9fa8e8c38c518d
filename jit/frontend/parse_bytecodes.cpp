// The dispatch on opcodes, and the bytecodes for constants, locals, the stack, arithmetic and branches. Related opcodes
// are numbered in regular families (JVMS 7), so an opcode's distance from the first of its family gives its operation
// and its type.
#include <cmath>
#include <numeric>

#include "jit/frontend/parser.h"
#include "jit/library/runtime_calls.h"
#include "vm/runtime/mirrors.h"

namespace jit {
namespace {

using Code = vm::Op;

constexpr float kBackwardBranchLikelihood = 0.9F;  // when there is no profile

// A family repeats int, long, float and double; with a stride of 2, only int and long.
Type typeInFamily(Code first, Code op, int stride = 1) {
  return typeOf(vm::kOpcodeTypes[vm::distance(first, op) % (4 / stride)]);
}

}  // namespace

const uint32_t* Parser::counters(Counter kind, size_t words) { return profile_.countersToFill(kind, bci_, words); }

void Parser::count(const uint32_t* counters, size_t index) {
  if (counters != nullptr) builder_.addToProfile(Op::Count, counters + index);
}

void Parser::weighProfile(Counter kind, float weight) {
  Compilation& compilation = builder_.compilation;
  if (!compilation.isHot()) return;
  compilation.profiledWeight += weight * builder_.block->frequency;
  if (!profile_.wasProbed(kind, bci_)) compilation.unprobedWeight += weight * builder_.block->frequency;
}

void Parser::parseConstant() {
  const vm::ConstantPool& pool = method_.pool();
  const uint16_t index = at().poolIndex();
  switch (pool.tag(index)) {
    case vm::Tag::Integer:
      return push(graph_.constant(Type::I32, pool.bits32(index)));
    case vm::Tag::Float:
      return push(graph_.constant(Type::F32, pool.bits32(index)));
    case vm::Tag::Long:
      return push(graph_.constant(Type::I64, static_cast<int64_t>(pool.bits64(index))));
    case vm::Tag::Double:
      return push(graph_.constant(Type::F64, static_cast<int64_t>(pool.bits64(index))));
    default:
      break;
  }
  const vm::Root* root = vm::peekConstant(method_.version(), index);
  if (root == nullptr) return deoptimize(Reason::Unresolved);
  const Type type =
      pool.tag(index) == vm::Tag::Dynamic ? typeOf(vm::typeOf(pool.memberDescriptorText(index))) : Type::Ref;
  push(type == Type::Ref ? builder_.constant(root->load())
                         : graph_.constant(type, static_cast<int64_t>(vm::unbox(root->load()).bits)));
}

void Parser::parseStackOperation(Code op) {
  if (op <= Code::Pop2) {
    stackDepth_ -= op == Code::Pop ? 1 : 2;
  } else if (op == Code::Swap) {
    std::swap(stack(stackDepth_ - 1), stack(stackDepth_ - 2));
  } else {
    // dup, dup_x1 and dup_x2 copy one slot to below 0, 1 or 2 others. The three forms of dup2 follow, and copy two.
    const int copied = vm::distance(Code::Dup, op) / 3 + 1;
    const int skipped = vm::distance(Code::Dup, op) % 3;
    Node** top = &stack(stackDepth_);
    std::copy_backward(top - copied - skipped, top, top + copied);
    if (skipped != 0) std::copy_n(top, copied, top - copied - skipped);
    stackDepth_ += copied;
  }
}

void Parser::parseArithmetic(Code op) {
  if (op >= Code::Ishl) {
    static constexpr Op kOps[] = {Op::Shl, Op::Sar, Op::Shr, Op::And, Op::Or, Op::Xor};
    const Type type = typeInFamily(Code::Ishl, op, 2);
    Node* b = pop(op <= Code::Lushr ? Type::I32 : type);
    return push(builder_.binary(kOps[vm::distance(Code::Ishl, op) / 2], pop(type), b));
  }
  static constexpr Op kOps[] = {Op::Add, Op::Sub, Op::Mul, Op::Div, Op::Rem, Op::Neg};
  const Op operation = kOps[vm::distance(Code::Iadd, op) / 4];
  const Type type = typeInFamily(Code::Iadd, op);
  Node* b = pop(type);
  if (operation == Op::Neg) return push(builder_.emit(Op::Neg, type, {b}));
  Node* a = pop(type);
  if (operation == Op::Rem && isFloat(type)) return continueWith(remainderOf(builder_, a, b));
  if (operation >= Op::Div && isInteger(type)) b = check({Cond::Ne, b, graph_.constant(type, 0)}, kDivisionByZeroMaker);
  push(builder_.binary(operation, a, b));
}

void Parser::parseConversion(Code op) {
  if (op >= Code::I2b)
    return push(
        builder_.extend(op == Code::I2b ? Access::I8 : (op == Code::I2c ? Access::U16 : Access::I16), pop(Type::I32)));
  // Each of the four types has three conversions, to the other types in order.
  const int from = vm::distance(Code::I2l, op) / 3;
  const int other = vm::distance(Code::I2l, op) % 3;
  Node* value = pop(typeOf(vm::kOpcodeTypes[from]));
  push(builder_.convert(typeOf(vm::kOpcodeTypes[other < from ? other : other + 1]), value));
}

void Parser::parseComparison(Code op) {
  const Type type = op == Code::Lcmp ? Type::I64 : (op <= Code::Fcmpg ? Type::F32 : Type::F64);
  Node* b = pop(type);
  Node* comparison = graph_.make(Op::Compare, Type::I32, {pop(type), b});
  comparison->threeWay().ifUnordered = op == Code::Fcmpg || op == Code::Dcmpg ? 1 : -1;
  comparison = builder_.add(comparison);
  const vm::Op next = at().next().op();
  if (!vm::isBetween(next, Code::Ifeq, Code::Ifle) || !joinNextBranch()) return push(comparison);
  parseBranch({static_cast<Cond>(vm::distance(Code::Ifeq, next)), comparison, graph_.i32(0)});
}

// If the branch becomes a guard, that resumes at the current bytecode. So no frame state holds the current bytecode's
// result, which need never be computed.
bool Parser::joinNextBranch() {
  if (at().nextBci() == shape_.blocks()[blockIndex_].end) return false;
  stateBefore();
  bci_ = at().nextBci();
  return true;
}

void Parser::parseIf(Code op) {
  Condition condition{};
  if (op == Code::Ifnull || op == Code::Ifnonnull) {
    condition = {op == Code::Ifnull ? Cond::Eq : Cond::Ne, popSlot(), graph_.null()};
  } else {
    Node* b = op <= Code::Ifle ? graph_.i32(0) : popSlot();
    constexpr int kComparisons = 6;  // Cond lists them in the order of ifeq to ifle, which the later opcodes repeat
    condition = {static_cast<Cond>(vm::distance(Code::Ifeq, op) % kComparisons), popSlot(), b};
  }
  parseBranch(condition);
}

void Parser::parseBranch(const Condition& condition) {
  const int targets[] = {at().target(), at().nextBci()};
  const Successors odds =
      profile_.successorsAt(bci_, 2, stateBefore_ != nullptr ? static_cast<int>(stateBefore_->bci) : bci_);
  const float guess = targets[0] <= bci_ ? kBackwardBranchLikelihood : kEvenOdds;
  const float likelihood = odds.isKnown() ? odds.likelihood(0) : guess;
  if (const bool isNeverTaken = odds.isNeverTaken(0); isNeverTaken || odds.isNeverTaken(1)) {
    const std::optional<bool> known = builder_.decide(condition);
    if (!known) {
      builder_.guard(simplify(isNeverTaken ? condition.negated() : condition), Reason::Unreached, stateBefore());
      return goTo(targets[isNeverTaken ? 1 : 0]);
    }
    if (prunesConstantBranches_ && *known == isNeverTaken) return deoptimize(Reason::Unreached);
  }
  weighProfile(Counter::Successors, 1);
  const uint32_t* counts = counters(Counter::Successors, 2);
  const Builder::Fork fork = builder_.fork(condition, likelihood);
  const int depth = stackDepth_;
  for (const int path : {0, 1}) {
    builder_.block = path == 0 ? fork.ifTrue : fork.ifFalse;
    if (builder_.block == nullptr) continue;
    stackDepth_ = depth;
    count(counts, path);
    goTo(targets[path]);
  }
}

void Parser::parseSwitch() {
  const vm::Bytecode code = at();
  Node* key = popSlot();
  const std::vector<int> targets = successorsOf(code);

  // The table is a sorted list of ranges of keys. Each case gives the first key of its range, and a gap between the
  // keys of the bytecode becomes a range that goes to the default target.
  SwitchTable table;
  List<SwitchCase>& cases = table.cases;
  auto addCase = [&](int32_t first, int target) {
    const auto successor =
        static_cast<uint32_t>(std::lower_bound(targets.begin(), targets.end(), target) - targets.begin());
    if (!cases.empty() && cases.back().first == first) cases.truncate(cases.size() - 1);
    if (cases.empty() || cases.back().successor != successor) cases.push(graph_.arena, {first, successor});
  };
  addCase(INT32_MIN, code.target());
  for (int i = 0, count = code.caseCount(); i < count; ++i) {
    addCase(code.caseKey(i), code.caseTarget(i));
    if (code.caseKey(i) != INT32_MAX) addCase(code.caseKey(i) + 1, code.target());
  }
  if (targets.size() == 1) return goTo(targets[0]);
  if (key->isConst()) return goTo(targets[table.successorFor(key->bits())]);

  const Successors odds = profile_.successorsAt(bci_, targets.size(), bci_);
  weighProfile(Counter::Successors, 1);
  const uint32_t* counts = counters(Counter::Successors, targets.size());
  std::vector<float> likelihoods(targets.size());
  for (size_t i = 0; i < targets.size(); ++i) likelihoods[i] = odds.likelihood(i);
  if (counts == nullptr && odds.isKnown()) testUsualKeys(key, table, targets, likelihoods);
  if (builder_.block == nullptr) return;
  Block* from = builder_.block;
  builder_.emit(Op::Switch, Type::Void, {key})->switchTable() = table;
  for (size_t i = 0; i < targets.size(); ++i) {
    Block* successor = builder_.block = graph_.newBlock();
    graph_.link(from, successor);
    successor->setDominator(from);
    successor->likelihood = likelihoods[i];
    successor->frequency = from->frequency * successor->likelihood;
    count(counts, i);
    odds.isNeverTaken(i) ? deoptimize(Reason::Unreached) : goTo(targets[i]);
  }
}

// A key that takes most of a switch's runs gets a comparison of its own, before the jump table or search.
void Parser::testUsualKeys(Node* key, const SwitchTable& table, const std::vector<int>& targets,
                           std::vector<float>& likelihoods) {
  constexpr float kLeastShare = 0.6F;
  constexpr int kMostKeys = 2;
  const int depth = stackDepth_;
  for (int tested = 0; tested < kMostKeys && builder_.block != nullptr; ++tested) {
    const auto usual = static_cast<uint32_t>(std::ranges::max_element(likelihoods) - likelihoods.begin());
    const int32_t* only = table.onlyKeyOf(usual);
    if (likelihoods[usual] < kLeastShare || only == nullptr) return;
    const Builder::Fork fork = builder_.fork({Cond::Eq, key, graph_.i32(*only)}, likelihoods[usual]);
    if ((builder_.block = fork.ifTrue) != nullptr) goTo(targets[usual]);
    builder_.block = fork.ifFalse;
    stackDepth_ = depth;
    likelihoods[usual] = 0;
    const float rest = std::accumulate(likelihoods.begin(), likelihoods.end(), std::numeric_limits<float>::min());
    for (float& each : likelihoods) each /= rest;
  }
}

void Parser::parseBytecode() {
  const vm::Bytecode code = at();
  const Code op = code.op();
  // clang-format off
  switch (op) {
    case Code::Nop: return;
    case Code::AconstNull: return push(graph_.null());
    case Code::IconstM1 ... Code::Iconst5: case Code::Bipush: case Code::Sipush: return push(graph_.i32(code.constant()));
    case Code::Lconst0 ... Code::Lconst1: return push(graph_.i64(vm::distance(Code::Lconst0, op)));
    case Code::Fconst0 ... Code::Fconst2: return push(graph_.f32(static_cast<float>(vm::distance(Code::Fconst0, op))));
    case Code::Dconst0 ... Code::Dconst1: return push(graph_.f64(vm::distance(Code::Dconst0, op)));
    case Code::Ldc ... Code::Ldc2W: return parseConstant();
    case Code::Iload ... Code::Aload: return push(local(code.local()));
    case Code::Istore ... Code::Astore: local(code.local()) = pop(typeOf(vm::kOpcodeTypes[vm::distance(Code::Istore, op)])); return;
    case Code::Iaload ... Code::Saload: case Code::Iastore ... Code::Sastore: case Code::Arraylength: return parseArrayAccess(op);
    case Code::Pop ... Code::Swap: return parseStackOperation(op);
    case Code::Iadd ... Code::Lxor: return parseArithmetic(op);
    case Code::Iinc: local(code.local()) = builder_.binary(Op::Add, local(code.local()), graph_.i32(code.increment())); return;
    case Code::I2l ... Code::I2s: return parseConversion(op);
    case Code::Ifeq ... Code::IfAcmpne: case Code::Ifnull: case Code::Ifnonnull: return parseIf(op);
    case Code::Goto: return goTo(code.target());
    case Code::Tableswitch: case Code::Lookupswitch: return parseSwitch();
    case Code::Ireturn ... Code::Areturn: return parseReturn(pop(typeOf(method_.returnType)));
    case Code::Return: return parseReturn(nullptr);
    case Code::Getstatic ... Code::Putfield: return parseField(op);
    case Code::Invokevirtual ... Code::Invokedynamic: return parseInvoke(op);
    case Code::New: return parseNew();
    case Code::Newarray: case Code::Anewarray: return parseNewArray(op);
    case Code::Multianewarray: return parseMultiArray();
    case Code::Athrow: return parseThrow();
    case Code::Checkcast: case Code::Instanceof: return parseTypeTest(op);
    case Code::Lcmp ... Code::Dcmpg: return parseComparison(op);
    // clang-format on
    case Code::Monitorenter: {
      Node* object = popSlot();
      checkNotNull(object);
      return lock(object, code.nextBci());
    }
    case Code::Monitorexit:
      if (monitorCount_ == (method_.access.isSynchronized() ? 1 : 0)) return deoptimize(Reason::Uncounted);
      speculate({Cond::Eq, popSlot(), monitor(monitorCount_ - 1)}, Reason::Uncounted);
      unlock();
      if (builder_.isOptimizing()) checkpoint(makeState(code.nextBci(), Resume::Reexecute, stackDepth_));
      return;
    default:
      builder_.compilation.failure = "it has a bytecode that only the interpreter knows";
  }
}

}  // namespace jit
