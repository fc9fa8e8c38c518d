// The catalogue of handlers from which the decoder chooses, grouped by the file that defines them. The comments say
// what each handler does with the operands of its Instruction: a, b and c are slots of the frame, and x is a constant.
#pragma once

#include "vm/classfile/bytecode.h"
#include "vm/interpreter/instruction.h"
#include "vm/linking/resolution.h"

namespace vm {

// arithmetic.cpp
Handler moveHandler(int count);   // a, a+1, a+2 = b, c, x
Handler constantHandler();        // a = wide
Handler shuffleHandler(Op op);    // dup_x1 to swap, on the slots from a
Handler unaryHandler(Op op);      // a = op b
Handler binaryHandler(Op op);     // a = b op c
Handler immediateHandler(Op op);  // a = b op x; null if there is no such form

// branches.cpp. Targets are in x.
enum class Condition : uint8_t { Equal, NotEqual, Less, GreaterOrEqual, Greater, LessOrEqual };  // as in ifeq to ifle
constexpr Condition opposite(Condition condition) { return static_cast<Condition>(static_cast<int>(condition) ^ 1); }

// Compares b with c. `comparison` is an opcode from lcmp to dcmpg, or Iload for ints, or Aload for references.
Handler branchHandler(Op comparison, Condition condition);
Handler immediateBranchHandler(Op comparison, Condition condition);  // b against signed c; Iload, Aload, Lcmp
Handler jumpHandler();
Handler loopHandler(bool increments);  // a backward jump to bci a, first adding the signed c to b
Handler switchHandler(Op op);          // on b, with a SwitchTable

// objects.cpp
Handler arrayLoadHandler(Type element);   // a = b[c]
Handler arrayStoreHandler(Type element);  // b[c] = a
// These all work on the object in b. monitorenter also records it in a. monitorexit finds its record in the slots from
// c to a. Op::Return gives the handler that throws because a method returns with a lock still held.
Handler objectHandler(Op op);
// For a method whose frames record no locks: monitorenter and monitorexit of b, and the check before a return.
Handler unframedLockHandler(Op op);
Handler methodLockHandler();  // records it in a
Handler newArrayHandler();    // a = new x[b]
// Quickening: on its first run this handler resolves the instruction, stores the result in x, and replaces itself with
// a faster handler. The operands are:
//   field access                       a is the value, c is the object
//   ldc, new                           a is the result
//   checkcast, instanceof, anewarray   a is the result if there is one, b is the input
//   multianewarray                     a is the result, and c lengths start at b
Handler resolvingHandler();
Handler fieldHandler(Op op, const Field& field);  // once x is the offset

// calls.cpp. The arguments start at b, and the first is still to be copied there from c. The result goes to a.
Handler resolvingCallHandler();
Handler returnHandler(Type type, bool isSynchronized);  // of b; the lock is in c
Handler watchHandler(bool isEntry);                     // at the start of a watched method, and before each return

// Pops the newest frame, and continues in its caller with the result or the pending exception.
Exit leaveFrame(Thread& thread, Slot result);

}  // namespace vm
