// The words of the IR's text form.
#include "jit/ir/text.h"

namespace jit {
namespace {

// Holds the list against the enumeration's last value, so that a new value cannot be left without a name.
template <auto kLast, size_t kCount>
Names checked(const std::string_view (&names)[kCount]) {
  static_assert(kCount == static_cast<size_t>(kLast) + 1);
  return names;
}

}  // namespace

Names namesOf(Op /*any*/) {
  static constexpr std::string_view kNames[] = {
#define OP(name, text, payload, effects, inputs) text,
#include "jit/ir/operations.def"
  };
  return kNames;
}

Names namesOf(Type /*any*/) {
  static constexpr std::string_view kNames[] = {"void", "i32", "i64", "f32",  "f64",  "ref", "ptr",
                                                "v16",  "v32", "v64", "v128", "v256", "v512"};
  return checked<Type::V512>(kNames);
}

Names namesOf(LaneOp /*any*/) {
  static constexpr std::string_view kNames[] = {
      "add",  "sub",   "mul",   "div",   "and", "or",       "xor",   "min", "max",     "umin",     "umax",
      "sadd", "ssub",  "suadd", "susub", "shl", "sar",      "shr",   "rol", "neg",     "abs",      "sqrt",
      "rint", "floor", "ceil",  "clz",   "ctz", "popcount", "bswap", "fma", "permute", "compress", "expand"};
  return checked<LaneOp::Expand>(kNames);
}

Names namesOf(Access /*any*/) {
  static constexpr std::string_view kNames[] = {"none", "i8",  "u8",  "i16", "u16", "i32",
                                                "i64",  "f32", "f64", "ref", "u32"};
  return checked<Access::U32>(kNames);
}

Names namesOf(Cond /*any*/) {
  static constexpr std::string_view kNames[] = {
      "eq",          "ne",          "lt",           "ge",          "gt",
      "le",          "below",       "aboveeq",      "above",       "beloweq",
      "ole",         "ugt",         "oge",          "ult",         "nobits",
      "somebits",    "sumfits",     "sumoverflows", "productfits", "productoverflows",
      "instanceof",  "notinstance", "caststo",      "failscast",   "subclass",
      "notsubclass", "hasclass",    "lacksclass",   "isarray",     "notarray"};
  return checked<Cond::NotArray>(kNames);
}

Names namesOf(Reason /*any*/) {
  static constexpr std::string_view kNames[] = {"check",     "unreached", "receiver",  "unresolved",     "hoisted",
                                                "intrinsic", "exception", "long-loop", "shared-session", "uncounted"};
  return checked<Reason::Uncounted>(kNames);
}

Names namesOf(MemoryOrder /*any*/) {
  static constexpr std::string_view kNames[] = {"plain", "freeze", "opaque", "acquire", "release", "volatile"};
  return checked<MemoryOrder::Volatile>(kNames);
}

Names namesOf(Alias /*any*/) {
  static constexpr std::string_view kNames[] = {"immutable", "any",   "off-heap", "vm-state", "initializing", "none[]",
                                                "i8[]",      "u8[]",  "i16[]",    "u16[]",    "i32[]",        "i64[]",
                                                "f32[]",     "f64[]", "ref[]",    "u32[]"};
  return checked<elementAlias(Access::U32)>(kNames);
}

Names namesOf(Resume /*any*/) {
  static constexpr std::string_view kNames[] = {"state", "incall", "alive"};
  return checked<Resume::Never>(kNames);
}

Names namesOf(ArrayKind /*any*/) {
  static constexpr std::string_view kNames[] = {"object", "array", "bytes"};
  return checked<ArrayKind::Bytes>(kNames);
}

Names namesOf(RoundingMode /*any*/) {
  static constexpr std::string_view kNames[] = {"even", "down", "up"};
  return checked<RoundingMode::Up>(kNames);
}

Names namesOf(Fault /*any*/) {
  static constexpr std::string_view kNames[] = {"none", "null", "truncated-file"};
  return checked<Fault::InTruncatedFile>(kNames);
}

Names namesOf(BarrierPoint /*any*/) {
  static constexpr std::string_view kNames[] = {"after-store", "before-store", "load", "referent", "load-any"};
  return checked<BarrierPoint::OnLoadOfAnySlot>(kNames);
}

Names namesOf(CallKind /*any*/) {
  static constexpr std::string_view kNames[] = {"direct",  "indirect", "virtual", "interface",
                                                "runtime", "maker",    "leaf"};
  return checked<CallKind::Leaf>(kNames);
}

Names namesOf(SlowPath /*any*/) {
  static constexpr std::string_view kNames[] = {
      "new-object", "new-array",      "lock",           "try-lock",
      "unlock",     "wake-successor", "find-supertype", "select-interface-method",
      "poll",       "counted-down",   "deoptimize",     "deoptimize-after-call",
      "thaw"};
  return checked<SlowPath::Thaw>(kNames);
}

}  // namespace jit
