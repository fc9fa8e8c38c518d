// Escape analysis at joins and loop headers. An object stays virtual if it is virtual on every incoming edge, and a
// field that differs between the edges becomes a phi. Otherwise the object is materialised at the end of each
// predecessor.
#include "jit/passes/escape_round.h"

namespace jit::escape {

bool Round::existsOnAllEdges(const Block* block, const Node* object) const {
  return std::all_of(block->predecessors.begin(), block->predecessors.end(),
                     [&](const Block* each) { return contentsOf(atEnd_[each->order], object) != nullptr; });
}

// The number of references that lead to the object after the join, if control comes by that edge.
int Round::countNames(const Block* block, size_t edge, const Node* object) const {
  int names = existsOnAllEdges(block, object) ? 1 : 0;
  for (const Node* phi : block->phis) names += valueOf(phi->in(edge)) == object ? 1 : 0;
  for (const Contents* contents : atEnd_[block->predecessors[edge]->order].objects) {
    if (contents != nullptr)
      names += static_cast<int>(std::count_if(contents->fields.begin(), contents->fields.end(),
                                              [=](const Field& each) { return each.value == object; }));
  }
  return names;
}

// Whether a phi of different objects can be one new object: none of them may be reachable except through the phi.
bool Round::canFuse(const Node* phi, const std::vector<Node*>& inputs) const {
  if (objects_.size() >= kMostObjects || lessons_.leftAlone.contains(phi->id)) return false;
  for (size_t edge = 0; edge < inputs.size(); ++edge) {
    const State& state = atEnd_[phi->block->predecessors[edge]->order];
    const Node* input = inputs[edge];
    if (!isVirtual(state, input) || contentsOf(state, input)->locks != 0 ||
        input->stamp.klass != inputs[0]->stamp.klass || lengthOf(input) != lengthOf(inputs[0]) ||
        (boxOf(input) == nullptr) != (boxOf(inputs[0]) == nullptr) || countNames(phi->block, edge, input) != 1) {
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
    } else {
      for (size_t edge = 0; edge < inputs.size(); ++edge) editPhiInput(phi, edge);
    }
  }
}

void Round::editPhiInput(Node* phi, size_t edge) {
  const Block* predecessor = phi->block->predecessors[edge];
  editInput(phi, edge, atEnd_[predecessor->order], predecessor->last, 0);
}

// A field that an earlier round saw the loop change gets a phi. All others are assumed to stay as they are.
void Round::enterLoop(Block* header, State& state) {
  const Block* preheader = header->predecessors[0];
  for (Node* phi : header->phis) editPhiInput(phi, 0);
  std::vector<std::pair<Node*, LoopChange>> changing;
  for (size_t i = 0; i < atEnd_[preheader->order].objects.size(); ++i) {
    Node* object = objects_[i].virtualNode;
    const uint32_t name = objects_[i].origin->id;
    for (auto lesson = lessons_.changedInLoop.lower_bound({name, header->id, kWholeObject, Access::None});
         lesson != lessons_.changedInLoop.end() && lesson->object == name && lesson->header == header->id; ++lesson) {
      if (!isVirtual(atEnd_[preheader->order], object)) break;
      changing.emplace_back(object, *lesson);
      const Contents& contents = *contentsOf(atEnd_[preheader->order], object);
      materializeAtEnd(lesson->offset == kWholeObject ? object : read(contents, lesson->offset, lesson->access),
                       preheader);
    }
  }
  state = atEnd_[preheader->order];
  for (const auto& [object, change] : changing) {
    if (!isVirtual(state, object)) continue;
    const Field field{change.offset, change.access, newPhi(header, typeOf(change.access))};
    graph_.addInput(field.value,
                    materializeAtEnd(read(*contentsOf(state, object), field.offset, field.access), preheader));
    for (size_t edge = 1; edge < header->predecessors.size(); ++edge) graph_.addInput(field.value, field.value);
    set(state, object, with(*contentsOf(state, object), field));
    carried_.push_back({field.value, object, field.offset});
  }
  atHeader_[header->order] = state;
}

// At a back edge: completes the phis, and checks what enterLoop assumed.
void Round::closeLoop(Block* latch, State& state) {
  Block* header = latch->successors[0];
  const size_t edge = header->predecessors.indexOf(latch);
  const State& assumed = atHeader_[header->order];
  for (Node* phi : header->phis) editPhiInput(phi, edge);
  for (const CarriedField& each : carried_) {
    if (each.phi->block == header && isVirtual(state, each.object))
      each.phi->inputs[edge] = materializeAtEnd(contentsOf(state, each.object)->find(each.offset)->value, latch);
  }
  for (size_t i = 0; i < assumed.objects.size(); ++i) {
    if (!isVirtual(assumed, objects_[i].virtualNode)) continue;
    auto learn = [&](uint32_t offset, Access access) {
      lessons_.changedInLoop.insert({objects_[i].origin->id, header->id, offset, access});
      isGood_ = false;
    };
    if (state.objects[i]->materialized != nullptr || state.objects[i]->locks != assumed.objects[i]->locks)
      learn(kWholeObject, Access::None);
    for (const Field& field : state.objects[i]->fields) {
      const Node* before = read(*assumed.objects[i], field.offset, field.access);
      auto isThisField = [&](const CarriedField& each) {
        return each.phi == before && each.phi->block == header && each.object == objects_[i].virtualNode &&
               each.offset == field.offset;
      };
      if (before != field.value && std::none_of(carried_.begin(), carried_.end(), isThisField))
        learn(field.offset, field.access);
    }
  }
}

}  // namespace jit::escape
