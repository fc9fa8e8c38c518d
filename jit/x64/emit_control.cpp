// Tests, branches, guards, switches and calls.
#include "jit/x64/emitter.h"

namespace jit {

using x86::CondCode;

// Not for equality of floats, which takes two flags.
CondCode Emitter::emitCompare(Cond cond) {
  if (isFloat(node_->in(0)->type)) {
    const InstId compare = node_->in(0)->type == Type::F64 ? Inst::kIdVucomisd : Inst::kIdVucomiss;
    emit(compare, xmm(0), operand(1));  // lowering has turned "less" round
    switch (cond) {
      case Cond::Gt:
        return CondCode::kA;
      case Cond::Le:
        return CondCode::kBE;
      case Cond::OrderedGe:
        return CondCode::kAE;
      case Cond::UnorderedLt:
        return CondCode::kB;
      default:
        return cond == Cond::Eq ? CondCode::kE : CondCode::kNE;
    }
  }
  Operand left = operand(0);
  const Operand right = operand(1);
  if (left.isMem() && right.isMem()) {
    const x86::Gp scratch = general(Location::inRegister(kRax), node_->in(0)->type);
    mov(scratch, left.as<x86::Mem>());
    left = scratch;
  }
  if (cond == Cond::NoBits || cond == Cond::SomeBits) {
    right.isMem() ? emit(Inst::kIdTest, right, left) : emit(Inst::kIdTest, left, right);
    return cond == Cond::NoBits ? CondCode::kE : CondCode::kNE;
  }
  left.isReg() && node_->in(1)->isConst(0) ? emit(Inst::kIdTest, left, left) : emit(Inst::kIdCmp, left, right);
  static constexpr CondCode kCodes[] = {CondCode::kE,  CondCode::kNE, CondCode::kL,  CondCode::kGE, CondCode::kG,
                                        CondCode::kLE, CondCode::kB,  CondCode::kAE, CondCode::kA,  CondCode::kBE};
  return kCodes[static_cast<size_t>(cond)];
}

// Returns the flags that mean yes.
CondCode Emitter::emitArrayTest() {
  static_assert(offsetof(gc::Shape, kind) == 0 && offsetof(gc::Shape, elementShift) == 2);
  constexpr uint32_t kKindAndShift = 0xff00ff;
  mov(x86::eax, inObject(gp(0), 0, 4));
  if (static_cast<ArrayKind>(node_->in(1)->value) != ArrayKind::Bytes) {
    cmp(x86::byte_ptr(x86::rax), static_cast<int>(gc::ShapeKind::ReferenceArray));
    return CondCode::kAE;
  }
  mov(x86::eax, field32(x86::rax, 0));
  and_(x86::eax, kKindAndShift);
  cmp(x86::eax, static_cast<int>(gc::ShapeKind::PrimitiveArray));
  return CondCode::kE;
}

void Emitter::jumpIf(Cond cond, const Label& target) {
  if (cond == Cond::IsArray || cond == Cond::NotArray) {
    const CondCode isArray = emitArrayTest();
    j(cond == Cond::IsArray ? isArray : x86::negateCond(isArray), target);
    return;
  }
  if (isTypeTest(cond)) return emitTypeTest(cond, target);
  const CondCode code = emitCompare(cond);
  if (!isFloat(node_->in(0)->type) || (cond != Cond::Eq && cond != Cond::Ne)) {
    j(code, target);
    return;
  }
  const Label skip = newLabel();
  cond == Cond::Eq ? short_().jp(skip) : jp(target);
  j(code, target);
  bind(skip);
}

void Emitter::emitTypeTest(Cond cond, const Label& target) {
  const bool onSuccess = isPositive(cond);
  const Cond test = onSuccess ? cond : negate(cond);
  const Label next = newLabel();
  const Label yes = onSuccess ? target : next;
  const Label no = onSuccess ? next : target;
  const x86::Gp subject = gp(0);
  const Node* wanted = node_->in(1);
  auto loadClass = [this, test, subject] {
    test == Cond::Subclass ? mov(x86::eax, subject) : mov(x86::eax, inObject(subject, 0, 4));
  };
  auto searchOutOfLine = [&] {
    return outOfLine([=, this] {
      vmovd(x86::xmm15, gpOrScratch(wanted));
      loadClass();
      callFixed(stubs().isSubclass);
      x86::Assembler::test(x86::eax, x86::eax);
      jnz(yes);
      jmp(no);
    });
  };
  if (test == Cond::InstanceOf || test == Cond::CastsTo) {
    if (node_->value == 0) {  // lowering sets it if the object is known not to be null
      x86::Assembler::test(subject, subject);
      jz(test == Cond::CastsTo ? yes : no);
    }
  }
  const auto* type = wanted->constantClass();
  const bool isLeaf = type != nullptr && !type->isArray() && type->access.isFinal();
  if (test == Cond::HasClass || (isLeaf && test != Cond::Subclass)) {
    emit(Inst::kIdCmp, inObject(subject, 0, 4), operand(1));
  } else if (type != nullptr && type->displayIndex != vm::Class::kNotInDisplay) {
    loadClass();
    cmp(field32(x86::rax, offsetof(vm::Class, display) + size_t{4} * type->displayIndex), wanted->value);
  } else if (type != nullptr && type->isInterface() && test != Cond::Subclass) {
    const x86::Gp slot = temporary(0).r32();
    loadClass();
    mov(slot, field32(x86::rax, offsetof(vm::Class, interfaceMask)));
    mov(x86::eax, field32(x86::rax, offsetof(vm::Class, interfaceTable)));
    and_(slot, static_cast<int32_t>(type->interfaceHash));
    mov(x86::eax, x86::dword_ptr(x86::rax, slot.r64(), 3));
    cmp(x86::eax, wanted->value);
    je(yes);
    x86::Assembler::test(x86::eax, x86::eax);
    jnz(searchOutOfLine());
    if (!onSuccess) jmp(no);
    bind(next);
    return;
  } else if (type != nullptr) {
    loadClass();
    cmp(x86::eax, wanted->value);
    jne(searchOutOfLine());
  } else {
    const x86::Gp index = temporary(0);
    loadClass();
    mov(index.r32(), field32(gp(1), offsetof(vm::Class, displayIndex)));
    cmp(index.r32(), vm::Class::kDisplaySize);
    jae(searchOutOfLine());
    cmp(x86::dword_ptr(x86::rax, index, 2, offsetof(vm::Class, display)), gp(1));
  }
  j(onSuccess ? CondCode::kE : CondCode::kNE, target);
  bind(next);
}

void Emitter::emitBranch() {
  const Block* taken = node_->block->successors[0];
  const Block* other = node_->block->successors[1];
  Cond cond = node_->cond;
  if (skipEmpty(taken) == nextBlock_ || (skipEmpty(other) != nextBlock_ && other->likelihood > taken->likelihood)) {
    std::swap(taken, other);
    cond = negate(cond);
  }
  jumpIf(cond, labelOf(taken));
  jumpTo(other);
}

void Emitter::emitGuard() {
  jumpIf(negate(node_->cond), outOfLine([this] { callSlowPath(SlowPath::Deoptimize, vm::SiteKind::Deopt); }));
  // A guard on a helper's verdict may fail only if the helper has done nothing.
  if (options_.stressCountdown == nullptr || (node_->reason == Reason::Intrinsic && node_->in(0)->is(Op::Call))) return;
  dec(x86::ptr_abs(vm::lowAddress(options_.stressCountdown), 4));
  jle(outOfLine([this] {
    callFixed(stubs()[SlowPath::Deoptimize]);
    recordSite(vm::SiteKind::Deopt);
  }));
}

void Emitter::emitDeopt() {
  if (node_->inputCount != 0) move(Location::inRegister(kRax), locationOf(node_->in(0)), Type::Ref, node_->in(0));
  callSlowPath(SlowPath::Deoptimize, vm::SiteKind::Deopt);
  int3();
}

// The key is known to lie within the cases from `first` to `last`.
void Emitter::emitSwitchRange(const SwitchCase* first, const SwitchCase* last) {
  auto labelFor = [this](const SwitchCase* each) { return labelOf(node_->block->successors[each->successor]); };
  if (first == last) {
    jmp(labelFor(first));
    return;
  }
  const int64_t span = int64_t{last->first} - first[1].first;
  constexpr int64_t kFewestForTable = 6;
  if (last - first >= kFewestForTable && span <= (last - first) * 8) {
    const int32_t low = first[1].first;
    const Label table = outOfLine([=, this] {
      for (const SwitchCase* each = first + 1; each != last; ++each) {
        for (int32_t key = each->first; key < each[1].first; ++key) {
          addresses_.emplace_back(offset(), labelFor(each));
          dd(0);
        }
      }
    });
    const Label outside = outOfLine([=, this] {
      cmp(gp(0), low);
      jl(labelFor(first));
      jmp(labelFor(last));
    });
    const x86::Gp key = low == 0 ? gp(0) : x86::Gp(x86::eax);
    if (low != 0) lea(key, x86::ptr(gp(0).r64(), static_cast<int32_t>(0U - low)));
    cmp(key, span);
    jae(outside);
    mov(x86::eax, x86::ptr_abs(0, key.r64(), 2, 4));
    addresses_.emplace_back(offset() - 4, table);
    jmp(x86::rax);
    return;
  }
  if (last - first == 2 && first->successor == last->successor && span == 1) {
    cmp(gp(0), first[1].first);
    je(labelFor(first + 1));
    jmp(labelFor(first));
    return;
  }
  const SwitchCase* middle = first + (last - first + 1) / 2;
  const Label upper = middle == last ? labelFor(last) : newLabel();
  cmp(gp(0), middle->first);
  jge(upper);
  emitSwitchRange(first, middle - 1);
  if (middle == last) return;
  bind(upper);
  emitSwitchRange(middle, last);
}

void Emitter::emitSwitch() {
  const SwitchTable& table = *node_->pointer<SwitchTable>();
  emitSwitchRange(table.begin(), table.end() - 1);
}

// With the arguments in place, r11 to r14 are free.
void Emitter::emitDispatch() {
  using x86::eax, x86::rax, x86::r11, x86::r11d, x86::r12, x86::r12d;
  const x86::Mem receiverClass = inObject(x86::gpq(kArgumentRegisters[0]), 0, 4);
  switch (node_->callKind) {
    case CallKind::Direct:
      mov(eax, node_->value);
      if (node_->pointer<vm::Method>() == options_.method && options_.isOptimized) {
        call(entry_);
        return;
      }
      break;
    case CallKind::Indirect:
      mov(eax, r11d);
      break;
    case CallKind::Virtual:
      mov(eax, receiverClass);
      mov(eax, field32(rax, node_->value));
      break;
    case CallKind::Interface: {
      const vm::Method& method = *node_->pointer<vm::Method>();
      const uint32_t interface = method.holder.address;
      const Label probe = newLabel();
      const Label selected = newLabel();
      mov(eax, receiverClass);
      mov(r11d, method.holder->interfaceHash);
      mov(r12d, field32(rax, offsetof(vm::Class, interfaceTable)));
      bind(probe);
      and_(r11d, field32(rax, offsetof(vm::Class, interfaceMask)));
      cmp(x86::dword_ptr(r12, r11, 3), interface);
      jne(outOfLine([=, this] {
        inc(r11d);
        cmp(x86::dword_ptr(r12, r11, 3, -8), 0);
        jne(probe);
        mov(x86::r13d, interface);
        mov(eax, vm::lowAddress(stubs().missingInterface));
        jmp(selected);
      }));
      mov(eax, x86::dword_ptr(r12, r11, 3, offsetof(vm::InterfaceEntry, methods)));
      mov(eax, field32(rax, size_t{4} * method.tableIndex));
      bind(selected);
      break;
    }
    case CallKind::Runtime:
    case CallKind::Maker:
      mov(eax, node_->value);
      return callFixed(stubs().callRuntime);
    case CallKind::Leaf:
      if (options_.recordsPositions) {  // so that a profiler finds the caller
        lea(rax, x86::ptr(x86::rsp, -8));
        mov(threadField(offsetof(vm::Thread, stack.exitSp)), rax);
      }
      vzeroupper();
      mov(rax, node_->value);
      call(rax);
      return;
  }
  call(x86::qword_ptr(rax, offsetof(vm::Method, compiledEntry)));
}

void Emitter::emitCall() {
  const Node* node = node_;
  const bool toC = node->callKind >= CallKind::Runtime;
  ArgumentPlaces places(node->callKind == CallKind::Leaf);
  std::vector<Move> moves;
  moves.reserve(node->inputCount);
  for (size_t i = 0; i < node->inputCount; ++i) {
    Node* value = node->in(i);
    const bool isTarget = node->callKind == CallKind::Indirect && i + 1 == node->inputCount;
    moves.push_back({locationOf(value), isTarget ? Location::inRegister(kR11) : places.next(usesXmm(value->type)),
                     value->type, value});
  }
  moveAll(moves);
  for (const Move& each : moves) {
    if (toC && each.type == Type::Ref) shl(general(each.to, Type::I64), gc::kReferenceShift);
  }
  emitDispatch();
  if (node->callKind != CallKind::Leaf) {
    recordSite(vm::SiteKind::Call);
    Label onThrow = unwind_;
    if (node->next->is(Op::Catch)) {
      onThrow = labelOf(node->block->successors[1]);
    } else if (node->has(kDeoptOnThrow)) {
      // As though invalidation had put a call here.
      onThrow = outOfLine([this, returnOffset = offset()] {
        db(0x68);  // push
        code_.addresses.push_back({static_cast<uint32_t>(offset()), static_cast<uint32_t>(returnOffset + 5)});
        dd(0);
        jumpFixed(stubs()[SlowPath::DeoptimizeAfterCall]);
      });
    }
    long_().jc(onThrow);
  }
  if (node->type == Type::Void) return;
  if (toC && node->type == Type::Ref) shr(x86::rax, gc::kReferenceShift);
  move(result(), Location::inRegister(isFloat(node->type) ? kFirstXmm : unsigned{kRax}), node->type);
}

}  // namespace jit
