// Type tests become comparisons of classes, as in vm::Class::isSubtypeOf. What is compared depends on the class wanted:
//
//   a final class               object.class == wanted
//   a class in the display      object.class.display[its depth] == wanted
//   an interface                the slot for its hash in object.class's table of interfaces == wanted
//   any other                   object.class == wanted, or else the runtime decides
//   not known while compiling   as for a class in the display, if the class turns out to have a place there
//
// A guard and a branch share this code. A branch's comparisons jump to its successors, and a guard's deoptimise.
#include "jit/lowering/interface_table.h"
#include "vm/model/class.h"

namespace jit {
namespace {

// With no profile to go by, these shares of an outcome are taken to come from null and from the first comparison.
constexpr float kNullShare = 0.1F;
constexpr float kNearlyAll = 1 - kRarely;

class TypeTest {
 public:
  explicit TypeTest(Expansion& code)
      : code_(code),
        graph_(code.graph),
        test_(code.node),
        cond_(positiveOf(test_->cond())),
        wanted_(test_->in(1)->root()) {
    const bool isGuard = test_->is(Op::Guard);
    holds_.likelihood = isGuard ? 1 : test_->block->successors[0]->likelihood;
    fails_.likelihood = isGuard ? 0 : test_->block->successors[1]->likelihood;
    fails_.deoptimizes = isGuard;
  }

  void expand() {
    Node* subject = test_->in(0);
    if ((cond_ == Cond::InstanceOf || cond_ == Cond::CastsTo) && !subject->stamp.nonNull)
      leaveIf({Cond::Eq, subject, graph_.null()}, cond_ == Cond::CastsTo ? yes() : no(), kNullShare, Path::Slow);
    testClass(cond_ == Cond::Subclass ? subject : code_.classOf(subject));
    if (test_->is(Op::Branch)) return code_.replaceBranch(holds_.label, fails_.label);
    code_.bind(holds_.label);
    code_.replaceNode(subject);
  }

 private:
  struct Outcome {
    JumpTarget label;
    float likelihood = 0;  // what is left of it for the comparisons that are still to come
    bool deoptimizes = false;
  };

  // A test may be negated, as in "is not an instance of". yes() is where to go if the subject does have the type, and
  // no() if it does not, whichever of holds_ and fails_ that is.
  Outcome& yes() { return isPositive(test_->cond()) ? holds_ : fails_; }
  Outcome& no() { return isPositive(test_->cond()) ? fails_ : holds_; }

  // `share` is the part of the outcome's remaining likelihood that this comparison accounts for.
  void leaveIf(const Condition& condition, Outcome& outcome, float share, Path path = Path::Usual) {
    if (outcome.deoptimizes) {
      Node* guard = code_.emit(Op::Guard, Type::Void, {condition.a, condition.b});
      guard->speculation() = {{negate(condition.cond)}, test_->speculation().reason};
      guard->state = test_->state;
      return;
    }
    const float remaining = std::max(holds_.likelihood + fails_.likelihood, std::numeric_limits<float>::min());
    code_.jumpIf(condition, outcome.label, outcome.likelihood * share / remaining, path);
    outcome.likelihood *= 1 - share;
  }

  // The last comparison.
  void decide(const Condition& isYes) {
    leaveIf(&yes() == &fails_ ? isYes : isYes.negated(), fails_, 1);
    code_.jump(holds_.label);
  }
  void decideByFinding(Node* found) { decide({Cond::Eq, found, wanted_}); }

  void testClass(Node* type) {
    if (cond_ == Cond::IsArray) return testArrayKind(type);
    const vm::Class* known = wanted_->constantClass();
    if (cond_ == Cond::HasClass || (known != nullptr && !known->isArray() && known->access.isFinal()))
      return decideByFinding(type);
    if (known == nullptr) return decideByFinding(findUnknownSupertype(type));
    if (known->displayIndex != vm::Class::kNotInDisplay)
      return decideByFinding(
          code_.loadMetadata(type, offsetof(vm::Class, display) + sizeof(uint32_t) * known->displayIndex));
    if (known->isInterface() && cond_ != Cond::Subclass) return testInterface(type, *known);
    JumpTarget isOther;
    JumpTarget done;
    code_.jumpIf({Cond::Ne, type, wanted_}, isOther, kRarely, Path::Slow);
    code_.jump(done, type);
    code_.bind(isOther);
    findOutsideDisplay(type, done);
    decideByFinding(code_.bind(done));
  }

  void testArrayKind(Node* type) {
    auto kindOf = [&](gc::ShapeKind kind) { return graph_.i32(static_cast<int32_t>(kind)); };
    Node* kind = code_.load(type, Expansion::immutableAt(offsetof(gc::Shape, kind), Access::U8));
    if (static_cast<ArrayKind>(wanted_->bits()) != ArrayKind::Bytes)
      return decide({Cond::AboveEq, kind, kindOf(gc::ShapeKind::ReferenceArray)});
    Node* shift = code_.load(type, Expansion::immutableAt(offsetof(gc::Shape, elementShift), Access::U8));
    Node* difference = code_.binary(Op::Xor, kind, kindOf(gc::ShapeKind::PrimitiveArray));
    decide({Cond::Eq, code_.binary(Op::Or, difference, shift), graph_.i32(0)});
  }

  void testInterface(Node* type, const vm::Class& interface) {
    Node* hash = graph_.i32(static_cast<int32_t>(interface.interfaceHash));
    InterfaceTable table(code_, type);
    Node* found = table.probe(hash).interface;
    leaveIf({Cond::Eq, found, wanted_}, yes(), kNearlyAll);
    if (!no().deoptimizes) leaveIf({Cond::Eq, found, graph_.i32(0)}, no(), kNearlyAll);
    code_.enterSlowPath();
    decideByFinding(code_.optimize ? table.search(wanted_, hash).interface : askRuntime(type));
  }

  // These give the wanted class if it is a supertype of `type`, and else anything different.
  Node* askRuntime(Node* type) { return code_.slowCall(SlowPath::FindSupertype, Type::I32, {type, wanted_}); }

  Node* findUnknownSupertype(Node* type) {
    JumpTarget isOutside;
    JumpTarget done;
    Node* index = code_.loadMetadata(wanted_, offsetof(vm::Class, displayIndex));
    code_.jumpIf({Cond::AboveEq, index, graph_.i32(vm::Class::kDisplaySize)}, isOutside, kRarely, Path::Slow);
    const Place display = Expansion::immutableAt(offsetof(vm::Class, display), Access::I32, sizeShiftOf(Access::I32));
    code_.jump(done, code_.load(type, display, index));
    code_.bind(isOutside);
    code_.jumpIf({Cond::Eq, type, wanted_}, done, kNullShare, Path::Slow, type);
    findOutsideDisplay(type, done);
    return code_.bind(done);
  }

  void findOutsideDisplay(Node* type, JumpTarget& done) {
    const vm::Class* known = wanted_->constantClass();
    if (code_.optimize && (known == nullptr || known->isInterface())) {
      JumpTarget isNoInterface;
      Node* flags = code_.load(wanted_, Expansion::immutableAt(offsetof(vm::Class, access), Access::U16));
      code_.jumpIf({Cond::NoBits, flags, graph_.i32(vm::AccessFlags::kInterface)}, isNoInterface, kRarely, Path::Slow);
      Node* hash = code_.loadMetadata(wanted_, offsetof(vm::Class, interfaceHash));
      code_.jump(done, InterfaceTable(code_, type).search(wanted_, hash).interface);
      code_.bind(isNoInterface);
    } else if (known == nullptr) {
      // Quick code makes only the first probe. The table holds only interfaces, so any other class simply misses.
      Node* hash = code_.loadMetadata(wanted_, offsetof(vm::Class, interfaceHash));
      Node* found = InterfaceTable(code_, type).probe(hash).interface;
      code_.jumpIf({Cond::Eq, found, wanted_}, done, kNearlyAll, Path::Slow, found);
    }
    code_.jump(done, askRuntime(type));
  }

  Expansion& code_;
  Graph& graph_;
  Node* test_;
  Cond cond_;
  Node* wanted_;
  Outcome holds_;  // the test as it is written: the guard passes, or the branch takes its first successor
  Outcome fails_;
};

}  // namespace

void expandTypeTest(Expansion& code) { TypeTest(code).expand(); }

}  // namespace jit
