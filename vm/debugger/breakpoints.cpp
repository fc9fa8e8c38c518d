// The probes are the only record of where the breakpoints are. The compiler reads them too.
#include "vm/debugger/breakpoints.h"

#include "vm/interpreter/decoder.h"
#include "vm/interpreter/probes.h"

namespace vm {

bool isInstructionAt(const Method& body, int64_t location) {
  for (Bytecode at(body.code(), 0); !at.atEnd(); at = at.next()) {
    if (body.bciInClassFile(at.bci()) == location) return true;
  }
  return false;
}

void setBreakpoint(Method& body, int location, bool isSet) {
  // A C++ function stands for a few methods that have bytecode, such as Math.sqrt. From now on the bytecode runs.
  if (body.entry == MethodEntry::Leaf) body.useInterpreter();
  DecodedMethod& code = plainCodeOf(body);
  body.hasBreakpoints = false;
  // Where a subroutine was inlined, several probes have one location.
  for (Instruction& each : code.instructions.subspan(code.body - code.instructions.data())) {
    if (each.handler() != probeHandler()) continue;
    if (body.bciInClassFile(each.bci) == location)
      each.x = isSet ? each.x | interest::kBreakpoint : each.x & ~interest::kBreakpoint;
    body.hasBreakpoints |= (each.x & interest::kBreakpoint) != 0;
  }
}

bool mayUseField(const Method& body, const Field& field) {
  for (Bytecode at(body.code(), 0); !at.atEnd(); at = at.next()) {
    if (isBetween(at.op(), Op::Getstatic, Op::Putfield) && body.pool().memberName(at.poolIndex()) == field.name)
      return true;
  }
  return false;
}

}  // namespace vm
