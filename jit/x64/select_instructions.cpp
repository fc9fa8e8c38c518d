// Instruction selection, as rewrites of a lowered graph: constant indexes become displacements, shifts and masks join
// the instructions that use them, and loads become memory operands.
#include "jit/lowering/lowering.h"
#include "jit/passes/passes.h"
#include "jit/x64/back_end.h"
#include "jit/x64/vector_forms.h"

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
    case Op::VectorLoad:
    case Op::VectorStore:
    case Op::MaskedLoad:
    case Op::MaskedStore:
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

bool displace(Place& place, int64_t distance, unsigned scale) {
  if (!fitsImmediate(distance)) return false;
  const int64_t offset = place.offset + distance * (int64_t{1} << scale);
  if (fitsImmediate(offset)) place.offset = static_cast<int32_t>(offset);
  return fitsImmediate(offset);
}

bool isLongSum(const Node* value) { return value->is(Op::Add) && value->type == Type::I64; }

// Moves a constant term from a part of an address into its displacement. A sum of 32 bits might wrap differently.
void peelConstant(Place& place, Node*& part, unsigned scale) {
  if (isLongSum(part) && part->in(1)->isConst() && displace(place, part->in(1)->bits(), scale)) part = part->in(0);
}

bool isScaling(const Node* shift) {
  return shift->is(Op::Shl) && shift->in(1)->isConst() && shift->in(1)->bits() >= 1 && shift->in(1)->bits() <= 3;
}

// An address outside the heap arrives whole, as the index from a null base.
void splitNativeAddress(Node* access, const std::vector<uint32_t>& uses) {
  const Node* sum = access->index();
  if (!isLongSum(sum) || sum->in(1)->isConst() || uses[sum->id] != 1 || sum->block != access->block) return;
  Place& place = access->place();
  Node*& base = access->inputs[0] = sum->in(0);
  Node*& index = access->inputs[1] = sum->in(1);
  peelConstant(place, base, 0);
  peelConstant(place, index, 0);
  if (isScaling(base)) std::swap(base, index);
  if (!isScaling(index)) return;
  place.scale = index->in(1)->bits();
  index = index->in(0);
}

void selectAddress(Node* access, const std::vector<uint32_t>& uses) {
  if (access->index() == nullptr) return;
  Place& place = access->place();
  peelConstant(place, access->inputs[1], place.scale);
  if (access->has(PayloadBit::MemoryAccess) && !access->hasEffect(kClobbers) && access->base()->isNull() &&
      place.scale == 0)
    splitNativeAddress(access, uses);
  if (!access->index()->isConst() || !displace(place, access->index()->bits(), place.scale)) return;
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
    if (!isScaling(shift) || uses[shift->id] != 1 || shift->block != add->block || add->in(1 - i)->isConst()) continue;
    add->become(Op::AddScaled);
    add->scaling().scale = shift->in(1)->bits();
    add->inputs[0] = add->in(1 - i);
    add->inputs[1] = shift->in(0);
    return;
  }
}

// The load now yields what its only user did, and so inherits that node's users.
void absorbUser(Node* load, Node* user, std::vector<uint32_t>& uses) {
  load->type = user->type;
  uses[load->id] = uses[user->id];
  Graph::replaceUnchecked(user, load);
}

void selectUnsignedLoad(Node* mask, std::vector<uint32_t>& uses) {
  Node* load = mask->in(0);
  if (!load->is(Op::Load) || uses[load->id] != 1) return;
  Access& access = load->place().access;
  if ((access != Access::I8 && access != Access::I16) || !mask->in(1)->isConst(access == Access::I8 ? 0xff : 0xffff))
    return;
  access = access == Access::I8 ? Access::U8 : Access::U16;
  absorbUser(load, mask, uses);
}

// A load can itself widen an int to a long, or put the bits of an integer into a floating-point register.
void selectConvertingLoad(Node* conversion, std::vector<uint32_t>& uses) {
  Node* load = conversion->in(0);
  if (!load->is(Op::Load) || uses[load->id] != 1 || load->memory().isOrdered() || isExtendingLoad(load)) return;
  Access& access = load->place().access;
  if (conversion->is(Op::Bitcast)) {
    if (access != Access::I32 && access != Access::I64) return;
    access = access == Access::I32 ? Access::F32 : Access::F64;
  } else if (access != Access::I32 || conversion->type != Type::I64) {
    return;
  }
  absorbUser(load, conversion, uses);
}

void selectPatterns(Graph& graph, bool optimize) {
  std::vector<uint32_t> uses = optimize ? graph.countUses(true) : std::vector<uint32_t>(graph.nodeCount());
  for (Block* block : graph.blocks) {
    // Addresses come first, so that they take the sums that would otherwise become instructions of their own.
    for (Node* node : block->nodes()) {
      if (node->has(PayloadBit::Place)) selectAddress(node, uses);
    }
    for (Node* node : block->nodes()) {
      if (node->hasCondition()) selectCondition(node, uses);
      if (node->is(Op::Add) && isInteger(node->type)) selectScaledAdd(node, uses);
      if (node->is(Op::And) && node->type == Type::I32) selectUnsignedLoad(node, uses);
      if (node->is(Op::Convert) || node->is(Op::Bitcast)) selectConvertingLoad(node, uses);
    }
  }
}

// Whether the load would read the same if it were made by its user.
bool canSink(const Node* load, const Node* user) {
  constexpr int kFurthest = 8;
  int distance = 0;
  for (const Node* node = load->next; node != user; node = node->next) {
    const bool writes =
        !node->hasEffect(kPure) && !node->is(Op::Load) && !node->is(Op::VectorLoad) && !node->is(Op::Guard);
    if (writes || node->clobbersMemory() || ++distance > kFurthest) return false;
  }
  return true;
}

// The instruction reads a vector from memory itself, if nothing else needs it in a register.
void foldVector(Node* user, const std::vector<uint32_t>& uses) {
  const size_t input = memoryInputOf(user);
  if (input == kNoInput) return;
  auto canFold = [&](const Node* value) {
    return value->block == user->block && uses[value->id] == 1 &&
           (value->is(Op::VectorConst) || (value->is(Op::VectorLoad) && !value->mayFault() && canSink(value, user)));
  };
  if (hasForm(user, kCommutes) && !canFold(user->in(input))) std::swap(user->inputs[input - 1], user->inputs[input]);
  user->in(input)->isFolded = canFold(user->in(input));
}

bool canFoldLoad(const Node* user, size_t input, const std::vector<uint32_t>& uses) {
  const Node* load = user->in(input);
  if (!load->is(Op::Load) || load->block != user->block || uses[load->id] != 1 || load->mayFault()) return false;
  const MemoryAccess& memory = load->memory();
  if (memory.alias == Alias::Any || memory.isOrdered()) return false;
  if (isExtendingLoad(load)) return false;
  // The load's address and such a constant would both need the scratch register.
  const Node* other = user->in(1 - input);
  if (other->isConst() &&
      ((other->type == Type::Ref && !other->isNull()) || (input == 0 && !fitsImmediate(other->bits()))))
    return false;
  return canSink(load, user);
}

void foldLoads(Graph& graph) {
  const std::vector<uint32_t> uses = graph.countUses(true);
  for (Block* block : graph.blocks) {
    for (Node* node : block->nodes()) {
      if (node->is(Op::Machine) && !node->isFolded) foldVector(node, uses);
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
  if (optimize) selectVectorInstructions(graph);
  selectPatterns(graph, optimize);
  if (optimize) removeDeadCode(graph);
  mergeNullChecks(graph);
  if (optimize) foldLoads(graph);
  placeConstants(graph, acceptsConstant);
}

}  // namespace jit
