// Removes the objects of the Vector API. Each intrinsic unboxes its operands and boxes its result, and most of those
// pairs fold at once. `vector-phis` deals with the boxes that meet in a phi:
//
//   %p = phi (boxvector %a) (boxvector %b)       =>       %v = phi %a %b;  %p = boxvector %v
//
// `vector-boxes` then allocates a box wherever something needs the object itself. A frame state does not: it gets the
// description of an eliminated object. The API's classes are value-based, so no program may rely on which of two equal
// objects it gets.
#include <unordered_map>

#include "gc/object.h"
#include "jit/ir/barriers.h"
#include "jit/ir/facts.h"
#include "jit/ir/vectors.h"
#include "jit/passes/loops.h"
#include "jit/passes/passes.h"

namespace jit {
namespace {

constexpr auto kElements = static_cast<int32_t>(gc::Array::kElementsOffset);

template <typename Predicate>
std::vector<Node*> findNodes(const Graph& graph, Predicate isWanted) {
  std::vector<Node*> found;
  for (const Block* block : graph.blocks) {
    for (Node* node : block->nodes()) {
      if (isWanted(node)) found.push_back(node);
    }
  }
  return found;
}

std::vector<Node*> findBoxes(const Graph& graph) {
  return findNodes(graph, [](const Node* node) { return node->is(Op::BoxVector); });
}

class PhiUnboxer {
 public:
  explicit PhiUnboxer(Graph& graph) : graph_(graph) {}

  void run() {
    std::vector<Node*> phis;
    for (bool grew = true; std::exchange(grew, false);) {
      for (const Block* block : graph_.blocks) {
        for (Node* phi : block->phis) {
          for (size_t i = 0; i < phi->inputCount && phi->type == Type::Ref && !models_.contains(phi); ++i) {
            if (const Node* model = modelOf(phi->in(i))) models_[phis.emplace_back(phi)] = model, grew = true;
          }
        }
      }
    }
    while (std::erase_if(phis, [&](const Node* phi) { return !canUnbox(phi) && models_.erase(phi) != 0; }) != 0) {
    }
    std::vector<Node*> vectors(phis.size());
    for (size_t i = 0; i < phis.size(); ++i) vectors[i] = replaceWithBox(phis[i]);
    for (size_t i = 0; i < phis.size(); ++i) {
      for (size_t edge = 0; edge < phis[i]->inputCount; ++edge)
        graph_.addInput(vectors[i], vectorOnEdge(phis[i], edge));
    }
  }

 private:
  // A box of the kind that the value is, or would become.
  [[nodiscard]] const Node* modelOf(Node* value) const {
    value = value->root();
    const auto found = models_.find(value);
    return value->is(Op::BoxVector) ? value : (found != models_.end() ? found->second : nullptr);
  }

  // What enters a loop may be of unknown class, as it is in code for on-stack replacement. A guard then tests it.
  [[nodiscard]] bool canUnbox(const Node* phi) const {
    const Stamp& stamp = models_.at(phi)->stamp;
    for (size_t i = 0; i < phi->inputCount; ++i) {
      const Node* model = modelOf(phi->in(i));
      const bool mayGuard = i == 0 && phi->block->isLoopHeader() && !phi->in(0)->isConst() &&
                            stateForHoisting(*phi->block->loop) != nullptr;
      if (model != nullptr ? !model->proves(stamp) : !phi->in(i)->proves(stamp) && !mayGuard) return false;
    }
    return true;
  }

  Node* replaceWithBox(Node* phi) {
    Node* box = graph_.clone(models_.at(phi));
    box->inputs[0] = graph_.newPhi(phi->block, box->in(0)->type);
    phi->block->insertBefore(phi->block->first, box);
    Graph::replaceUnchecked(phi, box);
    return box->in(0);
  }

  Node* vectorOnEdge(const Node* phi, size_t edge) {
    const Node* box = phi->forward;
    Node* object = phi->in(edge);
    if (object->root()->is(Op::BoxVector)) return object->root()->in(0);
    Node* end = phi->block->predecessors[edge]->last;
    for (const Cond cond : {Cond::Ne, Cond::HasClass}) {
      if (object->proves(box->stamp)) break;
      const Condition test{cond, object, cond == Cond::Ne ? graph_.null() : graph_.classConstant(*box->stamp.klass)};
      Inserter(graph_, end).require(test, stateForHoisting(*phi->block->loop));
      object = end->previous;
      object->stamp = refineStamp(test);
    }
    Node* vector = graph_.insertBefore(end, Op::UnboxVector, box->in(0)->type, {object, box->in(1)});
    vector->payload = box->payload;
    return vector;
  }

  Graph& graph_;
  std::unordered_map<const Node*, const Node*> models_;
};

void expandUnbox(Graph& graph, Node* node) {
  if (Node* folded = fold(graph, node); folded != node) return Graph::replaceUnchecked(node, folded);
  const VectorObject& object = node->vectorObject();
  VectorBuilder code(graph, node->block, node);
  Node* array = graph.makeAccess(Op::Load, Type::Ref, node->in(0), nullptr);
  array->place() = {object.offset, Alias::Any, Access::Ref};
  code.add(array);
  if (Node* barrier = makeBarrier(graph, BarrierPoint::OnLoad, array, array)) code.add(barrier);
  const Access element = object.isMask ? Access::I8 : object.lane;
  Node* vector = code.load(code.typeFor(element, lanesIn(node->type, object.lane)),
                           {array, nullptr, {kElements, Alias::Any, element}});
  if (object.isMask)
    vector = code.convert(element, integerLaneLike(object.lane), code.lanewise(LaneOp::Neg, element, {vector}));
  Graph::replaceUnchecked(node, vector);
}

// As in escape analysis, an allocation borrows the last frame state before it.
class BoxAllocator {
 public:
  explicit BoxAllocator(Graph& graph) : graph_(graph), lastStates_(graph.blocks.size()) {}

  void run() {
    for (const Block* block : graph_.blocks) {
      FrameState*& state = lastStates_[block->order];
      if (block->dominator != nullptr) state = lastStates_[block->dominator->order];
      for (Node* node : block->nodes()) visit(node, state);
      for (Node* phi : block->successors.size() == 1 ? block->successors[0]->phis : List<Node*>())
        giveObject(phi, phi->block->predecessors.indexOf(const_cast<Block*>(block)), block->last, state);
    }
  }

 private:
  struct Box {
    FrameState* state;
    std::vector<Node*> objects;
  };

  void visit(Node* node, FrameState*& state) {
    if (node->is(Op::BoxVector)) boxes_[node].state = state;
    if (node->is(Op::Pi) && node->in(0)->is(Op::BoxVector) && node->in(0)->proves(node->stamp))
      return Graph::replaceUnchecked(node, node->in(0));
    for (size_t i = 0; i < node->inputCount; ++i) giveObject(node, i, node, state);
    if (node->state != nullptr && node->state->resume != Resume::Never) state = node->state;
  }

  void giveObject(Node* user, size_t input, Node* place, FrameState* state) {
    const Node* node = user->in(input);
    if (!node->is(Op::BoxVector)) return;
    Box& box = boxes_.at(node);
    auto object =
        std::ranges::find_if(box.objects, [=](const Node* each) { return each->block->dominates(place->block); });
    if (object == box.objects.end()) {
      const bool isHotter = place->block->frequency * kAboutAsOften > node->block->frequency;
      object =
          box.objects.insert(object, isHotter ? allocate(node, node->next, box.state) : allocate(node, place, state));
    }
    user->inputs[input] = *object;
  }

  Node* allocate(const Node* box, Node* place, FrameState* state) {
    const VectorObject& layout = box->vectorObject();
    VectorBuilder code(graph_, place->block, place);
    Node* vector = box->in(0);
    const Access element = layout.isMask ? Access::I8 : layout.lane;
    Node* array = code.scalar(Op::NewArray, Type::Ref, {graph_.i32(lanesIn(vector->type, layout.lane)), box->in(1)});
    array->elements().access = element;
    array->stamp = box->in(1)->stamp;
    if (layout.isMask)
      vector = code.lanewise(LaneOp::Neg, element, {code.convert(integerLaneLike(layout.lane), element, vector)});
    code.store({array, nullptr, {kElements, Alias::Initializing, element}}, vector);
    Node* object = code.scalar(Op::New, Type::Ref, {});
    object->stamp = box->stamp;
    object->state = array->state = state;
    Node* store = graph_.makeAccess(Op::Store, Type::Void, object, nullptr, {&array, 1});
    store->place() = {layout.offset, Alias::Initializing, Access::Ref};
    store->memory().order = MemoryOrder::Freeze;
    store->memory().needs = box->stamp;
    for (Node* node : {makeBarrier(graph_, BarrierPoint::BeforeStore, store, array), store,
                       makeBarrier(graph_, BarrierPoint::AfterStore, store, array)}) {
      if (node != nullptr) code.add(node);
    }
    return object;
  }

  Graph& graph_;
  std::vector<FrameState*> lastStates_;  // by Block::order
  std::unordered_map<const Node*, Box> boxes_;
};

// Only frame states use the boxes now.
void describeInStates(Graph& graph, const std::vector<Node*>& boxes) {
  std::unordered_map<const Node*, std::array<ObjectState, 2>> descriptions;
  for (Node* box : boxes) {
    const VectorObject& layout = box->vectorObject();
    Node* object = graph.make(Op::Virtual, Type::Ref);
    Node* array = graph.make(Op::Virtual, Type::Ref);
    object->stamp = box->stamp;
    array->stamp = box->in(1)->stamp;
    array->virtualObject().length = lanesIn(box->in(0)->type, layout.lane);
    auto& [ofObject, ofArray] = descriptions[object] = {{{object}, {array}}};
    ofObject.fields.push(graph.arena, {layout.offset, Access::Ref, array});
    ofArray.fields.push(graph.arena, {kElements, layout.isMask ? Access::I8 : layout.lane, box->in(0)});
    Graph::replaceUnchecked(box, object);
  }
  for (Node* node : findNodes(graph, [](const Node* each) { return each->state != nullptr; })) {
    List<ObjectState> objects;
    node->state->forEachSlot(graph.newMark(), [&](const Node* value) {
      const auto found = descriptions.find(value);
      if (found == descriptions.end() || std::ranges::count(objects, value, &ObjectState::object) != 0) return;
      for (const ObjectState& each : found->second) objects.push(graph.arena, each);
    });
    if (objects.empty()) continue;
    for (const ObjectState& each : node->state->objects) objects.push(graph.arena, each);
    node->state = graph.arena.make<FrameState>(*node->state);
    node->state->objects = objects;
  }
}

}  // namespace

void unboxVectorPhis(Graph& graph) {
  if (!findBoxes(graph).empty()) PhiUnboxer(graph).run();
}

void eliminateVectorBoxes(Graph& graph) {
  if (findNodes(graph, [](const Node* node) { return node->has(PayloadBit::VectorObject); }).empty()) return;
  unboxVectorPhis(graph);
  removeDeadCode(graph);
  for (Node* node : findNodes(graph, [](const Node* each) { return each->is(Op::UnboxVector); }))
    expandUnbox(graph, node);
  BoxAllocator(graph).run();
  describeInStates(graph, findBoxes(graph));
}

}  // namespace jit
