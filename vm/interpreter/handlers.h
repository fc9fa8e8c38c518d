// The handlers that the decoder chooses from, with their operands.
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

// b against c. `comparison` is lcmp to dcmpg, or Iload or Aload for ints or references.
Handler branchHandler(Op comparison, Condition condition);
Handler immediateBranchHandler(Op comparison, Condition condition);  // b against the signed c; Iload or Aload
Handler jumpHandler();
Handler loopHandler(bool increments);  // a backward jump to bci a, first adding the signed c to b
Handler switchHandler(Op op);          // on b, with a SwitchTable

// objects.cpp
Handler arrayLoadHandler(Type element);   // a = b[c]
Handler arrayStoreHandler(Type element);  // b[c] = a
// arraylength, athrow: of b. monitorenter: of b, recorded in a. monitorexit: of b, recorded in one of c to a.
Handler objectHandler(Op op);
// For a method whose frames record no locks: monitorenter and monitorexit of b, and the check before a return.
Handler unframedLockHandler(Op op);
Handler methodLockHandler();  // records it in a
Handler newArrayHandler();    // a = new x[b]
// Resolves, fills in x, and replaces itself. Fields: a is the value and c the object. ldc and new: a is the result.
// checkcast, instanceof, anewarray: a and b. multianewarray: a, and the lengths from b.
Handler resolvingHandler();
Handler fieldHandler(Op op, const Field& field);  // once x is the offset

// calls.cpp. The arguments start at b, and the first is still to be copied there from c. The result goes to a.
Handler resolvingCallHandler();
Handler returnHandler(Type type, bool isSynchronized);  // of b; the lock is in c
Handler watchHandler(bool isEntry);                     // at the start of a watched method, and before each return

// Pops the newest frame, and goes on in its caller with the result or the pending exception.
Exit leaveFrame(Thread& thread, Slot result);

}  // namespace vm
