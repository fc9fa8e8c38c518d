// The System V calling convention assigns integer and floating-point registers independently, and a callee ignores the
// registers that it does not need. So every function here is taken to have the same parameters: all the integer
// registers, all the floating-point registers, and then some words, which can only go on the stack.
#include "vm/calls/c_calls.h"

#include <ffi.h>

#include <algorithm>
#include <cstring>
#include <vector>

#include "port/check.h"

namespace vm {
namespace {

constexpr size_t kRegisters = NativeRegisters::kIntegers + NativeRegisters::kFloats;
using Kind = NativePlace::Kind;
using ResultPlaces = std::array<NativePlace, 2>;

// The result is taken to be a struct of two words. One integer and one double will do for any scalar.
ResultPlaces resultPlacesOf(const NativeSignature& signature) {
  const std::span<const NativePlace> results = signature.bufferedResults;
  if (!results.empty() && results[0].kind == results[1].kind) return {results[0], results[1]};
  return {{{Kind::Integer}, {Kind::Float}}};
}

// How libffi sees a signature. It points into itself, so it cannot move.
class Interface {
 public:
  explicit Interface(const NativeSignature& signature)
      : parameters_(kRegisters + signature.stackWords(), &ffi_type_uint64), resultPlaces_(resultPlacesOf(signature)) {
    std::fill_n(parameters_.begin() + NativeRegisters::kIntegers, NativeRegisters::kFloats, &ffi_type_double);
    for (size_t i = 0; i < resultPlaces_.size(); ++i)
      resultFields_[i] = resultPlaces_[i].kind == Kind::Float ? &ffi_type_double : &ffi_type_uint64;
    VM_CHECK(ffi_prep_cif(&cif_, FFI_DEFAULT_ABI, parameters_.size(), &result_, parameters_.data()) == FFI_OK);
  }
  Interface(const Interface&) = delete;
  Interface& operator=(const Interface&) = delete;

  [[nodiscard]] ffi_cif* cif() { return &cif_; }
  [[nodiscard]] const ResultPlaces& resultPlaces() const { return resultPlaces_; }

 private:
  std::vector<ffi_type*> parameters_;
  ResultPlaces resultPlaces_;
  std::array<ffi_type*, 3> resultFields_{};  // ends with null
  ffi_type result_{0, 0, FFI_TYPE_STRUCT, resultFields_.data()};
  ffi_cif cif_{};
};

uint64_t& parameterIn(NativeRegisters& registers, size_t index) {
  if (index < NativeRegisters::kIntegers) return registers.integers[index];
  return index < kRegisters ? registers.floats[index - NativeRegisters::kIntegers]
                            : registers.stack[index - kRegisters];
}

[[gnu::noinline]] void callThroughFfi(const NativeSignature& signature, void* function, NativeRegisters& registers) {
  Interface interface(signature);
  const size_t count = interface.cif()->nargs;
  auto** addresses = static_cast<void**>(__builtin_alloca(count * sizeof(void*)));
  for (size_t i = 0; i < count; ++i) addresses[i] = &parameterIn(registers, i);
  std::array<uint64_t, 2> results{};
  ffi_call(interface.cif(), FFI_FN(function), results.data(), addresses);
  for (size_t i = 0; i < results.size(); ++i) registers[interface.resultPlaces()[i]] = results[i];
}

class FfiClosure final : public CClosure {
 public:
  FfiClosure(const NativeSignature& signature, UpcallHandler handler, void* data)
      : interface_(signature),
        handler_(handler),
        data_(data),
        closure_(static_cast<ffi_closure*>(ffi_closure_alloc(sizeof(ffi_closure), &function_))) {
    if (closure_ != nullptr) VM_CHECK(ffi_prep_closure_loc(closure_, interface_.cif(), run, this, function_) == FFI_OK);
  }
  ~FfiClosure() override {
    if (closure_ != nullptr) ffi_closure_free(closure_);
  }

  [[nodiscard]] void* function() const override { return function_; }

 private:
  static void run(ffi_cif* cif, void* result, void** arguments, void* untypedSelf) {
    const auto& self = *static_cast<FfiClosure*>(untypedSelf);
    NativeRegisters registers{.stack = static_cast<uint64_t*>(__builtin_alloca(cif->nargs * sizeof(uint64_t)))};
    for (size_t i = 0; i < cif->nargs; ++i) std::memcpy(&parameterIn(registers, i), arguments[i], sizeof(uint64_t));
    const ResultPlaces places = self.interface_.resultPlaces();  // the handler may free the closure
    self.handler_(self.data_, registers);
    const std::array results{registers[places[0]], registers[places[1]]};
    std::memcpy(result, results.data(), sizeof results);
  }

  Interface interface_;
  UpcallHandler handler_;
  void* data_;
  void* function_ = nullptr;
  ffi_closure* closure_;
};

}  // namespace

// libffi classifies the arguments again at every call, which costs more than most functions do. So the usual call is
// made through one fixed prototype. That is variadic, which also tells the callee that all the floating-point registers
// may be in use.
void callC(const NativeSignature& signature, size_t stackWords, void* function, NativeRegisters& registers) {
  if (stackWords > kLeastStackWords || !signature.bufferedResults.empty())
    return callThroughFfi(signature, function, registers);
  struct Results {
    uint64_t integer;
    double floating;
  };
  const auto& integers = registers.integers;
  const auto floats = std::bit_cast<std::array<double, NativeRegisters::kFloats>>(registers.floats);
  const uint64_t* stack = registers.stack;
  const Results results = reinterpret_cast<Results (*)(uint64_t, ...)>(function)(
      integers[0], integers[1], integers[2], integers[3], integers[4], integers[5], floats[0], floats[1], floats[2],
      floats[3], floats[4], floats[5], floats[6], floats[7], stack[0], stack[1], stack[2], stack[3]);
  registers.integers[0] = results.integer;
  registers.floats[0] = std::bit_cast<uint64_t>(results.floating);
}

std::unique_ptr<CClosure> CClosure::make(const NativeSignature& signature, UpcallHandler handler, void* data) {
  auto closure = std::make_unique<FfiClosure>(signature, handler, data);
  if (closure->function() == nullptr) return nullptr;
  return closure;
}

}  // namespace vm
