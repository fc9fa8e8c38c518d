// Instruction selection, as rewrites of the graph: refinements go, loads take over null checks and become memory
// operands, and a constant that no instruction can hold is copied into a register just before its use.
#include "jit/passes/passes.h"
#include "jit/x64/machine_code.h"
#include "port/virtual_memory.h"
#include "vm/model/class.h"

namespace jit {
namespace {

bool fitsImmediate(int64_t value) { return value == static_cast<int32_t>(value); }

bool isTwoOperandArithmetic(const Node* node) {
  switch (node->op) {
    case Op::Add:
    case Op::Sub:
    case Op::Mul:
    case Op::And:
    case Op::Or:
    case Op::Xor:
      return true;
    case Op::Div:
      return !isInteger(node->type);
    default:
      return false;
  }
}

bool comparesValues(const Node* node) { return node->hasCondition() && !isTypeTest(node->cond); }

bool acceptsConstant(const Node* node, size_t input) {
  const Node* constant = node->in(input);
  if (node->is(Op::Select) && input >= 2)
    return isInteger(node->type) && node->in(2)->isConst(1) && node->in(3)->isConst(0);
  if (node->hasCondition() && isTypeTest(node->cond) && node->cond < Cond::HasClass)
    return input == 1 && constant->constantClass() != nullptr;
  if (node->hasCondition() || isTwoOperandArithmetic(node)) return input == 1;
  switch (node->op) {
    case Op::Shl:
    case Op::Sar:
    case Op::Shr:
    case Op::Rol:
      return input == 1;
    case Op::Load:
      return input == 0;
    case Op::Store:
      if (input + 1 < node->inputCount) return input == 0;
      return constant->type == Type::Ref ? constant->isNull() : fitsImmediate(constant->value);
    case Op::Box:
      return input != 0;
    case Op::NewArray:
      return input == 1 || (constant->value >= 0 && constant->value < (1 << 24));
    default:
      return needOf(node, input) == Need::Anywhere || node->is(Op::CopyArray);
  }
}

// What later steps want to know of stamps is noted before the refinements that carry them go.
void noteKnownNonNull(Node* node) {
  if (node->hasCondition() && isTypeTest(node->cond)) node->value = node->in(0)->stamp.nonNull ? 1 : 0;
  if (node->is(Op::ProfileClass)) node->scale = node->in(0)->stamp.nonNull ? 1 : 0;
}

void dropRefinements(Graph& graph) {
  graph.isLowered = true;
  for (Block* block : graph.blocks) {
    for (Node* node : block->nodes()) noteKnownNonNull(node);
  }
  for (Block* block : graph.blocks) {
    for (Node* node : block->nodes()) {
      if (node->is(Op::Pi)) {
        Graph::replaceUnchecked(node, node->in(0));
      } else if (node->is(Op::Snapshot)) {
        Graph::remove(node);
      } else if (node->is(Op::Guard)) {
        node->forward = node->in(0);
        node->type = Type::Void;
      }
    }
  }
}

void selectAddress(Node* access) {
  Node* index = access->index();
  if (index == nullptr || !index->isConst() || !fitsImmediate(index->value)) return;
  const int64_t offset = access->value + index->value * (int64_t{1} << access->scale);
  if (!fitsImmediate(offset)) return;
  access->value = offset;
  access->inputs[1] = access->lastInput();
  --access->inputCount;
}

void selectCondition(Node* node, const std::vector<uint32_t>& uses) {
  const Node* left = node->in(0);
  if (isFloat(left->type)) {
    const Cond cond = node->cond;
    if (cond == Cond::Lt || cond == Cond::Ge || cond == Cond::OrderedLe || cond == Cond::UnorderedGt) {
      std::swap(node->inputs[0], node->inputs[1]);
      node->cond = swapOperands(cond);
    }
  } else if (left->is(Op::And) && node->cond <= Cond::Ne && node->in(1)->isConst(0) && uses[left->id] == 1) {
    node->cond = node->cond == Cond::Eq ? Cond::NoBits : Cond::SomeBits;
    node->inputs[0] = left->in(0);
    node->inputs[1] = left->in(1);
  }
  if (node->is(Op::Select) && isInteger(node->type) && node->in(2)->isConst(0) && node->in(3)->isConst(1)) {
    std::swap(node->inputs[2], node->inputs[3]);
    node->cond = negate(node->cond);
  }
}

void selectScaledAdd(Node* add, const std::vector<uint32_t>& uses) {
  for (size_t i = 0; i < 2; ++i) {
    const Node* shift = add->in(i);
    if (!shift->is(Op::Shl) || uses[shift->id] != 1 || shift->block != add->block || add->in(1 - i)->isConst())
      continue;
    if (!shift->in(1)->isConst() || shift->in(1)->value < 1 || shift->in(1)->value > 3) continue;
    add->op = Op::AddScaled;
    add->scale = shift->in(1)->value;
    add->inputs[0] = add->in(1 - i);
    add->inputs[1] = shift->in(0);
    return;
  }
}

void selectUnsignedLoad(Node* mask, const std::vector<uint32_t>& uses) {
  Node* load = mask->in(0);
  if (!load->is(Op::Load) || uses[load->id] != 1 || !mask->in(1)->isConst(load->access == Access::I8 ? 0xff : 0xffff))
    return;
  if (load->access != Access::I8 && load->access != Access::I16) return;
  load->access = load->access == Access::I8 ? Access::U8 : Access::U16;
  Graph::replaceUnchecked(mask, load);
}

void selectPatterns(Graph& graph, bool optimize) {
  const std::vector<uint32_t> uses = optimize ? graph.countUses(true) : std::vector<uint32_t>(graph.nodeCount());
  for (Block* block : graph.blocks) {
    for (Node* node : block->nodes()) {
      if (node->is(Op::Load) || node->is(Op::Store)) selectAddress(node);
      if (comparesValues(node)) selectCondition(node, uses);
      if (node->is(Op::Add) && isInteger(node->type)) selectScaledAdd(node, uses);
      if (node->is(Op::And) && node->type == Type::I32) selectUnsignedLoad(node, uses);
    }
  }
}

// The access faults in the guard's place. Only what has no effect may lie between them.
void mergeNullCheck(Node* guard) {
  if (guard->cond != Cond::Ne || !guard->in(1)->isNull() || guard->in(0)->isConst()) return;
  if (guard->reason == Reason::Uncounted) return;  // on an access, that marks a raw one
  constexpr int kFurthest = 6;
  Node* node = guard->next;
  for (int distance = 0; distance < kFurthest; ++distance, node = node->next) {
    const bool isAccess = node->is(Op::Load) || node->is(Op::Store);
    if (isAccess && node->in(0) == guard->in(0)) {
      if (node->index() != nullptr || node->has(kMayFault) || static_cast<uint64_t>(node->value) >= port::kPageSize)
        return;
      node->flags |= kMayFault;
      node->state = guard->state;
      node->reason = guard->reason;
      return Graph::remove(guard);
    }
    if (!node->hasProperty(kPure)) return;
  }
}

bool canFoldLoad(const Node* user, size_t input, const std::vector<uint32_t>& uses) {
  const Node* load = user->in(input);
  if (!load->is(Op::Load) || load->block != user->block || uses[load->id] != 1 || load->has(kMayFault)) return false;
  if (load->alias == kAnyMemory ||
      (load->type != Type::Vec && (sizeShiftOf(load->access) < 2 || load->access == Access::U32)))
    return false;
  // Both would want the scratch register.
  const Node* other = user->in(1 - input);
  if (other->isConst() &&
      ((other->type == Type::Ref && !other->isNull()) || (input == 0 && !fitsImmediate(other->value))))
    return false;
  constexpr int kFurthest = 8;
  int distance = 0;
  for (const Node* node = load->next; node != user; node = node->next) {
    const bool writes = !node->hasProperty(kPure) && !node->is(Op::Load) && !node->is(Op::Guard);
    if (writes || ++distance > kFurthest) return false;
  }
  return true;
}

void foldLoads(Graph& graph) {
  const std::vector<uint32_t> uses = graph.countUses(true);
  for (Block* block : graph.blocks) {
    for (Node* node : block->nodes()) {
      if (!comparesValues(node) && !isTwoOperandArithmetic(node)) continue;
      if (node->hasProperty(kCommutative) && !node->in(1)->isConst() && !canFoldLoad(node, 1, uses) &&
          canFoldLoad(node, 0, uses)) {
        std::swap(node->inputs[0], node->inputs[1]);
      }
      if (canFoldLoad(node, 1, uses)) {
        node->in(1)->flags |= kFolded;
      } else if (node->hasCondition() && !isFloat(node->in(0)->type) && node->in(1)->isConst() &&
                 canFoldLoad(node, 0, uses)) {
        node->in(0)->flags |= kFolded;
      }
    }
  }
}

// An object needs no barrier until the first safepoint after its allocation.
void elideBarriers(Graph& graph) {
  std::vector<const Node*> freshAtEnd(graph.blocks.size());
  for (const Block* block : graph.blocks) {
    const Node* fresh = block->predecessors.size() == 1 ? freshAtEnd[block->predecessors[0]->order] : nullptr;
    for (Node* node : block->nodes()) {
      if (isSafepoint(node)) fresh = node->isAllocation() ? node : nullptr;
      if ((node->is(Op::Store) && node->in(0) == fresh) || (node->is(Op::CopyArray) && node->in(2) == fresh))
        node->flags |= kNoBarrier;
    }
    freshAtEnd[block->order] = fresh;
  }
}

void placeConstants(Graph& graph) {
  for (Block* block : graph.blocks) {
    for (Node* node : block->nodes()) {
      for (size_t i = 0; i < node->inputCount; ++i) {
        Node* input = node->in(i);
        if (input->isConst() && !acceptsConstant(node, i))
          node->inputs[i] = graph.insertBefore(node, Op::Copy, input->type, {input});
      }
    }
  }
}

}  // namespace

Need needOf(const Node* node, size_t input) {
  if (comparesValues(node) && input < 2) {
    // With a constant that goes through rax, or in floating point, only the second operand may be in memory.
    return input == 0 && isFloat(node->in(0)->type)
               ? Need::Register
               : (input == 1 || node->in(1)->isConst() ? Need::Preferred : Need::Register);
  }
  if (isTwoOperandArithmetic(node))
    return input == 1 || (isInteger(node->type) && node->in(1)->isConst()) ? Need::Preferred : Need::Register;
  switch (node->op) {
    case Op::Call:
    case Op::Return:
    case Op::Unwind:
    case Op::Deopt:
    case Op::Copy:
      return Need::Anywhere;
    case Op::CopyArray:
      return Need::Preferred;
    case Op::CompareExchange:
    case Op::Exchange:
    case Op::FetchAdd:
    case Op::NewArray:
    case Op::Box:
    case Op::Mismatch:
      return Need::Kept;
    default:
      return Need::Register;
  }
}

unsigned temporariesOf(const Node* node) {
  if (node->hasCondition() && isTypeTest(node->cond) && node->cond < Cond::HasClass) {
    return node->in(1)->constantClass() == nullptr || node->in(1)->constantClass()->isInterface() ? 1 : 0;
  }
  if (node->is(Op::CopyArray)) return 3;
  if (node->is(Op::Mismatch)) return 2;
  return node->is(Op::Lock) ? 1 : 0;
}

void lowerForX64(Graph& graph, bool optimize) {
  dropRefinements(graph);
  selectPatterns(graph, optimize);
  removeDeadCode(graph);
  for (Block* block : graph.blocks) {
    for (Node* node : block->nodes()) {
      if (node->is(Op::Guard)) mergeNullCheck(node);
    }
  }
  if (optimize) foldLoads(graph);
  elideBarriers(graph);
  placeConstants(graph);
}

}  // namespace jit
