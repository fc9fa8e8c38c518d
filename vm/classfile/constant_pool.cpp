#include "vm/classfile/constant_pool.h"

#include "vm/support/atomics.h"

namespace vm {

const SymbolRef& ConstantPool::symbol(size_t index) const {
  uint32_t& known = entries[index].resolved;
  // Threads may race here, but all of them get the same symbol.
  if (acquire(known) == 0) publish(known, symbols->intern(text(index)).symbol_.address);
  // A SymbolRef is just a 32-bit address, so the entry's own word can be lent as one.
  return reinterpret_cast<const SymbolRef&>(known);
}

std::optional<Bytes> Attributes::find(const ConstantPool& pool, std::string_view name) const {
  std::optional<Bytes> found;
  forEach(pool, [&](std::string_view candidate, Bytes body) {
    if (!found && candidate == name) found = body;
  });
  return found;
}

}  // namespace vm
