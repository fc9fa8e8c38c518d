// Escape analysis at joins. An object stays virtual if it is virtual on every incoming edge, and a
// field that differs between the edges becomes a phi. Otherwise the object is materialised at the end of each
// predecessor.
#include "jit/passes/escape_round.h"

namespace jit::escape {

bool Round::existsOnAllEdges(const Block* block, const Node* object) const {
  return std::all_of(block->predecessors.begin(), block->predecessors.end(),
                     [&](const Block* each) { return contentsOf(atEnd_[each->order], object) != nullptr; });
}

// The number of phis and fields that lead to the object after the join, if control comes by that edge.
int Round::countNames(const Block* block, size_t edge, const Node* object) const {
  int names = 0;
  for (const Node* phi : block->phis) names += valueOf(phi->in(edge)) == object ? 1 : 0;
  for (const Contents* contents : atEnd_[block->predecessors[edge]->order].objects) {
    if (contents != nullptr)
      names += static_cast<int>(std::count_if(contents->fields.begin(), contents->fields.end(),
                                              [=](const Field& each) { return each.value == object; }));
  }
  return names;
}

void Round::rename(State& state, const Node* object, const Node* phi) {
  Contents contents = *contentsOf(state, object);
  if (contents.materialized != nullptr || contents.renamedTo != nullptr) leaveAlone(phi);
  contents.renamedTo = phi;
  set(state, object, contents);
}

bool Round::areAlike(const Node* a, const Node* b) const {
  return a->stamp.klass == b->stamp.klass && lengthOf(a) == lengthOf(b) &&
         (boxOf(a) == nullptr) == (boxOf(b) == nullptr);
}

// Whether a phi of different objects can be one new object: none of them may be reachable except through the phi.
// An object that exists before the paths part is assumed not to be used under its old name.
bool Round::canFuse(const Node* phi, const std::vector<Node*>& inputs) const {
  if (objects_.size() >= kMostObjects || lessons_.leftAlone.contains(phi->id)) return false;
  for (size_t edge = 0; edge < inputs.size(); ++edge) {
    const State& state = atEnd_[phi->block->predecessors[edge]->order];
    const Node* input = inputs[edge];
    if (!isVirtual(state, input) || contentsOf(state, input)->locks != 0 || !areAlike(input, inputs[0]) ||
        countNames(phi->block, edge, input) != 1) {
      return false;
    }
  }
  return true;
}

// Materialises whatever cannot stay virtual past the join. `inputs` has the object on each edge. Returns false if it
// materialised anything, since that may undo earlier decisions.
bool Round::settle(const Block* block, const std::vector<Node*>& inputs, bool mustExist) {
  const List<Block*>& predecessors = block->predecessors;
  for (size_t edge = 0; edge < predecessors.size(); ++edge)
    mustExist |= !isVirtual(atEnd_[predecessors[edge]->order], inputs[edge]);
  const size_t before = insertions_.size();
  for (size_t edge = 0; edge < predecessors.size(); ++edge) {
    if (mustExist) {
      materializeAtEnd(inputs[edge], predecessors[edge]);
      continue;
    }
    for (const Field& field : contentsOf(atEnd_[predecessors[edge]->order], inputs[edge])->fields) {
      if (!isVirtual(atEnd_[predecessors[edge]->order], field.value)) continue;
      for (size_t other = 0; other < predecessors.size(); ++other) {
        if (read(*contentsOf(atEnd_[predecessors[other]->order], inputs[other]), field.offset, field.access) !=
            field.value)
          materializeAtEnd(field.value, predecessors[edge]);
      }
    }
    if (insertions_.size() != before) break;
  }
  return insertions_.size() == before;
}

Node* Round::joinValues(Block* block, const std::vector<Node*>& values) {
  if (std::all_of(values.begin(), values.end(), [&](const Node* each) { return each == values[0]; })) return values[0];
  Node* phi = newPhi(block, values[0]->type);
  for (size_t edge = 0; edge < values.size(); ++edge)
    graph_.addInput(phi, materializeAtEnd(values[edge], block->predecessors[edge]));
  return phi;
}

void Round::joinContents(Block* block, State& state, const Node* object, const std::vector<Node*>& inputs) {
  std::vector<const Contents*> all(inputs.size());
  for (size_t edge = 0; edge < all.size(); ++edge)
    all[edge] = contentsOf(atEnd_[block->predecessors[edge]->order], inputs[edge]);
  std::vector<Node*> values(all.size());
  Contents joined = *all[0];
  if (joined.materialized != nullptr) {
    std::transform(all.begin(), all.end(), values.begin(), [](const Contents* each) { return each->materialized; });
    joined.materialized = joinValues(block, values);
    joined.materialized->stamp = object->stamp;
  } else if (!std::all_of(all.begin(), all.end(), [&](const Contents* each) { return each == all[0]; })) {
    joined.fields = {};
    for (const Contents* contents : all) {
      for (const Field& field : contents->fields) {
        if (joined.find(field.offset) != nullptr) continue;
        std::transform(all.begin(), all.end(), values.begin(),
                       [&](const Contents* each) { return read(*each, field.offset, field.access); });
        joined = with(joined, {field.offset, field.access, joinValues(block, values)});
      }
    }
  }
  for (const Contents* contents : all) {
    if (object != inputs[0]) noteUse(contents);
    if (contents->renamedTo != nullptr) joined.renamedTo = contents->renamedTo;
  }
  set(state, object, joined);
}

std::vector<Node*> Round::inputsOf(const Node* phi) const {
  std::vector<Node*> inputs(phi->inputCount);
  for (size_t edge = 0; edge < inputs.size(); ++edge) inputs[edge] = valueOf(phi->in(edge));
  return inputs;
}

bool Round::isOneObject(const std::vector<Node*>& inputs) {
  return inputs[0]->is(Op::Virtual) &&
         std::all_of(inputs.begin(), inputs.end(), [&](const Node* each) { return each == inputs[0]; });
}

void Round::join(Block* block, State& state) {
  state.last = atEnd_[block->dominator->order].last;
  state.isDead = std::all_of(block->predecessors.begin(), block->predecessors.end(),
                             [&](const Block* each) { return atEnd_[each->order].isDead; });
  std::vector<std::vector<Node*>> shared;
  for (size_t i = 0; i < atEnd_[block->dominator->order].objects.size(); ++i) {
    if (existsOnAllEdges(block, objects_[i].virtualNode))
      shared.emplace_back(block->predecessors.size(), objects_[i].virtualNode);
  }
  for (bool isSettled = false; !isSettled;) {
    isSettled = true;
    for (const std::vector<Node*>& inputs : shared) isSettled &= settle(block, inputs, false);
    for (const Node* phi : block->phis) {
      if (phi->type != Type::Ref) continue;
      const std::vector<Node*> inputs = inputsOf(phi);
      if (!isOneObject(inputs)) isSettled &= settle(block, inputs, !canFuse(phi, inputs));
    }
  }
  for (const std::vector<Node*>& inputs : shared) joinContents(block, state, inputs[0], inputs);
  for (Node* phi : block->phis) {
    if (phi->type != Type::Ref) continue;
    const std::vector<Node*> inputs = inputsOf(phi);
    if (isOneObject(inputs)) {
      replace(phi, inputs[0]);
    } else if (isVirtual(atEnd_[block->predecessors[0]->order], inputs[0])) {
      joinContents(block, state, newObject(phi, inputs[0], lengthOf(inputs[0])), inputs);
      for (const Node* input : std::set(inputs.begin(), inputs.end())) {
        if (contentsOf(state, input) != nullptr) rename(state, input, phi);
      }
    } else {
      for (size_t edge = 0; edge < inputs.size(); ++edge) editPhiInput(phi, edge);
    }
  }
}

void Round::editPhiInput(Node* phi, size_t edge) {
  const Block* predecessor = phi->block->predecessors[edge];
  editInput(phi, edge, atEnd_[predecessor->order], predecessor->last, 0);
}

}  // namespace jit::escape
