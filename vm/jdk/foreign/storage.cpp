#include "vm/jdk/foreign/storage.h"

#include <algorithm>

#include "vm/known/known.h"
#include "vm/runtime/mirrors.h"

namespace vm {
namespace {

using Kind = NativePlace::Kind;

// The values of VMStorage.type, from the JDK's X86_64Architecture.
enum class StorageType : int8_t { Integer = 0, Vector = 1, Stack = 3, Placeholder = 4 };

// A general register is named by its hardware number.
constexpr int32_t kRax = 0;
constexpr int32_t kArgumentRegisters[] = {7, 6, 2, 1, 8, 9};  // rdi, rsi, rdx, rcx, r8, r9
constexpr int32_t kResultRegisters[] = {kRax, 2};             // rax, rdx
// In the order of the JDK's StubLocations.
constexpr Kind kPlaceholders[] = {Kind::Function, Kind::ReturnBuffer, Kind::CapturedState};

NativePlace placeOf(Ref<Object> storage, std::span<const int32_t> integerRegisters) {
  if (!storage) return {Kind::Offset};
  const int32_t index = known::VMStorage::indexOrOffset.get(storage);
  switch (static_cast<StorageType>(known::VMStorage::type.get(storage))) {
    case StorageType::Integer: {
      const auto found = std::ranges::find(integerRegisters, index);
      if (found != integerRegisters.end())
        return {Kind::Integer, static_cast<uint16_t>(found - integerRegisters.begin())};
      VM_CHECK(index == kRax);
      return {Kind::FloatCount};
    }
    case StorageType::Vector:
      return {Kind::Float, static_cast<uint16_t>(index)};
    case StorageType::Stack:
      return {Kind::Stack, static_cast<uint16_t>(index / sizeof(uint64_t))};
    case StorageType::Placeholder:
      return {kPlaceholders[index]};
  }
  port::fatal("a foreign call uses a kind of register that the VM does not know");
}

Type typeOfMirror(Ref<Object> mirror) { return typeOf(classOf(mirror).descriptor()); }

}  // namespace

ForeignSignature::ForeignSignature(Ref<Object> methodType, Ref<Array> arguments, Ref<Array> results)
    : result_(typeOfMirror(known::MethodType::rtype.get(methodType))) {
  const Ref<Array> types = known::MethodType::ptypes.get(methodType);
  VM_CHECK(types->length == arguments->length);
  for (int32_t i = 0; i < types->length; ++i)
    arguments_.push_back({typeOfMirror(types->load(i)), placeOf(arguments->load(i), kArgumentRegisters)});
  if (results->length < 2) return;
  for (int32_t i = 0; i < results->length; ++i) bufferedResults_.push_back(placeOf(results->load(i), kResultRegisters));
}

}  // namespace vm
