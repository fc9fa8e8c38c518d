// The type checker of the IR. It asks two things of a node: that its inputs prove what it needs in order to run safely,
// and that its own stamp has a source. Both look only at the node and its inputs, so the answer is the same wherever a
// pass may put the node.
//
// It trusts what a Pi claims, and it leaves out the nodes that no pass moves, such as locks and copies of arrays. An
// element's index depends on its bounds guard as a divisor does, but is not checked here: the passes that widen loops
// compute indexes of their own.
#include "jit/ir/proofs.h"

#include "jit/ir/facts.h"
#include "vm/model/class.h"

namespace jit {
namespace {

Problem checkAccess(const Node* access) {
  const Node* base = access->base();
  const MemoryAccess& memory = access->memory();
  const Stamp& needs = memory.needs;
  // Raw accesses never move. Decoded and native addresses have no stamps, and are made once nothing moves any more.
  if (memory.isRaw() || base->type == Type::Ptr || base->type == Type::I64) return {};
  const bool isLength = memory.alias == Alias::Immutable && base->type == Type::Ref && memory.offset == kLengthOffset;
  // Only an array's class has a component.
  const bool isComponent =
      base->type == Type::I32 && memory.offset == offsetof(vm::Class, component) && access->stamp.nonNull;
  if (!needs.nonNull || (memory.isField() && needs.klass == nullptr) ||
      ((memory.isElement() || isLength || isComponent) && needs.arrayKind() == ArrayKind::Unknown)) {
    return "does not name the class that it needs";
  }
  if (!base->stamp.nonNull) return "has a base that may be null";
  return implies(base->stamp, needs) ? Problem() : "has a base that does not prove the class that it needs";
}

Problem checkTypeTest(const Node* test) {
  const Cond cond = positiveOf(test->cond());
  const bool allowsNull = cond == Cond::InstanceOf || cond == Cond::CastsTo;
  if (!allowsNull && !test->in(0)->stamp.nonNull) return "tests the class of what may be null";
  return cond == Cond::IsArray || test->in(1)->stamp.nonNull ? Problem() : "tests against a class that may be null";
}

Problem checkNeeds(const Node* node) {
  if (node->isLoadOrStore()) return checkAccess(node);
  if (node->testsType()) return checkTypeTest(node);
  if ((node->is(Op::Div) || node->is(Op::Rem)) && isInteger(node->type)) {
    const Node* divisor = node->in(1);
    const bool isGuarded =
        divisor->is(Op::Guard) && divisor->in(1)->root()->isConst(0) && !holdsFor(divisor->cond(), node->type, 0, 0);
    const bool isChecked = isGuarded || divisor->is(Op::Pi) || (divisor->isConst() && divisor->bits() != 0);
    return isChecked ? Problem() : "has a divisor that may be zero";
  }
  return {};
}

// A field has its declared class. The class of an element, and an object's class, are only as well known as the base.
bool isLoadJustified(const Node* load) {
  const Node* base = load->in(0);
  if (base->type != Type::Ref) return true;
  if (load->isLoadOf(Alias::Immutable) && load->place().offset == kClassOffset)
    return implies(base->stamp, load->stamp);
  if (!load->isLoadOf(elementAlias(Access::Ref))) return true;
  vm::Class* component = base->stamp.klass != nullptr ? base->stamp.klass->component.get() : nullptr;
  return implies({component}, load->stamp);
}

bool isGuardJustified(const Node* guard) {
  const Stamp tested = stampOfTest(guard->cond(), guard->in(1));
  auto follows = [&](const Stamp& part) { return guard->in(0)->proves(part) || implies(tested, part); };
  const Stamp& stamp = guard->stamp;
  return follows({.nonNull = stamp.nonNull}) && follows({stamp.klass, stamp.exact}) && follows({.array = stamp.array});
}

bool isStampJustified(const Node* node) {
  switch (node->op) {
    case Op::Load:
      return isLoadJustified(node);
    case Op::Guard:
      return isGuardJustified(node);
    case Op::Phi:
      for (size_t i = 0; i < node->inputCount; ++i) {
        if (!node->in(i)->proves(node->stamp)) return false;
      }
      return true;
    case Op::Encode:  // compresses a pointer that the VM vouches for
      return true;
    default:
      return !node->hasEffect(kPure) || node->stamp.isEmpty();
  }
}

}  // namespace

Problem checkProofs(const Node* node) {
  if (node->is(Op::Pi) && (node->refinement().anchor == nullptr || !node->refinement().anchor->dominates(node->block)))
    return "stands above its anchor";
  if (Problem fault = checkNeeds(node)) return fault;
  return isStampJustified(node) ? Problem() : "has a stamp that does not follow from its inputs";
}

}  // namespace jit
