// Registers and the calling convention of compiled code.
//
// r15 holds the thread. rax and xmm15 are scratch: no value lives in them between nodes. A call passes the vm::Method
// in eax, keeps no register, and returns its result in rax or xmm0, or an exception in eax with the carry flag set.
#pragma once

#include <array>
#include <cstdint>

#include "jit/regalloc/register_model.h"

namespace jit {

// General registers have their hardware numbers; xmm registers follow.
enum Register : uint8_t {
  kRax,
  kRcx,
  kRdx,
  kRbx,
  kRsp,
  kRbp,
  kRsi,
  kRdi,
  kR8,
  kR9,
  kR10,
  kR11,
  kR12,
  kR13,
  kR14,
  kR15
};
constexpr unsigned kFirstXmm = 16;
constexpr unsigned kScratchXmm = 31;

// Where a slow path finds its arguments.
constexpr unsigned kFirstSlowArgument = kRax;
constexpr unsigned kSecondSlowArgument = kScratchXmm;
// Where a method or a slow path leaves its result.
constexpr unsigned kResultRegister = kRax;
constexpr unsigned kFloatResultRegister = kFirstXmm;

// The first five follow the thread in the C convention, so runtime functions are called like methods.
constexpr std::array<uint8_t, 8> kArgumentRegisters{kRsi, kRdx, kRcx, kR8, kR9, kRdi, kRbx, kR10};
constexpr std::array<uint8_t, 6> kCArgumentRegisters{kRdi, kRsi, kRdx, kRcx, kR8, kR9};
constexpr std::array<uint8_t, 8> kXmmArgumentRegisters{16, 17, 18, 19, 20, 21, 22, 23};

inline bool isXmm(Location location) {
  return location.isRegister() && location.index >= static_cast<int32_t>(kFirstXmm);
}
inline Location resultLocation(Type type) {
  return Location::inRegister(isFloat(type) ? kFloatResultRegister : kResultRegister);
}

}  // namespace jit
