// A method as the interpreter runs it: its decoded instructions, and what its frame holds at each of them.
// interpreter/decoder.h makes these.
#pragma once

#include <cstring>
#include <optional>
#include <span>

#include "vm/model/members.h"
#include "vm/support/atomics.h"

namespace vm {

// What a handler returns: the bits of the Slot with which a run of the interpreter ends. This is a plain integer
// because g++ makes no tail calls when it is a struct.
using Exit = uint64_t;

using Handler = Exit (*)(const Instruction* ip, Slot* fp, Thread& thread);

// An instruction in three-address form. a, b and c are usually slot numbers; interpreter/handlers.h has the details.
struct Instruction {
  uint32_t handlerAddress;
  uint16_t bci;
  uint16_t a;  // usually the slot of the result, or of the value to store
  uint16_t b;
  uint16_t c;
  uint32_t x;  // an immediate, an offset or a low address

  [[nodiscard]] Handler handler() const { return reinterpret_cast<Handler>(uintptr_t{handlerAddress}); }
  void setHandler(Handler handler) { publish(handlerAddress, lowAddress(handler)); }

  template <typename T>
  [[nodiscard]] T* pointer() const {
    return fromLowAddress<T>(x);
  }

  // An operand that fills b and c, or b, c and x.
  template <typename T>
  [[nodiscard]] T wide() const {
    T value;
    std::memcpy(&value, reinterpret_cast<const char*>(this) + offsetof(Instruction, b), sizeof(T));
    return value;
  }
  template <typename T>
  void setWide(T value) {
    std::memcpy(reinterpret_cast<char*>(this) + offsetof(Instruction, b), &value, sizeof(T));
  }
};

// Says which slots of a frame hold references, and how many locks the frame holds, at one instruction.
struct FrameMap {
  std::span<const uint16_t> referenceSlots;  // in ascending order
  uint32_t monitorDepth;
};

struct DecodedMethod {
  std::span<Instruction> instructions;  // in order of bci
  const Instruction* body;              // follows the instructions that take the lock and fire the entry event
  Low<FrameMap>* frameMaps;             // by instruction, made on demand
  uint16_t monitorSlots;
  bool isFolded;   // see interpreter/decoder.h
  bool hasProbes;  // the first instruction of each bytecode is a probe (probes/interests.h)

  [[nodiscard]] bool contains(const Instruction* ip) const {
    return instructions.data() <= ip && ip < instructions.data() + instructions.size();
  }
  // Where to enter for a bytecode. In folded code, that must be the start of a block.
  [[nodiscard]] const Instruction* at(int bci) const;
  // The instruction that makes the call at `bci`, in code that is not folded.
  [[nodiscard]] const Instruction* callAt(int bci) const { return at(bci) + (hasProbes ? 1 : 0); }
};

// Where an entry of the operand stack can be found, which in folded code is not always its own slot.
struct Operand {
  std::optional<uint16_t> slot;
  Slot constant;  // if it has no slot
};

}  // namespace vm
