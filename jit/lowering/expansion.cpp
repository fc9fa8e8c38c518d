#include "jit/lowering/expansion.h"

namespace jit {

Node* Expansion::add(Node* added) {
  block_->insertBefore(isSplit_ ? nullptr : node, added);
  return added;
}

Node* Expansion::at(Op op, Type type, Node* base, Node* index, const Place& place,
                    std::initializer_list<Node*> operands) {
  Node* access = graph.makeAccess(op, type, base, index, operands);
  access->place() = place;
  return add(access);
}

Node* Expansion::slowCall(SlowPath path, Type result, std::initializer_list<Node*> arguments, FrameState* state) {
  Node* call = emit(Op::SlowCall, result, arguments);
  call->slowCallee().path = path;
  call->state = state;
  return call;
}

// Sets the node and those after it aside, with the block's successors.
void Expansion::splitBlock() {
  if (std::exchange(isSplit_, true)) return;
  head_ = node->block;
  lastOfRest_ = std::exchange(head_->last, node->previous);
  (node->previous != nullptr ? node->previous->next : head_->first) = nullptr;
  successors_ = std::exchange(head_->successors, {});
}

Node* Expansion::fork(const Condition& condition, float likelihood) {
  splitBlock();
  Node* branch = graph.branch(block_, condition.cond, condition.a, condition.b, likelihood);
  for (Block* successor : block_->successors) successor->isSlowPath = block_->isSlowPath;
  block_ = block_->successors[1];
  return branch;
}

void Expansion::jumpIf(const Condition& condition, JumpTarget& target, float likelihood, Path path, Node* value) {
  Block* taken = fork(condition, likelihood)->block->successors[0];
  taken->isSlowPath |= path == Path::Slow;
  target.from.push(graph.arena, taken);
  if (value != nullptr) target.values.push(graph.arena, value);
}

void Expansion::jump(JumpTarget& target, Node* value) {
  target.from.push(graph.arena, std::exchange(block_, nullptr));
  if (value != nullptr) target.values.push(graph.arena, value);
}

Node* Expansion::bind(JumpTarget& label) {
  VM_ASSERT(block_ == nullptr);
  if (label.from.size() == 1) {
    block_ = label.from[0];
    return label.values.empty() ? nullptr : label.values[0];
  }
  block_ = graph.newBlock();
  block_->isSlowPath = std::ranges::all_of(label.from, &Block::isSlowPath);
  for (Block* from : label.from) graph.jump(from, block_);
  if (label.values.empty()) return nullptr;
  Node* phi = graph.newPhi(block_, label.values[0]->type);
  for (Node* value : label.values) graph.addInput(phi, value);
  return phi;
}

Node* Expansion::beginLoop(Node* initial) {
  VM_ASSERT(block_->isSlowPath);
  Block* header = graph.newBlock();
  header->isSlowPath = true;
  graph.jump(std::exchange(block_, header), header);
  Node* variable = graph.newPhi(header, initial->type);
  graph.addInput(variable, initial);
  return variable;
}

void Expansion::repeatIf(const Condition& condition, Node* variable, Node* next) {
  constexpr float kAgain = 0.5F;
  graph.jump(fork(condition, kAgain)->block->successors[0], variable->block);
  graph.addInput(variable, next);
}

void Expansion::keepNode() {
  if (!isSplit_) return;
  VM_ASSERT(!block_->isSlowPath);
  for (Node* each = node; each != nullptr; each = each->next) each->block = block_;
  node->previous = block_->last;
  (block_->last != nullptr ? block_->last->next : block_->first) = node;
  block_->last = lastOfRest_;
  block_->successors = successors_;
  for (Block* successor : successors_) successor->predecessors[successor->predecessors.indexOf(head_)] = block_;
}

void Expansion::replaceNode(Node* result) {
  keepNode();
  Graph::replaceUnchecked(node, result);
}

void Expansion::replaceBranch(const JumpTarget& ifTrue, const JumpTarget& ifFalse) {
  VM_ASSERT(isSplit_ && node->is(Op::Branch));
  for (const auto& [successor, label] : {std::pair(successors_[0], &ifTrue), std::pair(successors_[1], &ifFalse)}) {
    successor->predecessors.truncate(0);
    for (Block* from : label->from) graph.jump(from, successor);
  }
}

}  // namespace jit
