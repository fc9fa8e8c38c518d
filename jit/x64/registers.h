// Registers, locations and the calling convention of compiled code.
//
// r15 holds the thread. rax and xmm15 are scratch: no value lives in them between nodes. A call passes the vm::Method
// in eax, keeps no register, and returns its result in rax or xmm0, or an exception in eax with the carry flag set.
#pragma once

#include <array>
#include <cstdint>

#include "jit/ir/node.h"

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
constexpr unsigned kRegisterCount = 32;
constexpr unsigned kScratchXmm = 31;
constexpr uint32_t kAllocatableGeneral = 0x7fff & ~(1U << kRax | 1U << kRsp);
constexpr uint32_t kAllocatableXmm = 0x7fff'0000;

// The first five follow the thread in the C convention, so runtime functions are called like methods.
constexpr std::array<uint8_t, 8> kArgumentRegisters{kRsi, kRdx, kRcx, kR8, kR9, kRdi, kRbx, kR10};
constexpr std::array<uint8_t, 6> kCArgumentRegisters{kRdi, kRsi, kRdx, kRcx, kR8, kR9};
constexpr unsigned kXmmArgumentCount = 8;

constexpr bool usesXmm(Type type) { return isFloat(type) || type == Type::Vec; }

struct Location {
  enum class Kind : uint8_t { None, Register, Stack, Constant };
  Kind kind = Kind::None;
  int32_t index = 0;  // a register, or bytes above rsp

  static constexpr Location inRegister(unsigned number) { return {Kind::Register, static_cast<int32_t>(number)}; }
  static constexpr Location onStack(int32_t offset) { return {Kind::Stack, offset}; }
  [[nodiscard]] bool isRegister() const { return kind == Kind::Register; }
  [[nodiscard]] bool isStack() const { return kind == Kind::Stack; }
  [[nodiscard]] bool isXmm() const { return isRegister() && index >= static_cast<int32_t>(kFirstXmm); }
  bool operator==(const Location&) const = default;
};

// Hands out the places of successive arguments. Those on the stack are counted from the caller's rsp.
class ArgumentPlaces {
 public:
  explicit ArgumentPlaces(bool forC = false) : registers_(kArgumentRegisters) {
    if (forC) registers_ = kCArgumentRegisters;
  }

  Location next(bool inXmm) {
    if (inXmm && xmms_ < kXmmArgumentCount) return Location::inRegister(kFirstXmm + xmms_++);
    if (!inXmm && generals_ < registers_.size()) return Location::inRegister(registers_[generals_++]);
    return Location::onStack(std::exchange(stackBytes_, stackBytes_ + 8));
  }
  [[nodiscard]] int32_t stackBytes() const { return stackBytes_; }

 private:
  std::span<const uint8_t> registers_;
  unsigned generals_ = 0;
  unsigned xmms_ = 0;
  int32_t stackBytes_ = 0;
};

}  // namespace jit
