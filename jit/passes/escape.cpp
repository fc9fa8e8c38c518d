// Partial escape analysis, with scalar replacement and lock elision.
//
//   %p = new Point
//   store %p.x %v
//   if (rare) return %p          =>       if (rare) { %p = new Point;  store %p.x %v;  return %p }
//   print(load %p.x)                      print(%v)
//
// An allocation is followed along each path as a virtual object: a set of field values. It is materialised, which means
// really allocated, only where it escapes to a node that this pass does not understand. Until then no other thread can
// see it, so its locks need not be taken. Frame states describe it, so deoptimisation can rebuild it. A box is followed
// likewise, but valueOf may share it, so it also escapes to most things that ask for its identity.
//
// The analysis runs in rounds. A round assumes that loops do not change the objects from before them, and only plans
// its edits. An assumption that proves wrong is remembered for the next round, and the first round with none is carried
// out.
#include "jit/ir/barriers.h"
#include "jit/ir/facts.h"
#include "jit/ir/views.h"
#include "jit/passes/escape_round.h"
#include "jit/passes/passes.h"
#include "vm/code/debug_info.h"
#include "vm/model/class.h"
#include "vm/runtime/allocation_reports.h"
#include "vm/threads/lock_visibility.h"

namespace jit {
namespace escape {

constexpr int64_t kLongestArray = 16;  // each element of a virtual array is a value in every frame state

// Returns whether the plan can be carried out. If not, the lessons say why.
bool Round::plan() {
  for (Block* block : graph_.blocks) {
    State& state = atEnd_[block->order];
    if (block->isLoopHeader()) {
      enterLoop(block, state);
    } else if (block->predecessors.size() > 1) {
      join(block, state);
    } else if (block != graph_.entry()) {
      state = atEnd_[block->predecessors[0]->order];
    }
    for (Node* node : block->nodes()) visit(node, state);
    if (block->last->is(Op::Goto) && block->successors[0]->order <= block->order) closeLoop(block, state);
  }
  for (const Object& object : objects_) {
    const bool gainsNothing = object.escapeFrequency >= object.origin->block->frequency * kAboutAsOften;
    const bool mayNotMove = object.isMaterialized && !mayDelay_;
    if (gainsNothing || mayNotMove) isGood_ &= !lessons_.leftAlone.insert(object.origin->id).second;
  }
  return isGood_;
}

void Round::carryOut() {
  for (const Object& object : objects_) object.virtualNode->virtualObject().number = kFromEarlierAnalysis;
  for (const auto& [place, node] : insertions_) place->block->insertBefore(place, node);
  for (Node* phi : phis_) phi->block->phis.push(graph_.arena, phi);
  for (const auto& [slot, value] : inputEdits_) *slot = value;
  for (const auto& [node, state] : stateEdits_) node->state = state;
  for (Node* node : removals_) {
    // What needs an eliminated object's stamp has been given the real object, by editInput.
    Node* value = replacements_[node->id];
    value == nullptr || value->is(Op::Virtual) ? Graph::replaceUnchecked(node, value)
                                               : void(graph_.replace(node, value));
  }
  for (const auto& [test, condition] : newConditions_) {
    test->test().cond = condition.cond;
    test->inputs[0] = condition.a;
    test->inputs[1] = condition.b;
  }
}

Contents Round::with(Contents contents, const Field& field) {
  const Field* old = contents.find(field.offset);
  const size_t index = old != nullptr ? old - contents.fields.data() : contents.fields.size();
  const size_t count = std::max(index + 1, contents.fields.size());
  auto* fields = graph_.arena.makeArray<Field>(count);
  std::copy(contents.fields.begin(), contents.fields.end(), fields);
  fields[index] = field;
  contents.fields = {fields, count};
  return contents;
}

Node* Round::newObject(Node* origin, const Node* like, int64_t length) {
  Node* virtualNode = graph_.make(Op::Virtual, Type::Ref);
  virtualNode->stamp = like->stamp;
  if (like->has(PayloadBit::Elements)) virtualNode->elements().access = like->elements().access;
  virtualNode->virtualObject().length = static_cast<int32_t>(length);
  virtualNode->virtualObject().number = objects_.size();
  objects_.push_back({virtualNode, origin, like->is(Op::Box) ? like : boxOf(like), 0});
  replace(origin, virtualNode);
  return virtualNode;
}

Node* Round::newPhi(Block* block, Type type) {
  Node* phi = graph_.make(Op::Phi, type);
  phi->block = block;
  phis_.push_back(phi);
  return phi;
}

// A copy of the frame state with the contents of the objects that it names, or itself if it names none.
FrameState* Round::describe(FrameState* frame, const State& state) {
  if (state.objects.empty()) return frame;
  List<ObjectState> described;
  auto note = [&](Node* value) {
    const Contents* contents = contentsOf(state, value);
    noteUse(contents);
    if (contents == nullptr ||
        std::any_of(described.begin(), described.end(), [=](const ObjectState& each) { return each.object == value; }))
      return;
    described.push(graph_.arena, {value, contents->materialized, {}});
    for (const Field& field : contents->fields) described.back().fields.push(graph_.arena, field);
  };
  frame->forEachSlot(graph_.newMark(), [&](Node* value) { note(valueOf(value)); });
  for (size_t i = 0; i < described.size(); ++i) {  // NOLINT(modernize-loop-convert): the list grows
    for (const Field& field : described[i].fields) note(field.value);
  }
  if (described.empty()) return frame;
  auto* copy = graph_.arena.make<FrameState>(*frame);
  copy->objects = described;
  for (const ObjectState& earlier : frame->objects) copy->objects.push(graph_.arena, earlier);
  return copy;
}

Node* Round::insert(Node* place, Op op, Type type, std::initializer_list<Node*> inputs) {
  return insertions_.emplace_back(place, graph_.make(op, type, inputs)).second;
}

void Round::initialize(Node* place, Node* object, const Field& field, Node* value) {
  if (value->isConst(0)) return;
  Node* store = insert(place, Op::Store, Type::Void, {object, value});
  store->place() = {static_cast<int32_t>(field.offset), Alias::Initializing, field.access};
  store->memory().order = MemoryOrder::Freeze;  // the field may be final
  store->memory().needs = instanceOf(*object->stamp.klass);
  if (Node* barrier = makeBarrier(graph_, BarrierPoint::BeforeStore, store, value))
    insertions_.emplace(insertions_.end() - 1, place, barrier);
  if (Node* barrier = makeBarrier(graph_, BarrierPoint::AfterStore, store, value))
    insertions_.emplace_back(place, barrier);
}

// Materialises an object. The objects that it refers to come first, so that its own stores follow its allocation at
// once and need no barrier.
Node* Round::build(Node* value, State& state, Node* place, FrameState* frame, float frequency) {
  const Contents* contents = contentsOf(state, value);
  if (contents == nullptr) return value;
  noteUse(contents);
  if (contents->materialized != nullptr) return contents->materialized;
  objects_[numberOf(value)].escapeFrequency += frequency;
  objects_[numberOf(value)].isMaterialized = true;
  if (const Node* like = boxOf(value)) {
    Node* box = graph_.clone(like);
    box->inputs[0] = contents->find(kBoxValueOffset)->value;
    box->state = frame;
    set(state, value, {box, {}, 0});
    return insertions_.emplace_back(place, box).second;
  }
  Node* object = value->stamp.klass->isArray()
                     ? graph_.make(Op::NewArray, Type::Ref,
                                   {graph_.i32(lengthOf(value)), graph_.classConstant(*value->stamp.klass)})
                     : graph_.make(Op::New, Type::Ref);
  object->stamp = value->stamp;
  if (object->is(Op::NewArray)) object->elements() = value->elements();
  object->state = frame;
  set(state, value, {object, {}, 0});
  underWay_.push_back(object);
  std::vector<Node*> values;
  values.reserve(contents->fields.size());
  for (const Field& field : contents->fields) values.push_back(build(field.value, state, place, frame, frequency));
  underWay_.pop_back();
  insertions_.emplace_back(place, object);
  for (size_t i = 0; i < values.size(); ++i) {
    if (std::find(underWay_.begin(), underWay_.end(), values[i]) == underWay_.end()) {
      initialize(place, object, contents->fields[i], values[i]);
    } else {
      cyclic_.emplace_back(object, Field{contents->fields[i].offset, Access::Ref, values[i]});
    }
  }
  locked_.insert(locked_.end(), contents->locks, object);
  return object;
}

// `frequency` is how often this happens. An object that escapes about as often as it is allocated is left alone.
Node* Round::materialize(Node* value, State& state, Node* place, float frequency) {
  if (!isVirtual(state, value)) return build(value, state, place, nullptr, 0);
  FrameState* frame = describe(state.last, state);
  Node* object = build(value, state, place, frame, frequency);
  for (const auto& [holder, field] : std::exchange(cyclic_, {})) initialize(place, holder, field, field.value);
  for (Node* each : std::exchange(locked_, {})) insert(place, Op::Lock, Type::Void, {each})->state = frame;
  return object;
}

// If the input is an eliminated object, the user gets the real one. In dead code the user may take it for an object of
// another class, and must then stay where it is.
void Round::editInput(Node* user, size_t index, State& state, Node* place, float frequency) {
  const Node* input = user->in(index);
  if (!valueOf(user->in(index))->is(Op::Virtual)) return;
  Node* object = materialize(valueOf(user->in(index)), state, place, frequency);
  if (!object->proves(input->stamp))
    object = insertions_.emplace_back(place, graph_.makePi(object, input->stamp)).second;
  inputEdits_.emplace_back(&user->inputs[index], object);
}

Node* Round::materializeAtEnd(Node* value, const Block* block, float frequency) {
  return materialize(value, atEnd_[block->order], block->last, frequency);
}

bool Round::isCandidate(const Node* node) const {
  if (objects_.size() >= kMostObjects || lessons_.leftAlone.contains(node->id) || node->stamp.klass == nullptr)
    return false;
  if (!node->is(Op::NewArray)) return node->stamp.klass->kind == gc::ShapeKind::Instance;
  const Node* length = valueOf(node->in(0));
  return node->stamp.exact && length->isConst() && length->bits() >= 0 && length->bits() <= kLongestArray;
}

std::optional<uint32_t> Round::offsetOf(const Node* access, const Node* object) const {
  const Place& place = access->place();
  if (access->index() == nullptr) return place.offset;
  const Node* index = valueOf(access->index()->root());
  const bool isElement = access->indexesElements() && place.access == object->elements().access && index->isConst() &&
                         index->bits() >= 0 && index->bits() < lengthOf(object);
  return isElement ? std::optional<uint32_t>(place.offset + (index->bits() << place.scale)) : std::nullopt;
}

bool Round::visitAccess(Node* node, Node* object, State& state) {
  const std::optional<uint32_t> offset = offsetOf(node, object);
  if (!offset || (node->is(Op::Store) && boxOf(object) != nullptr)) return false;
  const Access access = node->place().access;
  if (access == Access::Ref && mustSeeEveryAccess(graph_)) return false;
  const Contents& contents = *contentsOf(state, object);
  if (node->is(Op::Barrier)) {
    replace(node, nullptr);
  } else if (state.isDead) {
    replace(node, node->is(Op::Load) ? zeroOf(access) : nullptr);
  } else if (node->isLoadOf(Alias::Immutable)) {
    if (*offset != kClassOffset && (*offset != kLengthOffset || !object->stamp.klass->isArray())) return false;
    replace(node, *offset == kClassOffset ? graph_.classConstant(*object->stamp.klass) : graph_.i32(lengthOf(object)));
  } else if (node->is(Op::Load)) {
    replace(node, read(contents, *offset, access));
  } else {
    Node* value = valueOf(node->lastInput());
    if (isNarrowerThanInt(access)) {
      value = insert(node, Op::Extend, Type::I32, {value});
      value->extension().from = access;
    }
    set(state, object, with(contents, {*offset, access, value}));
    replace(node, nullptr);
  }
  return true;
}

// Whether the value is a virtual object that no other reference can equal.
bool Round::isUnique(const State& state, const Node* value) const {
  return isVirtual(state, value) && boxOf(value) == nullptr;
}

// A box that has not been allocated is the same object as `other` only if valueOf would have taken it from the cache.
// The result is 1 if so, and else 0.
Node* Round::isCachedAs(Node* box, Node* other, const State& state, Node* place) {
  const auto like = as<Op::Box>(boxOf(box));
  Node* value = contentsOf(state, box)->find(kBoxValueOffset)->value;
  auto select = [&](Cond cond, Node* a, Node* b, Node* ifTrue) {
    Node* node = insert(place, Op::Select, ifTrue->type, {a, b, ifTrue, graph_.constant(ifTrue->type, 0)});
    node->test().cond = cond;
    return node;
  };
  Node* index = insert(place, Op::Add, value->type, {value, graph_.constant(value->type, -like.leastCached()->bits())});
  Node* length = graph_.constant(value->type, like.cacheLength()->bits());
  Node* cached = insert(place, Op::Load, Type::Ref, {like.cache(), select(Cond::Below, index, length, index)});
  cached->place() = {gc::Array::kElementsOffset, Alias::Immutable, Access::Ref, sizeShiftOf(Access::Ref)};
  cached->memory().needs = like.cache()->stamp;
  return select(Cond::Below, index, length, select(Cond::Eq, cached, other, graph_.i32(1)));
}

// Maps compare a key's identity before they call equals, which must not make a boxed key exist.
bool Round::visitBoxTest(Node* node, Node* box, Node* other, const State& state) {
  if (const Contents* contents = contentsOf(state, other)) other = contents->materialized;
  if (other == nullptr || (node->is(Op::Select) && node->type == Type::Ref)) return false;
  const Condition condition{negate(node->cond()), isCachedAs(box, other, state, node), graph_.i32(0)};
  if (!node->is(Op::Guard)) {
    newConditions_.emplace_back(node, condition);
    return true;
  }
  Node* guard = insert(node, Op::Guard, Type::I32, {condition.a, condition.b});
  guard->speculation() = {{condition.cond}, node->speculation().reason};
  guard->state = describe(node->state, state);
  replace(node, valueOf(node->in(0)));
  return true;
}

bool Round::visitTest(Node* node, const State& state) {
  Node* a = valueOf(node->in(0));
  Node* b = valueOf(node->in(1));
  if (!isVirtual(state, a) && !isVirtual(state, b)) return false;
  bool holds = (a == b) == (node->cond() == Cond::Eq);
  if (isTypeTest(node->cond())) {
    const std::optional<Facts::Verdict> verdict = Facts(graph_.arena).decide({node->cond(), a, b}, node->block);
    if (!verdict) return false;
    holds = verdict->holds;
  } else if (a != b && !a->isNull() && !b->isNull() && !isUnique(state, a) && !isUnique(state, b)) {
    return isVirtual(state, a) ? visitBoxTest(node, a, b, state) : visitBoxTest(node, b, a, state);
  }
  if (node->is(Op::Guard) && !holds) return false;
  if (node->is(Op::Branch)) {
    newConditions_.emplace_back(node, Condition{holds ? Cond::Eq : Cond::Ne, graph_.i32(0), graph_.i32(0)});
  } else {
    replace(node, node->is(Op::Guard) ? a : valueOf(node->in(holds ? 2 : 3)));
  }
  return true;
}

// Returns whether the node could be evaluated on virtual objects, so that its inputs do not escape.
bool Round::visitOnVirtual(Node* node, State& state) {
  if (node->hasCondition()) return visitTest(node, state);
  Node* object = valueOf(node->in(0));
  if (!isVirtual(state, object)) return false;
  if (node->isLoadOrStore() || node->is(Op::Barrier)) return visitAccess(node, object, state);
  if ((node->is(Op::Lock) || node->is(Op::Unlock)) && boxOf(object) == nullptr && !vm::areOwnedLocksVisible) {
    Contents contents = *contentsOf(state, object);
    contents.locks += node->is(Op::Lock) ? 1 : -1;
    set(state, object, contents);
  } else if (node->is(Op::Pi)) {
    state.isDead |= !object->proves(node->stamp);
  } else if (!node->is(Op::Freeze)) {  // the stores that materialise an object freeze it themselves
    return false;
  }
  replace(node, node->is(Op::Pi) ? object : nullptr);
  return true;
}

void Round::visit(Node* node, State& state) {
  for (size_t i = 0; i < node->inputCount; ++i) noteUse(contentsOf(state, valueOf(node->in(i))));
  if (node->isAllocation() && isCandidate(node)) {
    set(state, newObject(node, node, node->is(Op::NewArray) ? valueOf(node->in(0))->bits() : 0), {});
  } else if (node->is(Op::Box) && isCandidate(node)) {
    const auto box = as<Op::Box>(node);
    const Contents contents = with({}, {kBoxValueOffset, box->access, valueOf(box.value())});
    set(state, newObject(node, node, 0), with(contents, {vm::EliminatedObject::kBoxCache, Access::Ref, box.cache()}));
  } else if (node->inputCount == 0 || !visitOnVirtual(node, state)) {
    for (size_t i = 0; i < node->inputCount; ++i) editInput(node, i, state, node, node->block->frequency);
    if (node->state != nullptr) stateEdits_.emplace_back(node, describe(node->state, state));
  }
  // An allocation that is put off borrows the last state, and needs its callers and handlers if it fails.
  if (node->state != nullptr && node->state->resume != Resume::Never) state.last = node->state;
}

}  // namespace escape

static void eliminate(Graph& graph, bool mayDelay) {
  auto allocates = [](const Block* block) {
    for (const Node* node : block->nodes()) {
      if (node->isAllocation() || node->is(Op::Box)) return true;
    }
    return false;
  };
  if (std::none_of(graph.blocks.begin(), graph.blocks.end(), allocates)) return;
  constexpr int kMostRounds = 12;
  escape::Lessons lessons;
  const uint32_t nodeCount = graph.nodeCount();
  for (int i = 0; i < kMostRounds; ++i) {
    escape::Round round(graph, lessons, nodeCount, mayDelay);
    if (round.plan()) return round.carryOut();
  }
}

void eliminateAllocations(Graph& graph) { eliminate(graph, !vm::allocationReports.keepsAllocationsInPlace); }

// The first analysis, and the loops that it lets `flatten` unroll, may leave more objects that never escape: an
// iterator's array, or the fields of an object that a loop carries. No allocation is put off this time, because the
// state that it would borrow may describe an object that has come to exist since.
void eliminateRemainingAllocations(Graph& graph) {
  if (!graph.isHot) return;
  eliminate(graph, false);
  tidyUp(graph);
}

}  // namespace jit
