// A call stub does in a few instructions what the interpreter does for a native method (vm/jni/native_call.cpp), and
// leaves the same traces. It pushes a boundary record and the method's own record on the interpreter's stack, so no
// code that walks a stack needs to know of stubs:
//
//   records:   [ native method ] [ boundary ]
//   runs:                            '--> [ compiled caller ] ...
//
// Anything unusual is left to C++. Before the call, the stub jumps to the interpreter with the arguments untouched.
// After the call, it calls NativeCallEntries::finish.
//
// A critical downcall needs none of this. The thread stays Running, so nothing can look at its stack.
#include "jit/x64/native_stubs.h"

#include <cerrno>

#include "jit/codegen/parallel_moves.h"
#include "jit/x64/assembler.h"
#include "jit/x64/back_end.h"
#include "port/floating_point.h"
#include "vm/interpreter/frames.h"
#include "vm/jni/native_call.h"

namespace jit {
namespace {

using namespace x86;  // NOLINT(google-build-using-namespace): register names
using Kind = vm::NativePlace::Kind;
using vm::Frame;
using vm::Thread;

constexpr int32_t kWord = 8;
constexpr int32_t kFrameSize = sizeof(Frame);

// Compiled code passes no argument in these registers, and a C function preserves them.
constexpr Gpq kMethod = r12;
constexpr Gpq kOuterRecord = r13;    // the newest record before the call
constexpr Gpq kOuterCallBase = r14;  // JniPart::callBase before the call
constexpr Gpq kFunction = rbp;

// errno is at the same distance from the thread pointer, which is the base of the fs segment, in every thread.
Mem errnoOperand() {
  Mem operand = ptr_abs(reinterpret_cast<char*>(&errno) - static_cast<char*>(__builtin_thread_pointer()), 4);
  operand.setSegment(fs);
  return operand;
}

template <typename Write>
std::vector<uint8_t> assemble(Write write) {
  asmjit::CodeHolder holder;
  FatalErrors errors;
  holder.init(asmjit::Environment::host());
  holder.setErrorHandler(&errors);
  write(holder);
  VM_CHECK(holder.relocEntries().empty());
  const asmjit::CodeBuffer& buffer = holder.textSection()->buffer();
  return {buffer.data(), buffer.data() + buffer.size()};
}

// The stub's frame, from the stack pointer up: the C function's stack arguments, the addresses of the return buffer and
// of the captured state, and the return address. The Java caller's stack arguments follow.
class CallStubWriter : Assembler {
 public:
  CallStubWriter(asmjit::CodeHolder& holder, const vm::NativeSignature& signature, const NativeCallEntries& entries)
      : Assembler(&holder),
        signature_(signature),
        entries_(entries),
        outgoingBytes_(static_cast<int32_t>(signature.stackWords()) * kWord),
        frameBytes_((outgoingBytes_ + 2 * kWord) | kWord) {  // an odd number of words aligns the stack
    ArgumentPlaces places(kX64Registers.java);
    for (const vm::NativeArgument& argument : signature.arguments) {
      Location source = places.next(isFloating(argument.type) ? Type::F64 : Type::I64);
      if (source.isStack()) source.index += frameBytes_ + kWord;
      sources_.push_back(source);
    }
  }

  void write() {
    const Label interpret = newLabel();
    checkBeforeCall(interpret);
    if (signature_.isCritical) {
      mov(threadField(offsetof(Thread, stack.exitSp)), rsp);  // so that a profiler finds the caller
    } else {
      pushRecords();
    }
    sub(rsp, frameBytes_);
    if (!signature_.isCritical) openLocalFrame();
    convertReferences();
    moveArguments();
    vzeroupper();
    if (signature_.isSynchronized) lockKeepingArguments();
    if (!signature_.isCritical) setState(vm::ThreadState::Safe);
    if (has(Kind::FloatCount)) mov(eax, vm::NativeRegisters::kFloats);  // an upper bound is enough
    call(kFunction);
    if (vm::restoresFloatingPoint) {
      mov(r11d, vm::lowAddress(&port::kDefaultFloatingPoint));
      vldmxcsr(dword_ptr(r11));
    }
    storeExtraResults();
    if (signature_.isCritical) {
      narrowResult();
      add(rsp, frameBytes_);  // clears the carry flag
      ret();
    } else {
      returnToJava();
    }
    bind(interpret);
    mov(r11d, vm::lowAddress(stubs().interpret));
    jmp(r11);
  }

 private:
  [[nodiscard]] bool has(Kind kind) const {
    return std::ranges::any_of(signature_.arguments, [=](vm::NativeArgument each) { return each.place.kind == kind; });
  }
  [[nodiscard]] Location returnBuffer() const { return Location::onStack(outgoingBytes_); }
  [[nodiscard]] Location capturedState() const { return Location::onStack(outgoingBytes_ + kWord); }
  static Mem memoryAt(Location location) { return qword_ptr(rsp, location.index); }

  void checkBeforeCall(const Label& interpret) {
    cmp(rsp, threadField(offsetof(Thread, safepoint.pollLimit)));
    jbe(interpret);
    if (!signature_.isJni) return;
    mov(kMethod.r32(), eax);
    mov(kFunction, qword_ptr(kMethod, offsetof(vm::Method, jni.function)));
    test(kFunction, kFunction);  // after UnregisterNatives
    jz(interpret);
    cmp(threadField(offsetof(Thread, jni.state)), 0);
    je(interpret);
    mov(r11, threadField(offsetof(Thread, handles.top)));
    sub(r11, threadField(offsetof(Thread, handles.base)));
    cmp(r11, (vm::HandlesPart::kFirstSlots - vm::kHandlesKeptForRuntime - signature_.arguments.size() - 1) * kWord);
    ja(interpret);
  }

  // There is room, because compiled code runs only while the interpreter's stack has enough to deoptimise. This leaves
  // the method's first slot in r11.
  void pushRecords() {
    auto field = [](int32_t record, size_t offset) {
      return qword_ptr(kOuterRecord, static_cast<int32_t>(offset) - record * kFrameSize);
    };
    constexpr int32_t kOuter = 0;
    constexpr int32_t kBoundary = 1;
    constexpr int32_t kNative = 2;
    if (!signature_.isJni) mov(kMethod.r32(), eax);
    mov(kOuterRecord, threadField(offsetof(Thread, stack.frame)));

    // As vm::firstFreeSlot. The record below compiled code is a boundary, or a method that has begun.
    const Label found = newLabel();
    mov(r11, field(kOuter, offsetof(Frame, slots)));
    mov(rax, field(kOuter, offsetof(Frame, method)));
    test(eax, eax);
    jz(found);
    mov(eax, field32(rax, offsetof(vm::Method, frameBytes)));
    lea(r11, ptr(r11, rax, 0, -2 * kFrameSize));
    bind(found);

    mov(field(kBoundary, offsetof(Frame, ip)), vm::lowAddress(vm::Boundary::call(vm::BoundaryKind::TierChange)));
    mov(field(kBoundary, offsetof(Frame, slots)), r11);
    mov(field(kBoundary, offsetof(Frame, method)), 0);
    mov(field(kBoundary, offsetof(Frame, exitSp)), rsp);
    mov(field(kNative, offsetof(Frame, ip)), 0);
    mov(field(kNative, offsetof(Frame, slots)), r11);
    mov(field(kNative, offsetof(Frame, method)), kMethod);
    mov(threadField(offsetof(Thread, stack.exitSp)), 0);
    lea(rax, field(kNative, 0));
    mov(threadField(offsetof(Thread, stack.frame)), rax);
  }

  // This leaves the first free handle in rax.
  void openLocalFrame() {
    mov(kOuterCallBase, threadField(offsetof(Thread, jni.callBase)));
    mov(rax, threadField(offsetof(Thread, handles.top)));
    mov(threadField(offsetof(Thread, jni.callBase)), rax);
  }

  // Replaces each compressed reference with what the C function gets. The collector reads the references in a native
  // method's slots, so those are filled in too; nothing reads the other slots.
  void convertReferences() {
    int32_t handles = signature_.passesClass ? 1 : 0;
    int32_t slot = 0;
    for (size_t i = 0; i < sources_.size(); slot += vm::slotsOf(signature_.arguments[i++].type)) {
      if (signature_.arguments[i].type != vm::Type::Reference) continue;
      // A reference on the stack is worked on in rbx, which waits in xmm15.
      const Location source = sources_[i];
      const Gp value = source.isStack() ? rbx : gpq(source.index);
      if (source.isStack()) {
        vmovq(xmm15, rbx);
        mov(rbx, memoryAt(source));
      }
      mov(value.r32(), value.r32());
      shl(value, gc::referenceShift);
      if (!signature_.isCritical) mov(qword_ptr(r11, slot * kWord), value);
      if (signature_.isJni) {
        makeLocal(value, qword_ptr(rax, handles++ * kWord));
      } else {
        const Location offset = sources_[i + 1];
        offset.isStack() ? add(value, memoryAt(offset)) : add(value, gpq(offset.index));
      }
      if (source.isStack()) {
        mov(memoryAt(source), rbx);
        vmovq(rbx, xmm15);
      }
    }
    if (signature_.passesClass) {
      mov(r11d, field32(kMethod, offsetof(vm::Method, holder)));
      mov(r11d, field32(r11, offsetof(vm::Class, mirrorRoot)));
      mov(r11d, field32(r11, 0));
      shl(r11, gc::referenceShift);
      mov(qword_ptr(rax), r11);
      mov(r11, rax);  // for moveArguments
    }
    if (handles == 0) return;
    add(rax, handles * kWord);
    mov(threadField(offsetof(Thread, handles.top)), rax);
  }

  void makeLocal(const Gp& value, const Mem& handle) {
    const Label isNull = newLabel();
    mov(handle, value);
    test(value, value);
    jz(isNull);
    lea(value, handle);
    bind(isNull);
  }

  [[nodiscard]] Location locationOf(vm::NativePlace place) const {
    switch (place.kind) {
      case Kind::Integer:
        return Location::inRegister(kCArgumentRegisters[place.index]);
      case Kind::Float:
        return Location::inRegister(kXmmArgumentRegisters[place.index]);
      case Kind::Stack:
        return Location::onStack(place.index * kWord);
      case Kind::Function:
        return Location::inRegister(kFunction.id());
      case Kind::ReturnBuffer:
        return returnBuffer();
      case Kind::CapturedState:
        return capturedState();
      default:
        return {};
    }
  }

  // A cycle of moves has only registers of one kind, so the move that waits in rax never meets one from stack to stack.
  void moveArguments() {
    std::vector<Move> moves;
    for (size_t i = 0; i < sources_.size(); ++i) {
      const Location target = locationOf(signature_.arguments[i].place);
      if (target.kind != Location::Kind::None) moves.push_back({sources_[i], target, Type::I64, nullptr});
    }
    sequenceMoves(
        moves, [&](const Move& each) { move(each.to, each.from); },
        [](const Move& each) { return Location::inRegister(isXmm(each.from) ? kScratchXmm : unsigned{kRax}); });
    if (signature_.isJni) lea(rdi, threadField(offsetof(Thread, jni.functions)));
    if (signature_.passesClass) mov(rsi, r11);
  }

  void move(Location to, Location from) {
    auto floating = [](Location location) { return xmm(location.index - kFirstXmm); };
    if (from.isStack() && to.isStack()) {
      mov(rax, memoryAt(from));
      mov(memoryAt(to), rax);
    } else if (from.isStack()) {
      isXmm(to) ? vmovsd(floating(to), memoryAt(from)) : mov(gpq(to.index), memoryAt(from));
    } else if (to.isStack()) {
      isXmm(from) ? vmovsd(memoryAt(to), floating(from)) : mov(memoryAt(to), gpq(from.index));
    } else {
      VM_CHECK(isXmm(to) == isXmm(from));
      isXmm(to) ? vmovaps(floating(to), floating(from)) : mov(gpq(to.index), gpq(from.index));
    }
  }

  // Locking may block, and so comes only now, when the references are safe in handles.
  void lockKeepingArguments() {
    constexpr int32_t kBytes = (vm::NativeRegisters::kIntegers + vm::NativeRegisters::kFloats) * kWord;
    auto forEachRegister = [&](auto visit) {
      int32_t offset = 0;
      for (const auto [type, place] : signature_.arguments) {
        if (place.kind != Kind::Stack) visit(locationOf(place), Location::onStack(offset++ * kWord));
      }
      visit(Location::inRegister(kRdi), Location::onStack(offset++ * kWord));
      if (signature_.passesClass) visit(Location::inRegister(kRsi), Location::onStack(offset * kWord));
    };
    sub(rsp, kBytes);
    forEachRegister([&](Location reg, Location saved) { move(saved, reg); });
    callRuntime(reinterpret_cast<const void*>(entries_.lock));
    forEachRegister([&](Location reg, Location saved) { move(reg, saved); });
    add(rsp, kBytes);
  }

  void callRuntime(const void* function) {
    mov(rdi, r15);
    mov(rax, Imm(function));
    call(rax);
  }

  void setState(vm::ThreadState state) {
    mov(threadField(offsetof(Thread, safepoint.state), 4), static_cast<uint32_t>(state));
  }

  void storeExtraResults() {
    if (!signature_.bufferedResults.empty()) mov(rcx, memoryAt(returnBuffer()));
    int32_t offset = 0;
    for (const vm::NativePlace place : signature_.bufferedResults) {
      const Mem target = qword_ptr(rcx, offset);
      place.kind == Kind::Float ? vmovsd(target, xmm(place.index)) : mov(target, place.index == 0 ? rax : rdx);
      offset += static_cast<int32_t>(place.bufferBytes());
    }
    if (!has(Kind::CapturedState)) return;
    mov(rcx, memoryAt(capturedState()));
    mov(edx, errnoOperand());
    mov(dword_ptr(rcx), edx);
  }

  // C leaves the bits above a small result unspecified.
  void narrowResult() {
    switch (signature_.result) {
      case vm::Type::Boolean:
        test(al, al);
        setnz(al);
        movzx(eax, al);
        break;
      case vm::Type::Byte:
        movsx(eax, al);
        break;
      case vm::Type::Char:
        movzx(eax, ax);
        break;
      case vm::Type::Short:
        movsx(eax, ax);
        break;
      case vm::Type::Int:
        mov(eax, eax);
        break;
      case vm::Type::Reference: {
        const Label isNull = newLabel();
        test(rax, rax);
        jz(isNull);
        mov(rax, qword_ptr(rax));
        shr(rax, gc::referenceShift);
        bind(isNull);
        break;
      }
      default:
        break;
    }
  }

  // As in Thread::becomeRunning, no fence is needed between the store of the state and the load of the poll word.
  void returnToJava() {
    const Label slow = newLabel();
    setState(vm::ThreadState::Running);
    if (!signature_.isSynchronized) {
      mov(ecx, threadField(offsetof(Thread, safepoint.poll), 4));
      or_(rcx, threadField(offsetof(Thread, pendingException)));
      jnz(slow);
      mov(rcx, threadField(offsetof(Thread, jni.callBase)));
      test(rcx, rcx);
      jz(slow);
      mov(threadField(offsetof(Thread, handles.top)), rcx);
      narrowResult();
      popFrame();  // clears the carry flag
      ret();
    }
    bind(slow);
    isFloating(signature_.result) ? vmovq(rsi, xmm0) : mov(rsi, rax);
    callRuntime(reinterpret_cast<const void*>(entries_.finish));
    vmovq(xmm0, rax);
    popFrame();
    neg(edx);  // sets the carry flag unless zero
    ret();
  }

  void popFrame() {
    mov(threadField(offsetof(Thread, jni.callBase)), kOuterCallBase);
    mov(threadField(offsetof(Thread, stack.frame)), kOuterRecord);
    add(rsp, frameBytes_);
  }

  const vm::NativeSignature& signature_;
  const NativeCallEntries& entries_;
  const int32_t outgoingBytes_;
  const int32_t frameBytes_;
  std::vector<Location> sources_;  // of the arguments, once the frame exists
};

}  // namespace

std::vector<uint8_t> generateCallStub(const vm::NativeSignature& signature, const NativeCallEntries& entries) {
  return assemble([&](asmjit::CodeHolder& holder) { CallStubWriter(holder, signature, entries).write(); });
}

// The handler is in r11, and its data in r10. This code uses no AVX, because it runs even where nothing is compiled.
std::vector<uint8_t> generateUpcallEntry() {
  return assemble([](asmjit::CodeHolder& holder) {
    constexpr int32_t kBytes = sizeof(vm::NativeRegisters) | kWord;
    auto integer = [](size_t i) { return qword_ptr(rsp, offsetof(vm::NativeRegisters, integers) + i * kWord); };
    auto floating = [](size_t i) { return qword_ptr(rsp, offsetof(vm::NativeRegisters, floats) + i * kWord); };
    Assembler code(&holder);
    code.sub(rsp, kBytes);
    for (size_t i = 0; i < vm::NativeRegisters::kIntegers; ++i) code.mov(integer(i), gpq(kCArgumentRegisters[i]));
    for (size_t i = 0; i < vm::NativeRegisters::kFloats; ++i) code.movsd(floating(i), xmm(i));
    code.lea(rax, ptr(rsp, kBytes + kWord));
    code.mov(qword_ptr(rsp, offsetof(vm::NativeRegisters, stack)), rax);
    code.mov(rdi, r10);
    code.mov(rsi, rsp);
    code.call(r11);
    code.mov(rax, integer(0));
    code.mov(rdx, integer(1));
    code.movsd(xmm0, floating(0));
    code.movsd(xmm1, floating(1));
    code.add(rsp, kBytes);
    code.ret();
  });
}

// The stub jumps away at once, so it may be freed while a call of it is still running.
std::vector<uint8_t> generateUpcallStub(const void* entry, vm::UpcallHandler handler, void* data) {
  return assemble([&](asmjit::CodeHolder& holder) {
    Assembler code(&holder);
    code.long_().mov(r10, Imm(data));
    code.long_().mov(r11, Imm(reinterpret_cast<const void*>(handler)));
    code.mov(eax, vm::lowAddress(entry));
    code.jmp(rax);
  });
}

}  // namespace jit
