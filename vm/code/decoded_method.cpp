#include "vm/code/decoded_method.h"

#include <algorithm>

namespace vm {

const Instruction* DecodedMethod::at(int bci) const {
  const Instruction* end = instructions.data() + instructions.size();
  return std::partition_point(body, end, [&](const Instruction& instruction) { return instruction.bci < bci; });
}

}  // namespace vm
