// Calls of the C functions of jit/library/. Such a helper is a leaf, so any array that it returns is allocated here.
#include "jit/frontend/intrinsics.h"
#include "jit/library/helpers.h"
#include "vm/model/thread.h"

namespace jit {

// For BigInteger.implMultiplyToLen(x, xlen, y, ylen, z): the array z if it can hold the product, and otherwise a new
// array. Returns null if no path is left.
Node* Intrinsics::productArray() {
  constexpr float kLongEnoughLikelihood = 0.9F;
  Node* length = builder_.binary(Op::Add, arguments_[1], arguments_[3]);
  if (!proceedIf({Cond::Ge, length, graph_.i32(0)})) return nullptr;
  Outcomes arrays;
  std::vector<Block*> lacking;
  for (const bool testsLength : {false, true}) {
    if (builder_.block == nullptr) break;
    const Builder::Fork fork =
        testsLength ? builder_.fork({Cond::Ge, builder_.lengthOf(argument(4)), length}, kLongEnoughLikelihood)
                    : builder_.fork({Cond::Ne, arguments_[4], graph_.null()}, kEvenOdds);
    if (fork.ifFalse != nullptr) lacking.push_back(fork.ifFalse);
    builder_.block = fork.ifTrue;
  }
  if (builder_.block != nullptr) arrays.push_back({builder_.block, arguments_[4]});
  if (!lacking.empty()) {
    builder_.join(lacking);
    Node* type = builder_.classConstant(vm::primitiveArrayClass(vm::Type::Int));
    Node* array = builder_.newArray(type, Access::I32, length, parser_.stateBefore());
    arrays.push_back({builder_.block, array});
  }
  return parser_.joinOutcomes(arrays);
}

// Returns false if no path is left.
bool Intrinsics::addResultArray(Arguments& passed) {
  constexpr int32_t kMostChars = 1 << 29;  // far enough from the limit of a string's length
  auto add = [&](vm::Type element, Node* length) {
    Node* type = builder_.classConstant(vm::primitiveArrayClass(element));
    passed.push_back(builder_.newArray(type, accessOf(element), length, parser_.stateBefore()));
  };
  switch (method_.intrinsic) {
    case vm::Intrinsic::BigInteger_implMultiplyToLen:
      passed.back() = productArray();
      break;
    case vm::Intrinsic::Quicksort_partition:
      add(vm::Type::Int, graph_.i32(2));
      break;
    case vm::Intrinsic::StringUTF16_toBytes:
      if (proceedIf({Cond::Below, arguments_[2], graph_.i32(kMostChars)}))
        add(vm::Type::Byte, builder_.binary(Op::Shl, arguments_[2], graph_.i32(1)));
      break;
    default:
      break;
  }
  return builder_.block != nullptr;
}

// A helper declines by returning kDeclined before it has changed anything, so the method can then be called instead.
bool Intrinsics::helper() {
  Compilation& compilation = builder_.compilation;
  const LibraryHelper* helper = findLibraryHelper(method_.intrinsic, graph_);
  if (helper == nullptr) return false;
  const bool isUsable = helper->library == nullptr || helper->library->load(compilation.thread, *graph_.optionValues);
  if (compilation.hasStopped()) {  // loading is a safepoint
    builder_.block = nullptr;
    return true;
  }
  if (!isUsable) return false;
  const bool searches = method_.intrinsic == vm::Intrinsic::StringLatin1_indexOfChar ||
                        method_.intrinsic == vm::Intrinsic::StringLatin1_indexOfCharBefore;
  if (searches && builder_.isOptimizing() && !searchNearby()) return true;
  Arguments passed;
  for (size_t i = 0; i < arguments_.size(); ++i) {
    if ((helper->omittedArguments >> i & 1) == 0) passed.push_back(arguments_[i]);
  }
  if (!addResultArray(passed)) return true;
  Node* result = parser_.callLeaf(helper->function, Type::I64, passed, true);
  proceedIf({Cond::Ne, result, graph_.i64(kDeclined)});
  if (vm::mayTouchMappedFile(method_.intrinsic)) parser_.checkAccessFault();
  if (method_.returnType == vm::Type::Reference) return yield(passed[helper->returnedArgument]);
  return method_.returnType == vm::Type::Void || yield(builder_.convert(Type::I32, result));
}

}  // namespace jit
