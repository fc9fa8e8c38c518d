#include "vm/analysis/local_variables.h"

#include <algorithm>

#include "vm/model/class.h"

namespace vm {

std::vector<LocalVariable> localVariablesOf(const Method& body) {
  std::vector<LocalVariable> variables;
  const Method& declared = body.declaration();
  const ConstantPool& pool = declared.pool();
  declared.codeAttributes.forEach(pool, [&](std::string_view name, Bytes table) {
    // Linking has renumbered the slots of a frame that was too large.
    if (name != "LocalVariableTable" || body.originalLocals != nullptr) return;
    ByteReader in(table);
    for (int left = in.u2(); left > 0; --left) {
      const int start = in.u2();
      const int end = start + in.u2();
      in.u2();
      const uint16_t descriptor = in.u2();
      const int slot = in.u2();
      if (slot < body.maxLocals && pool.tag(descriptor) == Tag::Utf8 && !pool.text(descriptor).empty())
        variables.push_back({start, end, slot, pool.text(descriptor), false});
    }
  });
  int slot = 0;
  auto addArgument = [&](std::string_view descriptor) {
    variables.push_back({0, INT32_MAX, slot, descriptor, true});
    slot += slotsOf(typeOf(descriptor));
  };
  if (!body.access.isStatic()) addArgument("Ljava/lang/Object;");
  for (const std::string_view parameter : Parameters(body.descriptor->text())) addArgument(parameter);
  return variables;
}

const LocalVariable* variableAt(std::span<const LocalVariable> variables, const Method& body, int bci, int slot) {
  const int original = body.bciInClassFile(bci);
  const auto found = std::ranges::find_if(
      variables, [&](const LocalVariable& each) { return each.slot == slot && each.covers(original); });
  return found != variables.end() ? &*found : nullptr;
}

std::optional<Op> nextReadOf(const Method& body, const ControlFlow& flow, int bci, int local) {
  std::vector<bool> isSeen(body.codeLength);
  for (std::vector<int> pending{bci}; !pending.empty();) {
    const Bytecode at(body.code(), pending.back());
    pending.pop_back();
    if (isSeen[at.bci()]) continue;
    isSeen[at.bci()] = true;
    if (readsLocal(at.op()) && at.local() == local) return at.op();
    if (overwritesLocal(at.op()) && at.local() == local) continue;
    flow.forEachHandlerOf(at, [&](const ExceptionHandler& each) { pending.push_back(each.handler); });
    at.forEachTarget([&](int target) { pending.push_back(target); });
    if (at.fallsThrough()) pending.push_back(at.nextBci());
  }
  return std::nullopt;
}

}  // namespace vm
