// The table in ir/operations.def, as an enumeration and as data.
#pragma once

#include <array>
#include <string_view>
#include <type_traits>

#include "jit/ir/payloads.h"

namespace jit {

enum class Op : uint8_t {
#define OP(name, text, payload, effects, inputs) name,
#include "jit/ir/operations.def"
};

// An operation with none of the first two effects stays where it is, and is never dropped.
using Effects = uint16_t;
constexpr Effects kNone = 0;
constexpr Effects kPure = 1 << 0;         // depends on its inputs alone, so it may be shared, moved and dropped
constexpr Effects kDroppable = 1 << 1;    // may be dropped if nothing uses it
constexpr Effects kCommutative = 1 << 2;  // its two inputs may change places
constexpr Effects kTerminator = 1 << 3;   // ends a block
constexpr Effects kTests = 1 << 4;        // applies a Cond to its first two inputs
constexpr Effects kClobbers = 1 << 5;     // may change any memory, or orders all accesses
constexpr Effects kNeedsState = 1 << 6;   // always has a frame state
constexpr Effects kStops = 1 << 7;        // is a safepoint if it has a frame state
constexpr Effects kHighLevel = 1 << 8;    // lowering replaces it, so no back end knows it

// What the IR checker asks of an input.
enum class InputType : uint8_t {
  Any,
  Same,       // the type of the node itself
  LikeFirst,  // the type of the first input; in a type test, the I32 that is a class
  Stored,     // the type that goes with the node's Access
  Integer,    // I32 or I64
  Base,       // Ref, Ptr, or an integer that is an address
  I32,
  I64,
  Ref,
  Vec,
};

struct InputInfo {
  enum class Count : uint8_t { One, Optional, Many };
  std::string_view name;
  InputType type;
  Count count;
};

// A bit for each type of payload.
enum class PayloadBit : uint8_t {
#define JIT_PAYLOAD_BIT(Payload, accessor) Payload,
  JIT_PAYLOADS(JIT_PAYLOAD_BIT)
#undef JIT_PAYLOAD_BIT
};

// The bits of a payload's own type and of those that it extends.
template <typename Own>
constexpr uint32_t payloadBitsOf() {
#define JIT_PAYLOAD_IF_BASE(Payload, accessor) \
  | (std::is_base_of_v<Payload, Own> ? 1U << static_cast<unsigned>(PayloadBit::Payload) : 0U)
  return 0U JIT_PAYLOADS(JIT_PAYLOAD_IF_BASE);
#undef JIT_PAYLOAD_IF_BASE
}

// What passes ask of an operation all the time, kept small for the cache's sake.
struct OpTraits {
  uint32_t payloads;
  Effects effects;
  uint8_t mostInputs;
};

inline constexpr OpTraits kOpTraits[] = {
#define IN(name, type) +1
#define MAYBE(name, type) +1
#define MANY(type)
#define OP(name, text, payload, effects, inputs) {payloadBitsOf<payload>(), effects, 0 inputs},
#include "jit/ir/operations.def"
};
constexpr const OpTraits& traitsOf(Op op) { return kOpTraits[static_cast<size_t>(op)]; }

// The rest of the table, for the IR checker.
struct OpInfo {
  static constexpr size_t kMostInputs = 5;
  std::array<InputInfo, kMostInputs> inputs;  // those past the last have no name

  // The description of a node's input, if the node may have `count` inputs; else null.
  [[nodiscard]] const InputInfo* input(size_t index, size_t count) const;
  [[nodiscard]] bool takes(size_t count) const;
};
const OpInfo& infoOf(Op op);

constexpr bool isShift(Op op) { return op >= Op::Shl && op <= Op::Shr; }

}  // namespace jit
