// Allocation from the thread's own buffer, by bumping a pointer.
//
//   %p = new Point    =>    start = thread.top;  end = start + size
//                           if (end > thread.end) { p = slowcall NewObject }
//                           else { thread.top = end;  start.class = Point;  p = encode start }
//
// The collector hands out buffers that are already zero, so only the header is written.
#include "gc/client.h"
#include "jit/lowering/expansion.h"
#include "vm/model/class.h"
#include "vm/model/thread.h"

namespace jit {
namespace {

// Up to this length, an array's size is sure to fit in a Place's offset.
constexpr int64_t kLongestConstantArray = 1 << 24;

Node* advance(Expansion& code, Node* start, size_t bytes, Node* index = nullptr, uint8_t scale = 0) {
  return code.at(Op::Address, Type::I64, start, index,
                 {static_cast<int32_t>(bytes), Alias::VmState, Access::I8, scale});
}

Node* endOfArray(Expansion& code, Node* start, Node* length) {
  const uint8_t shift = sizeShiftOf(code.node->elements().access);
  if (length->isConst() && length->bits() >= 0 && length->bits() < kLongestConstantArray)
    return advance(code, start, gc::Array::sizeFor(length->bits(), shift));
  Node* padded = advance(code, start, gc::Array::kElementsOffset + gc::objectAlignment - 1, length, shift);
  return code.binary(Op::And, padded, code.graph.i64(-static_cast<int64_t>(gc::objectAlignment)));
}

// `length` is null unless the object is an array.
Node* allocate(Expansion& code, Node* type, Node* length) {
  Node* thread = code.graph.thread();
  const Place top = Expansion::vmStateAt(offsetof(vm::Thread, top), Access::I64);
  Node* start = code.load(thread, top);
  Node* end =
      length != nullptr ? endOfArray(code, start, length) : advance(code, start, type->constantClass()->instanceSize);
  Node* limit = code.load(thread, Expansion::vmStateAt(offsetof(vm::Thread, end), Access::I64));
  JumpTarget isFull;
  JumpTarget done;
  code.jumpIf({Cond::Above, end, limit}, isFull, kRarely, Path::Slow);

  code.store(thread, top, end);
  code.at(Op::Prefetch, Type::Void, end, nullptr, Expansion::vmStateAt(gc::kAllocationPrefetchBytes, Access::I8));
  Node* header = code.store(start, {kClassOffset, Alias::Initializing, Access::I32}, type);
  if (length != nullptr) header = code.store(start, {kLengthOffset, Alias::Initializing, Access::I32}, length);
  header->memory().order = MemoryOrder::Freeze;
  code.jump(done, code.emit(Op::Encode, Type::Ref, {start}));

  code.bind(isFull);
  FrameState* state = code.node->state;
  code.jump(done, length != nullptr ? code.slowCall(SlowPath::NewArray, Type::Ref, {type, length}, state)
                                    : code.slowCall(SlowPath::NewObject, Type::Ref, {type}, state));
  return code.bind(done);
}

Node* allocateInstance(Expansion& code) {
  return allocate(code, code.graph.classConstant(*code.node->stamp.klass), nullptr);
}

}  // namespace

void expandAllocation(Expansion& code) {
  if (code.node->is(Op::New)) return code.replaceNode(allocateInstance(code));
  const auto array = as<Op::NewArray>(code.node);
  code.replaceNode(allocate(code, array.type(), array.length()->root()));
}

void expandBox(Expansion& code) {
  constexpr float kUncached = 0.5F;
  const auto box = as<Op::Box>(code.node);
  const Type type = box.value()->type;
  Node* index = code.binary(Op::Add, box.value(), code.graph.constant(type, -box.leastCached()->bits()));
  JumpTarget isUncached;
  JumpTarget done;
  code.jumpIf({Cond::AboveEq, index, code.graph.constant(type, box.cacheLength()->bits())}, isUncached, kUncached,
              Path::Usual);
  code.jump(done, code.load(box.cache(),
                            Expansion::immutableAt(gc::Array::kElementsOffset, Access::Ref, sizeShiftOf(Access::Ref)),
                            index));

  code.bind(isUncached);
  Node* made = allocateInstance(code);
  code.store(made, {kBoxValueOffset, Alias::Initializing, box->access}, box.value())->memory().order =
      MemoryOrder::Freeze;
  code.jump(done, made);
  code.replaceNode(code.bind(done));
}

void expandFreeze(Expansion& code) {
  code.emit(Op::Fence, Type::Void, {})->ordering().order = MemoryOrder::Freeze;
  code.replaceNode(nullptr);
}

}  // namespace jit
