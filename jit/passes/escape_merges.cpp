// Escape analysis where ways join and round loops. An object stays apart if it is so on every way, and a field that
// differs between them becomes a phi; otherwise it is made at the end of each way.
#include "jit/passes/escape_round.h"

namespace jit::escape {

bool Round::existsOnAllWays(const Block* block, const Node* object) const {
  return std::all_of(block->predecessors.begin(), block->predecessors.end(),
                     [&](const Block* each) { return contentsOf(atEnd_[each->order], object) != nullptr; });
}

// How many ways there are to come by the object after the join, when coming from that predecessor.
int Round::countNames(const Block* block, size_t way, const Node* object) const {
  int names = existsOnAllWays(block, object) ? 1 : 0;
  for (const Node* phi : block->phis) names += valueOf(phi->in(way)) == object ? 1 : 0;
  for (const Contents* contents : atEnd_[block->predecessors[way]->order].objects) {
    if (contents != nullptr)
      names += static_cast<int>(std::count_if(contents->fields.begin(), contents->fields.end(),
                                              [=](const Field& each) { return each.value == object; }));
  }
  return names;
}

// Whether a phi of different objects can be one new object: none of them may be reachable in another way.
bool Round::canFuse(const Node* phi, const std::vector<Node*>& inputs) const {
  if (objects_.size() >= kMostObjects || lessons_.leftAlone.contains(phi->id)) return false;
  for (size_t way = 0; way < inputs.size(); ++way) {
    const State& state = atEnd_[phi->block->predecessors[way]->order];
    const Node* input = inputs[way];
    if (!isVirtual(state, input) || contentsOf(state, input)->locks != 0 ||
        input->stamp.klass != inputs[0]->stamp.klass || lengthOf(input) != lengthOf(inputs[0]) ||
        (boxOf(input) == nullptr) != (boxOf(inputs[0]) == nullptr) || countNames(phi->block, way, input) != 1) {
      return false;
    }
  }
  return true;
}

// `inputs` is the object on each way. Returns false if something had to be made, which may undo other decisions.
bool Round::settle(const Block* block, const std::vector<Node*>& inputs, bool mustExist) {
  const List<Block*>& ways = block->predecessors;
  for (size_t way = 0; way < ways.size(); ++way) mustExist |= !isVirtual(atEnd_[ways[way]->order], inputs[way]);
  const size_t before = insertions_.size();
  for (size_t way = 0; way < ways.size(); ++way) {
    if (mustExist) {
      materializeAtEnd(inputs[way], ways[way]);
      continue;
    }
    for (const Field& field : contentsOf(atEnd_[ways[way]->order], inputs[way])->fields) {
      if (!isVirtual(atEnd_[ways[way]->order], field.value)) continue;
      for (size_t other = 0; other < ways.size(); ++other) {
        if (read(*contentsOf(atEnd_[ways[other]->order], inputs[other]), field.offset, field.access) != field.value)
          materializeAtEnd(field.value, ways[way]);
      }
    }
    if (insertions_.size() != before) break;
  }
  return insertions_.size() == before;
}

Node* Round::joinValues(Block* block, const std::vector<Node*>& values) {
  if (std::all_of(values.begin(), values.end(), [&](const Node* each) { return each == values[0]; })) return values[0];
  Node* phi = newPhi(block, values[0]->type);
  for (size_t way = 0; way < values.size(); ++way)
    graph_.addInput(phi, materializeAtEnd(values[way], block->predecessors[way]));
  return phi;
}

void Round::joinContents(Block* block, State& state, const Node* object, const std::vector<Node*>& inputs) {
  std::vector<const Contents*> all(inputs.size());
  for (size_t way = 0; way < all.size(); ++way)
    all[way] = contentsOf(atEnd_[block->predecessors[way]->order], inputs[way]);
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
  for (size_t way = 0; way < inputs.size(); ++way) inputs[way] = valueOf(phi->in(way));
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
    if (existsOnAllWays(block, objects_[i].stand)) shared.emplace_back(block->predecessors.size(), objects_[i].stand);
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
      for (size_t way = 0; way < inputs.size(); ++way) editPhiInput(phi, way);
    }
  }
}

void Round::editPhiInput(Node* phi, size_t way) {
  const Block* predecessor = phi->block->predecessors[way];
  editInput(phi, way, atEnd_[predecessor->order], predecessor->last, 0);
}

void Round::enterLoop(Block* header, State& state) {
  const Block* preheader = header->predecessors[0];
  for (Node* phi : header->phis) editPhiInput(phi, 0);
  std::vector<std::pair<Node*, uint32_t>> changing;
  for (size_t i = 0; i < atEnd_[preheader->order].objects.size(); ++i) {
    Node* object = objects_[i].stand;
    const uint32_t name = objects_[i].origin->id;
    for (auto lesson = lessons_.changedInLoop.lower_bound({name, header->id, kWholeObject});
         lesson != lessons_.changedInLoop.end() && std::get<0>(*lesson) == name && std::get<1>(*lesson) == header->id;
         ++lesson) {
      if (!isVirtual(atEnd_[preheader->order], object)) break;
      const uint32_t place = std::get<2>(*lesson);
      changing.emplace_back(object, place);
      materializeAtEnd(place == kWholeObject ? object
                                             : read(*contentsOf(atEnd_[preheader->order], object), place >> 8,
                                                    static_cast<Access>(place & 0xff)),
                       preheader);
    }
  }
  state = atEnd_[preheader->order];
  for (const auto& [object, place] : changing) {
    if (!isVirtual(state, object)) continue;
    const Field field{place >> 8, static_cast<Access>(place & 0xff),
                      newPhi(header, typeOf(static_cast<Access>(place & 0xff)))};
    graph_.addInput(field.value,
                    materializeAtEnd(read(*contentsOf(state, object), field.offset, field.access), preheader));
    for (size_t way = 1; way < header->predecessors.size(); ++way) graph_.addInput(field.value, field.value);
    set(state, object, with(*contentsOf(state, object), field));
    carried_.push_back({field.value, object, field.offset});
  }
  atHeader_[header->order] = state;
}

void Round::closeLoop(Block* latch, State& state) {
  Block* header = latch->successors[0];
  const size_t way = header->predecessors.indexOf(latch);
  const State& assumed = atHeader_[header->order];
  for (Node* phi : header->phis) editPhiInput(phi, way);
  for (const CarriedField& each : carried_) {
    if (each.phi->block == header && isVirtual(state, each.object))
      each.phi->inputs[way] = materializeAtEnd(contentsOf(state, each.object)->find(each.offset)->value, latch);
  }
  for (size_t i = 0; i < assumed.objects.size(); ++i) {
    if (!isVirtual(assumed, objects_[i].stand)) continue;
    auto learn = [&](uint32_t place) {
      lessons_.changedInLoop.emplace(objects_[i].origin->id, header->id, place);
      isGood_ = false;
    };
    if (state.objects[i]->materialized != nullptr || state.objects[i]->locks != assumed.objects[i]->locks)
      learn(kWholeObject);
    for (const Field& field : state.objects[i]->fields) {
      const Node* before = read(*assumed.objects[i], field.offset, field.access);
      auto isThisField = [&](const CarriedField& each) {
        return each.phi == before && each.phi->block == header && each.object == objects_[i].stand &&
               each.offset == field.offset;
      };
      if (before != field.value && std::none_of(carried_.begin(), carried_.end(), isThisField))
        learn(field.offset << 8 | static_cast<uint32_t>(field.access));
    }
  }
}

}  // namespace jit::escape
