// Instruction selection, as rewrites of a lowered graph: constant indexes become displacements, shifts and masks join
// the instructions that use them, and loads become memory operands.
#include "jit/lowering/lowering.h"
#include "jit/passes/passes.h"
#include "jit/x64/back_end.h"

namespace jit {
namespace {

bool fitsImmediate(int64_t value) { return value == static_cast<int32_t>(value); }

bool acceptsConstant(const Node* node, size_t input) {
  const Node* constant = node->in(input);
  if (node->is(Op::Select) && input >= 2)
    return isInteger(node->type) && node->in(2)->isConst(1) && node->in(3)->isConst(0);
  if (node->hasCondition() || isTwoOperandArithmetic(node)) return input == 1;
  switch (node->op) {
    case Op::Shl:
    case Op::Sar:
    case Op::Shr:
    case Op::Rol:
      return input == 1;
    case Op::Load:
    case Op::Address:
      return input == 0;
    case Op::Store:
      if (input + 1 < node->inputCount) return input == 0;
      return constant->type == Type::Ref ? constant->isNull() : fitsImmediate(constant->bits());
    case Op::CompareAndSet:
    case Op::CompareExchange:
      return input + 2 == node->inputCount;  // what is expected goes to rax anyway
    default:
      return kX64Registers.needOf(node, input) == Need::Anywhere || node->is(Op::CopyArray);
  }
}

void selectAddress(Node* access) {
  const Node* index = access->index();
  if (index == nullptr || !index->isConst() || !fitsImmediate(index->bits())) return;
  Place& place = access->place();
  const int64_t offset = place.offset + index->bits() * (int64_t{1} << place.scale);
  if (!fitsImmediate(offset)) return;
  place.offset = static_cast<int32_t>(offset);
  std::copy(access->inputs + 2, access->inputs + access->inputCount, access->inputs + 1);
  --access->inputCount;
}

void selectCondition(Node* node, const std::vector<uint32_t>& uses) {
  const Node* left = node->in(0);
  if (isFloat(left->type)) {
    const Cond cond = node->cond();
    if (cond == Cond::Lt || cond == Cond::Ge || cond == Cond::OrderedLe || cond == Cond::UnorderedGt) {
      std::swap(node->inputs[0], node->inputs[1]);
      node->test().cond = swapOperands(cond);
    }
  } else if (left->is(Op::And) && node->cond() <= Cond::Ne && node->in(1)->isConst(0) && uses[left->id] == 1) {
    node->test().cond = node->cond() == Cond::Eq ? Cond::NoBits : Cond::SomeBits;
    node->inputs[0] = left->in(0);
    node->inputs[1] = left->in(1);
  }
  if (node->is(Op::Select) && isInteger(node->type) && node->in(2)->isConst(0) && node->in(3)->isConst(1)) {
    std::swap(node->inputs[2], node->inputs[3]);
    node->test().cond = negate(node->cond());
  }
}

void selectScaledAdd(Node* add, const std::vector<uint32_t>& uses) {
  for (size_t i = 0; i < 2; ++i) {
    const Node* shift = add->in(i);
    if (!shift->is(Op::Shl) || uses[shift->id] != 1 || shift->block != add->block || add->in(1 - i)->isConst())
      continue;
    if (!shift->in(1)->isConst() || shift->in(1)->bits() < 1 || shift->in(1)->bits() > 3) continue;
    add->become(Op::AddScaled);
    add->scaling().scale = shift->in(1)->bits();
    add->inputs[0] = add->in(1 - i);
    add->inputs[1] = shift->in(0);
    return;
  }
}

void selectUnsignedLoad(Node* mask, const std::vector<uint32_t>& uses) {
  Node* load = mask->in(0);
  if (!load->is(Op::Load) || uses[load->id] != 1) return;
  Access& access = load->place().access;
  if ((access != Access::I8 && access != Access::I16) || !mask->in(1)->isConst(access == Access::I8 ? 0xff : 0xffff))
    return;
  access = access == Access::I8 ? Access::U8 : Access::U16;
  Graph::replaceUnchecked(mask, load);
}

void selectPatterns(Graph& graph, bool optimize) {
  const std::vector<uint32_t> uses = optimize ? graph.countUses(true) : std::vector<uint32_t>(graph.nodeCount());
  for (Block* block : graph.blocks) {
    for (Node* node : block->nodes()) {
      if (node->has(PayloadBit::Place)) selectAddress(node);
      if (node->hasCondition()) selectCondition(node, uses);
      if (node->is(Op::Add) && isInteger(node->type)) selectScaledAdd(node, uses);
      if (node->is(Op::And) && node->type == Type::I32) selectUnsignedLoad(node, uses);
    }
  }
}

bool canFoldLoad(const Node* user, size_t input, const std::vector<uint32_t>& uses) {
  const Node* load = user->in(input);
  if (!load->is(Op::Load) || load->block != user->block || uses[load->id] != 1 || load->mayFault()) return false;
  const MemoryAccess& memory = load->memory();
  if (memory.alias == Alias::Any || memory.isOrdered()) return false;
  if (load->type != Type::Vec && (isNarrowerThanInt(memory.access) || memory.access == Access::U32)) return false;
  // The load's address and such a constant would both need the scratch register.
  const Node* other = user->in(1 - input);
  if (other->isConst() &&
      ((other->type == Type::Ref && !other->isNull()) || (input == 0 && !fitsImmediate(other->bits()))))
    return false;
  constexpr int kFurthest = 8;
  int distance = 0;
  for (const Node* node = load->next; node != user; node = node->next) {
    const bool writes = !node->hasEffect(kPure) && !node->is(Op::Load) && !node->is(Op::Guard);
    if (writes || node->clobbersMemory() || ++distance > kFurthest) return false;
  }
  return true;
}

void foldLoads(Graph& graph) {
  const std::vector<uint32_t> uses = graph.countUses(true);
  for (Block* block : graph.blocks) {
    for (Node* node : block->nodes()) {
      if (!node->hasCondition() && !isTwoOperandArithmetic(node)) continue;
      if (node->hasEffect(kCommutative) && !node->in(1)->isConst() && !canFoldLoad(node, 1, uses) &&
          canFoldLoad(node, 0, uses)) {
        std::swap(node->inputs[0], node->inputs[1]);
      }
      if (canFoldLoad(node, 1, uses)) {
        node->in(1)->isFolded = true;
      } else if (node->hasCondition() && !isFloat(node->in(0)->type) && node->in(1)->isConst() &&
                 canFoldLoad(node, 0, uses)) {
        node->in(0)->isFolded = true;
      }
    }
  }
}

}  // namespace

void selectInstructions(Graph& graph, bool optimize) {
  selectPatterns(graph, optimize);
  if (optimize) removeDeadCode(graph);
  mergeNullChecks(graph);
  if (optimize) foldLoads(graph);
  placeConstants(graph, acceptsConstant);
}

}  // namespace jit
