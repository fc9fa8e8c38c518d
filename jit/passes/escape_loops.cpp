// Escape analysis at loop headers and back edges.
//
//   p = new Point(0, 0)                         x = 0;  y = 0
//   loop { p = new Point(p.y, p.x + 1) }   =>   loop { x, y = y, x + 1 }
//
// An object from before the loop stays virtual, and a field of it that the loop changes gets a phi. A phi that takes a
// virtual object on every edge becomes a virtual object itself, with a phi for each field. The header is visited before
// the back edges, so both are assumptions, which closeLoop checks.
#include "jit/passes/escape_round.h"
#include "vm/code/debug_info.h"

namespace jit::escape {

// Makes the phi a new object in the preheader's state, like the object that enters the loop. Returns null if that
// cannot be.
Node* Round::carryObject(Node* phi) {
  State& state = atEnd_[phi->block->predecessors[0]->order];
  const Node* entering = valueOf(phi->in(0));
  if (!isVirtual(state, entering) || objects_.size() >= kMostObjects || lessons_.leftAlone.contains(phi->id))
    return nullptr;
  const Contents& contents = *contentsOf(state, entering);
  if (contents.locks != 0) return nullptr;
  Node* object = newObject(phi, entering, lengthOf(entering));
  set(state, object, contents);
  return object;
}

// Each of these fields is to get a phi. Returns whether any of them is news. All boxes of a class have one cache.
bool Round::learnFields(const Node* phi, const Contents& contents) {
  bool isNews = false;
  for (const Field& field : contents.fields) {
    if (field.offset != vm::EliminatedObject::kBoxCache)
      isNews |= lessons_.changedInLoop.insert({phi->id, phi->block->id, field.offset, field.access}).second;
  }
  return isNews;
}

void Round::carryField(Block* header, State& state, Node* object, uint32_t offset, Access access) {
  const Field field{offset, access, newPhi(header, typeOf(access))};
  graph_.addInput(field.value,
                  materializeAtEnd(read(*contentsOf(state, object), offset, access), header->predecessors[0]));
  for (size_t edge = 1; edge < header->predecessors.size(); ++edge) graph_.addInput(field.value, field.value);
  set(state, object, with(*contentsOf(state, object), field));
  carried_.push_back({field.value, object, offset});
}

// A field that an earlier round saw the loop change gets a phi. All others are assumed to stay as they are.
void Round::enterLoop(Block* header, State& state) {
  const Block* preheader = header->predecessors[0];
  const State& before = atEnd_[preheader->order];
  for (Node* phi : header->phis) {
    const Node* object = carryObject(phi);
    if (object == nullptr) {
      editPhiInput(phi, 0);
      continue;
    }
    learnFields(phi, *contentsOf(before, object));
  }
  std::vector<std::pair<Node*, LoopChange>> changing;
  for (size_t i = 0; i < before.objects.size(); ++i) {
    Node* object = objects_[i].virtualNode;
    const uint32_t name = objects_[i].origin->id;
    for (auto lesson = lessons_.changedInLoop.lower_bound({name, header->id, kWholeObject, Access::None});
         lesson != lessons_.changedInLoop.end() && lesson->object == name && lesson->header == header->id; ++lesson) {
      if (!isVirtual(before, object)) break;
      changing.emplace_back(object, *lesson);
      materializeAtEnd(
          lesson->offset == kWholeObject ? object : read(*contentsOf(before, object), lesson->offset, lesson->access),
          preheader);
    }
  }
  state = before;
  for (Node* phi : header->phis) {
    if (valueOf(phi) != phi) rename(state, valueOf(phi->in(0)), phi);
  }
  for (const auto& [object, change] : changing) {
    if (isVirtual(state, object)) carryField(header, state, object, change.offset, change.access);
  }
  atHeader_[header->order] = state;
}

// The object that a back edge gives to a virtual phi must have no other name in the next iteration. So it must have
// been made in this iteration, or be one of the header's phis, and it may be passed to only one phi.
void Round::passObjectOn(Node* phi, size_t edge, State& state, std::vector<const Node*>& passed) {
  const Node* object = valueOf(phi);
  const Node* next = valueOf(phi->in(edge));
  const State& assumed = atHeader_[phi->block->order];
  if (!isVirtual(assumed, object) || !isVirtual(state, next) || !areAlike(object, next)) return leaveAlone(phi);
  const Node* origin = objects_[numberOf(next)].origin;
  const bool isOlder = contentsOf(assumed, next) != nullptr && !(origin->is(Op::Phi) && origin->block == phi->block);
  const Contents& contents = *contentsOf(state, next);
  if (isOlder || contents.locks != 0 || std::ranges::count(passed, next) != 0) return leaveAlone(phi);
  noteUse(&contents);
  passed.push_back(next);
  isGood_ &= !learnFields(phi, contents);
}

// At a back edge: completes the phis, and checks what enterLoop assumed.
void Round::closeLoop(Block* latch, State& state) {
  Block* header = latch->successors[0];
  const size_t edge = header->predecessors.indexOf(latch);
  const State& assumed = atHeader_[header->order];
  auto isOwnPhi = [&](const Node* origin) { return origin->is(Op::Phi) && origin->block == header; };
  for (Node* phi : header->phis) {
    if (valueOf(phi) == phi) editPhiInput(phi, edge);
  }
  for (const CarriedField& each : carried_) {
    if (each.phi->block != header) continue;
    const Node* origin = objects_[numberOf(each.object)].origin;
    const Node* source = isOwnPhi(origin) ? valueOf(origin->in(edge)) : each.object;
    if (!isVirtual(state, source)) continue;
    const Access access = contentsOf(assumed, each.object)->find(each.offset)->access;
    each.phi->inputs[edge] = materializeAtEnd(read(*contentsOf(state, source), each.offset, access), latch);
  }
  std::vector<const Node*> passed;
  for (Node* phi : header->phis) {
    if (valueOf(phi) != phi) passObjectOn(phi, edge, state, passed);
  }
  for (size_t i = 0; i < assumed.objects.size(); ++i) {
    if (!isVirtual(assumed, objects_[i].virtualNode) || isOwnPhi(objects_[i].origin)) continue;
    auto learn = [&](uint32_t offset, Access access) {
      lessons_.changedInLoop.insert({objects_[i].origin->id, header->id, offset, access});
      isGood_ = false;
    };
    // The next iteration may use the name that an inner loop's phi has taken over.
    if (assumed.objects[i]->renamedTo == nullptr) noteUse(state.objects[i]);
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
