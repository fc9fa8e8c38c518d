#include "vm/stack/compiled_frame.h"

#include "gc/client.h"
#include "port/check.h"
#include "vm/model/object.h"

namespace vm {

const Site& CompiledFrame::site() const {
  const Site* site = code_->safepointAt(pc());
  VM_CHECK(site != nullptr);
  return *site;
}

void* CompiledFrame::addressOf(bool inRegister, size_t index) const {
  if (inRegister) return &(reinterpret_cast<SavedRegisters*>(exitSp_) - 1)->values[index];
  return reinterpret_cast<void*>(exitSp_ + sizeof(uintptr_t) + index);
}

Slot CompiledFrame::read(const ValueLocation& location) const {
  using Kind = ValueLocation::Kind;
  const bool isReference = location.type == ValueType::Reference;
  if (location.kind == Kind::Dead || location.kind == Kind::Eliminated) return {};
  if (location.kind == Kind::Constant && isReference) return Slot::of(code_->constants[location.payload].get());
  const auto bits = location.kind == Kind::Constant
                        ? static_cast<uint64_t>(location.payload)
                        : *static_cast<uint64_t*>(addressOf(location.kind == Kind::Register, location.payload));
  if (location.type == ValueType::Long || location.type == ValueType::Double) return {bits};
  // Only the low half of the word is meaningful for an int, a float or a compressed reference.
  const auto low = static_cast<uint32_t>(bits);
  return isReference ? Slot::of(gc::CompressedRef{low}.get()) : Slot{low};
}

void CompiledFrame::visitRoots(const Site& ownSite, gc::SlotVisitor& visitor) const {
  code_->debugInfo.forEachRoot(ownSite.roots, [&](FrameRoot root) {
    void* address = addressOf(root.inRegister, root.index);
    if (root.compressed) {
      visitor.visit(*static_cast<gc::CompressedRef*>(address));
    } else {
      visitor.visit(*static_cast<gc::Object**>(address));
    }
  });
}

std::vector<FrameValue> CompiledFrame::readValues(Chunk chunk) const {
  std::vector<FrameValue> values;
  for (const ValueLocation& location : code_->debugInfo.values(chunk))
    values.push_back({frameTypeOf(location), read(location)});
  return values;
}

Type frameTypeOf(const ValueLocation& location) {
  if (location.kind == ValueLocation::Kind::Dead) return Type::Void;
  if (location.kind == ValueLocation::Kind::Eliminated || location.type == ValueType::Reference) return Type::Reference;
  return location.type == ValueType::Long || location.type == ValueType::Double ? Type::Long : Type::Int;
}

}  // namespace vm
