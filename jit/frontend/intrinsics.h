// Expands calls of some JDK methods into a few nodes. An expansion either gives exactly the method's result, or
// declines by returning false, and then the call is compiled as usual. It may guard on its arguments and leave unusual
// ones to the bytecode. A guard that has failed is not made again at that call of that compiled method; other methods
// that inline the same call keep theirs.
// This header is private to the intrinsics*.cpp files and their test. vm/known/tables/intrinsics.def lists the methods.
#pragma once

#include "jit/frontend/parser.h"
#include "vm/classes/loading.h"
#include "vm/known/tables/intrinsics.h"

namespace jit {

class Intrinsics {
 public:
  Intrinsics(Parser& parser, vm::Method& method, Arguments& arguments)
      : parser_(parser), builder_(parser.builder_), graph_(parser.graph_), method_(method), arguments_(arguments) {}

  bool apply(Outcomes& outcomes);

  // Whether the intrinsic becomes nodes. The library's helpers do not count.
  static bool hasExpansion(vm::Intrinsic intrinsic) { return expansionOf(intrinsic) != nullptr; }

 private:
  using Expand = bool (Intrinsics::*)();
  static Expand expansionOf(vm::Intrinsic intrinsic);
  static Expand expansionOfArithmetic(vm::Intrinsic intrinsic);

  // An expansion yields the result of the path that is still open, and leaves an Outcome for each other path in
  // tested_.
  bool yield(Node* value) {
    result_ = value;
    return true;
  }
  bool yieldTest(const Condition& condition) {
    tested_ = parser_.outcomesOf(condition);
    return true;
  }
  [[nodiscard]] Node* argument(size_t index) const { return builder_.refine(arguments_[index]); }
  [[nodiscard]] bool maySpeculate() const {
    return !MethodProfile::of(builder_.compilation.method).hasIntrinsicFailed(parser_.method_, parser_.bci_);
  }
  // Guards on a condition. If it fails, the interpreter makes the call instead.
  Node* require(Cond cond, Node* a, Node* b) { return parser_.speculate({cond, a, b}, Reason::Intrinsic); }
  Node* notNull(size_t index) { return require(Cond::Ne, arguments_[index], graph_.null()); }
  // Like `require`, but once it has failed, it branches to a real call of the method, so that the usual arguments stay
  // quick. Returns false if the condition never holds.
  bool proceedIf(const Condition& condition);
  bool proceedIfNotNull(size_t index) { return proceedIf({Cond::Ne, arguments_[index], graph_.null()}); }
  void callForUnusualArguments();
  Node* byteArray(size_t index) { return builder_.assume(notNull(index), instanceOf(*vm::coreClasses.byteArray)); }
  Node* typeOfMirror(Node* mirror);
  Node* mirrorOf(Node* type);
  Node* mismatch(Node* a, Node* aOffset, Node* b, Node* bOffset, Node* bytes);

  Node* productArray();
  bool addResultArray(Arguments& passed);
  // For an access through Unsafe, whose base is argument 1.
  Node* allowFault(Node* access);

  template <Op Operation>
  bool operation();
  template <RoundingMode Mode>
  bool round();
  bool roundToInteger();
  bool compareUnsigned();
  bool reverseBits();
  bool floatOfHalf();
  bool halfOfFloat();
  bool addExact();
  bool subtractExact();
  bool multiplyExact();
  bool square();
  bool nothing() { return true; }
  template <MemoryOrder Order>
  bool fence();
  bool keepAlive();
  bool materialize();
  Node* loadCurrentThread();
  bool checkSession();
  bool currentThread();
  bool currentCarrierThread();
  bool setCurrentThread();
  bool scopedValueCache();
  bool setScopedValueCache();
  bool enterContinuation();
  bool yieldContinuation();
  bool changePinCount();
  bool isCompileConstant() {
    return builder_.isOptimizing() && yield(graph_.i32(arguments_[0]->root()->isConst() ? 1 : 0));
  }
  bool getClass() { return yield(mirrorOf(builder_.classOf(argument(0)))); }
  bool profileBoolean();
  bool getCallerClass();
  bool valueOf();
  bool hashCode();
  bool cloneInstance();
  bool clone();
  bool isInstance() { return yieldTest({Cond::InstanceOf, arguments_[1], typeOfMirror(argument(0))}); }
  bool isAssignableFrom() {
    return !proceedIfNotNull(1) || yieldTest({Cond::Subclass, typeOfMirror(argument(1)), typeOfMirror(argument(0))});
  }
  bool isArray();
  bool isPrimitive();
  bool isInterface();
  bool getSuperclass();
  bool arrayLength();
  bool newArray();
  Node* newArrayOfUnknownClass(Node* component);
  bool allocateInstance();
  bool arraycopy();
  bool checkIndex();
  bool refersTo();
  bool utf16Access();
  bool bytesEqual();
  bool compareStrings(Access unit, Node* leftLength, Node* rightLength);
  bool compareBytes();
  bool compareChars();
  bool searchNearby();
  bool vectorizedMismatch();
  bool helper();
  bool unsafeAccess();
  bool updateAtomically(Op op, Access access, const Builder::Address& address);

  Parser& parser_;
  Builder& builder_;
  Graph& graph_;
  vm::Method& method_;
  Arguments& arguments_;
  Node* result_ = nullptr;
  Outcomes tested_;
  std::vector<Block*> unusual_;  // the paths on which a proceedIf has failed
};

}  // namespace jit
