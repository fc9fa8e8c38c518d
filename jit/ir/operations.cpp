#include "jit/ir/operations.h"

#include <algorithm>

namespace jit {
namespace {

using Count = InputInfo::Count;

constexpr OpInfo kOpInfo[] = {
#define IN(name, type) InputInfo{#name, InputType::type, Count::One},
#define MAYBE(name, type) InputInfo{#name, InputType::type, Count::Optional},
#define MANY(type) InputInfo{"input", InputType::type, Count::Many},
#define OP(name, text, payload, effects, inputs) {{inputs}},
#include "jit/ir/operations.def"
};

size_t namedCount(const OpInfo& info) {
  return std::ranges::count_if(info.inputs, [](const InputInfo& each) { return !each.name.empty(); });
}

// An operation has at most one optional input. Returns its index, or else the size of the array.
size_t optionalIndex(const OpInfo& info) {
  return std::ranges::find(info.inputs, Count::Optional, &InputInfo::count) - info.inputs.begin();
}

}  // namespace

const OpInfo& infoOf(Op op) { return kOpInfo[static_cast<size_t>(op)]; }

bool OpInfo::takes(size_t count) const {
  if (inputs[0].count == Count::Many) return true;
  return count == namedCount(*this) || (count + 1 == namedCount(*this) && optionalIndex(*this) < kMostInputs);
}

const InputInfo* OpInfo::input(size_t index, size_t count) const {
  if (!takes(count)) return nullptr;
  if (inputs[0].count == Count::Many) return inputs.data();
  const bool skipsOptional = count < namedCount(*this) && index >= optionalIndex(*this);
  return &inputs[skipsOptional ? index + 1 : index];
}

}  // namespace jit
