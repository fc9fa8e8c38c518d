#include "jit/ir/stamp.h"

#include <algorithm>

#include "vm/model/class.h"

namespace jit {

ArrayKind Stamp::arrayKind() const {
  if (klass == nullptr || !klass->isArray()) return array;
  return std::max(array, klass->elementShift == 0 ? ArrayKind::Bytes : ArrayKind::Any);
}

bool hasNoSubtypes(const vm::Class& type) {
  return type.isArray() ? type.component->isPrimitive() || hasNoSubtypes(*type.component) : type.access.isFinal();
}

Stamp instanceOf(vm::Class& type) { return {&type, hasNoSubtypes(type), true}; }

bool implies(const Stamp& known, const Stamp& wanted) {
  if (wanted.nonNull && !known.nonNull) return false;
  if (wanted.array != ArrayKind::Unknown && known.arrayKind() < wanted.array) return false;
  if (wanted.klass == nullptr) return true;
  if (wanted.exact && !hasNoSubtypes(*wanted.klass)) return known.exact && known.klass == wanted.klass;
  const bool wantsAnyObject = wanted.klass->superclass == nullptr;
  return wantsAnyObject || (known.klass != nullptr && known.klass->isSubtypeOf(*wanted.klass));
}

Stamp strengthen(Stamp own, const Stamp& other) {
  own.nonNull |= other.nonNull;
  if (other.klass != nullptr && !own.exact && (own.klass == nullptr || other.klass->isSubtypeOf(*own.klass))) {
    own.klass = other.klass;
    own.exact = other.exact;
  }
  if (const ArrayKind kind = other.arrayKind(); own.arrayKind() < kind) own.array = kind;
  return own;
}

Stamp meet(const Stamp& a, const Stamp& b) {
  vm::Class* common = b.klass != nullptr ? a.klass.get() : nullptr;
  if (common != nullptr && common->isSubtypeOf(*b.klass)) common = b.klass;
  while (common != nullptr && !b.klass->isSubtypeOf(*common)) common = common->superclass;
  Stamp result{common, a.exact && b.exact && a.klass == b.klass, a.nonNull && b.nonNull};
  if (const ArrayKind kind = std::min(a.arrayKind(), b.arrayKind()); result.arrayKind() < kind) result.array = kind;
  return result;
}

}  // namespace jit
