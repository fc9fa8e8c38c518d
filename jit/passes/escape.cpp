// Partial escape analysis. An allocation is followed along each path as a set of field values, and is really made only
// where something that is not understood here gets hold of it. Until then no other thread can know the object, so its
// locks need not be taken; frame states describe it, so that deoptimisation can make it. A box is followed
// likewise, but may be one that valueOf shares, so whatever asks for its identity gets hold of it.
//
// A round assumes that loops leave the objects from before them alone, and changes nothing but only plans. What proves
// wrong is remembered for the next round; the first round with no surprise is carried out.
#include <set>
#include <tuple>

#include "jit/ir/facts.h"
#include "jit/passes/passes.h"
#include "vm/classes/class.h"
#include "vm/code/debug_info.h"

namespace jit {
namespace {

using Field = ObjectState::Field;

constexpr int64_t kLongestArray = 16;
constexpr size_t kMostObjects = 400;
constexpr int kMostRounds = 8;
constexpr uint32_t kWholeObject = 0;

// Never changed once it is in a State.
struct Contents {
  Node* materialized;
  std::span<Field> fields;
  int locks;

  [[nodiscard]] const Field* find(uint32_t offset) const {
    const auto found =
        std::find_if(fields.begin(), fields.end(), [=](const Field& each) { return each.offset == offset; });
    return found != fields.end() ? &*found : nullptr;
  }
};

struct State {
  std::vector<const Contents*> objects;  // by Node::position of the Op::Virtual; null if it does not exist here
  FrameState* last = nullptr;            // where running out of memory would be reported
};

// What earlier rounds have learnt. Objects are named by the id of their allocation or phi.
struct Lessons {
  std::set<uint32_t> leftAlone;
  std::set<std::tuple<uint32_t, uint32_t, uint32_t>> changedInLoop;  // object, header, offset or kWholeObject
};

class Round {
 public:
  Round(Graph& graph, Lessons& lessons, uint32_t nodeCount)
      : graph_(graph),
        lessons_(lessons),
        replacements_(nodeCount),
        atEnd_(graph.blocks.size()),
        atHeader_(graph.blocks.size()) {}

  // Returns whether the plan is good.
  bool plan() {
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
      const bool gainsNothing = object.escapeFrequency >= object.origin->block->frequency * 0.9F;
      if (gainsNothing) isGood_ &= !lessons_.leftAlone.insert(object.origin->id).second;
    }
    return isGood_;
  }

  void carryOut() {
    for (const auto& [place, node] : insertions_) place->block->insertBefore(place, node);
    for (Node* phi : phis_) phi->block->phis.push(graph_.arena, phi);
    for (const auto& [slot, value] : inputEdits_) *slot = value;
    for (const auto& [node, state] : stateEdits_) node->state = state;
    for (Node* node : removals_) Graph::replace(node, replacements_[node->id]);
    for (const auto& [branch, holds] : decided_) {
      branch->cond = holds ? Cond::Eq : Cond::Ne;
      branch->inputs[0] = branch->inputs[1] = graph_.i32(0);
    }
  }

 private:
  struct Object {
    Node* stand;  // the Op::Virtual
    Node* origin;
    const Node* box;  // if it is one: an Op::Box of its class
    float escapeFrequency;
  };
  struct CarriedField {
    Node* phi;
    Node* object;
    uint32_t offset;
  };

  [[nodiscard]] Node* valueOf(Node* node) const {
    return node->id < replacements_.size() && replacements_[node->id] != nullptr ? replacements_[node->id] : node;
  }
  static const Contents* contentsOf(const State& state, const Node* value) {
    return value->is(Op::Virtual) && value->position < state.objects.size() ? state.objects[value->position] : nullptr;
  }
  static bool isVirtual(const State& state, const Node* value) {
    const Contents* contents = contentsOf(state, value);
    return contents != nullptr && contents->materialized == nullptr;
  }
  [[nodiscard]] const Node* boxOf(const Node* value) const {
    return value->is(Op::Virtual) ? objects_[value->position].box : nullptr;
  }
  void set(State& state, const Node* object, const Contents& contents) {
    if (state.objects.size() <= object->position) state.objects.resize(object->position + 1);
    state.objects[object->position] = graph_.arena.make<Contents>(contents);
  }
  void replace(Node* node, Node* value) {
    replacements_[node->id] = value;
    removals_.push_back(node);
  }
  Node* zeroOf(Access access) { return graph_.constant(typeOf(access), 0); }
  Node* read(const Contents& contents, uint32_t offset, Access access) {
    const Field* field = contents.find(offset);
    return field != nullptr ? field->value : zeroOf(access);
  }

  Contents with(Contents contents, const Field& field) {
    const Field* old = contents.find(field.offset);
    const size_t index = old != nullptr ? old - contents.fields.data() : contents.fields.size();
    const size_t count = std::max(index + 1, contents.fields.size());
    auto* fields = graph_.arena.makeArray<Field>(count);
    std::copy(contents.fields.begin(), contents.fields.end(), fields);
    fields[index] = field;
    contents.fields = {fields, count};
    return contents;
  }

  Node* newObject(Node* origin, const Node* like, int64_t length) {
    Node* stand = graph_.make(Op::Virtual, Type::Ref);
    stand->stamp = like->stamp;
    stand->access = like->access;
    stand->value = length;
    stand->position = objects_.size();
    objects_.push_back({stand, origin, like->is(Op::Box) ? like : boxOf(like), 0});
    replace(origin, stand);
    return stand;
  }

  Node* newPhi(Block* block, Type type) {
    Node* phi = graph_.make(Op::Phi, type);
    phi->block = block;
    phi->value = block->isLoopHeader() ? 1 : 0;
    phis_.push_back(phi);
    return phi;
  }

  // A copy of the frame state with the contents of the objects that it names, or itself if it names none.
  FrameState* describe(FrameState* frame, const State& state) {
    if (state.objects.empty()) return frame;
    List<ObjectState> described;
    auto note = [&](Node* value) {
      const Contents* contents = contentsOf(state, value);
      if (contents == nullptr || std::any_of(described.begin(), described.end(),
                                             [=](const ObjectState& each) { return each.object == value; }))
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
    return copy;
  }

  Node* insert(Node* place, Op op, Type type, std::initializer_list<Node*> inputs) {
    return insertions_.emplace_back(place, graph_.make(op, type, inputs)).second;
  }

  void initialize(Node* place, Node* object, const Field& field, Node* value) {
    if (value->isConst(0)) return;
    Node* store = insert(place, Op::Store, Type::Void, {object, value});
    store->access = field.access;
    store->value = field.offset;
    store->alias = kInitializing;
  }

  // What an object refers to is made first, so that its own stores follow its allocation and need no barrier.
  Node* build(Node* value, State& state, Node* place, FrameState* frame, float frequency) {
    const Contents* contents = contentsOf(state, value);
    if (contents == nullptr) return value;
    if (contents->materialized != nullptr) return contents->materialized;
    objects_[value->position].escapeFrequency += frequency;
    if (const Node* like = boxOf(value)) {
      Node* box = graph_.clone(like);
      box->inputs[0] = contents->find(kBoxValueOffset)->value;
      box->state = frame;
      set(state, value, {box, {}, 0});
      return insertions_.emplace_back(place, box).second;
    }
    Node* object =
        value->stamp.klass->isArray()
            ? graph_.make(Op::NewArray, Type::Ref,
                          {graph_.i32(static_cast<int32_t>(value->value)), graph_.address(value->stamp.klass)})
            : graph_.make(Op::New, Type::Ref);
    object->stamp = value->stamp;
    object->access = value->access;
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

  // `frequency` counts against keeping the object apart at all.
  Node* materialize(Node* value, State& state, Node* place, float frequency = 0) {
    if (!isVirtual(state, value)) return build(value, state, place, nullptr, 0);
    FrameState* frame = describe(state.last, state);
    Node* object = build(value, state, place, frame, frequency);
    for (const auto& [holder, field] : std::exchange(cyclic_, {})) initialize(place, holder, field, field.value);
    for (Node* each : std::exchange(locked_, {})) insert(place, Op::Lock, Type::Void, {each})->state = frame;
    return object;
  }
  Node* materializeAtEnd(Node* value, const Block* block, float frequency = 0) {
    return materialize(value, atEnd_[block->order], block->last, frequency);
  }

  [[nodiscard]] bool isCandidate(const Node* node) const {
    if (objects_.size() >= kMostObjects || lessons_.leftAlone.contains(node->id) || node->stamp.klass == nullptr)
      return false;
    if (!node->is(Op::NewArray)) return node->stamp.klass->kind == gc::ShapeKind::Instance;
    const Node* length = valueOf(node->in(0));
    return node->stamp.exact && length->isConst() && length->value >= 0 && length->value <= kLongestArray;
  }

  [[nodiscard]] std::optional<uint32_t> offsetOf(const Node* access, const Node* object) const {
    if (access->index() == nullptr) return access->value;
    const Node* index = valueOf(access->index()->root());
    const bool isElement = access->alias != kAnyMemory && access->access == object->access && index->isConst() &&
                           index->value >= 0 && index->value < object->value;
    return isElement ? std::optional<uint32_t>(access->value + (index->value << access->scale)) : std::nullopt;
  }

  bool visitAccess(Node* node, Node* object, State& state) {
    const std::optional<uint32_t> offset = offsetOf(node, object);
    if (!offset || (node->is(Op::Store) && boxOf(object) != nullptr)) return false;
    const Contents& contents = *contentsOf(state, object);
    if (node->is(Op::Load) && node->alias == kImmutable) {
      replace(node,
              *offset == 0 ? graph_.address(object->stamp.klass) : graph_.i32(static_cast<int32_t>(object->value)));
    } else if (node->is(Op::Load)) {
      replace(node, read(contents, *offset, node->access));
    } else {
      Node* value = valueOf(node->lastInput());
      if (sizeShiftOf(node->access) < 2) {
        value = insert(node, Op::Extend, Type::I32, {value});
        value->access = node->access;
      }
      set(state, object, with(contents, {*offset, node->access, value}));
      replace(node, nullptr);
    }
    return true;
  }

  // Whether the value is an object that nothing else can be.
  [[nodiscard]] bool isUnique(const State& state, const Node* value) const {
    return isVirtual(state, value) && boxOf(value) == nullptr;
  }

  bool visitTest(Node* node, const State& state) {
    Node* a = valueOf(node->in(0));
    Node* b = valueOf(node->in(1));
    if (!isVirtual(state, a) && !isVirtual(state, b)) return false;
    bool holds = (a == b) == (node->cond == Cond::Eq);
    if (isTypeTest(node->cond)) {
      const std::optional<Facts::Verdict> verdict = Facts(graph_.arena).decide({node->cond, a, b}, node->block);
      if (!verdict) return false;
      holds = verdict->holds;
    } else if (a != b && !a->isNull() && !b->isNull() && !isUnique(state, a) && !isUnique(state, b)) {
      return false;
    }
    if (node->is(Op::Guard) && !holds) return false;
    if (node->is(Op::Branch)) {
      decided_.emplace_back(node, holds);
    } else {
      replace(node, node->is(Op::Guard) ? a : valueOf(node->in(holds ? 2 : 3)));
    }
    return true;
  }

  // Returns whether the node is done with.
  bool visitOnVirtual(Node* node, State& state) {
    if (node->hasCondition()) return visitTest(node, state);
    Node* object = valueOf(node->in(0));
    if (!isVirtual(state, object)) return false;
    if (node->is(Op::Load) || node->is(Op::Store)) return visitAccess(node, object, state);
    if ((node->is(Op::Lock) || node->is(Op::Unlock)) && boxOf(object) == nullptr) {
      Contents contents = *contentsOf(state, object);
      contents.locks += node->is(Op::Lock) ? 1 : -1;
      set(state, object, contents);
    } else if (!node->is(Op::Pi)) {
      return false;
    }
    replace(node, node->is(Op::Pi) ? object : nullptr);
    return true;
  }

  void visit(Node* node, State& state) {
    if (node->isAllocation() && isCandidate(node)) {
      set(state, newObject(node, node, node->is(Op::NewArray) ? valueOf(node->in(0))->value : 0), {});
    } else if (node->is(Op::Box) && isCandidate(node)) {
      const Contents contents = with({}, {kBoxValueOffset, node->access, valueOf(node->in(0))});
      set(state, newObject(node, node, 0), with(contents, {vm::EliminatedObject::kBoxCache, Access::Ref, node->in(1)}));
    } else if (node->inputCount == 0 || !visitOnVirtual(node, state)) {
      for (size_t i = 0; i < node->inputCount; ++i) {
        Node* value = valueOf(node->in(i));
        if (value->is(Op::Virtual))
          inputEdits_.emplace_back(&node->inputs[i], materialize(value, state, node, node->block->frequency));
      }
      if (node->state != nullptr) stateEdits_.emplace_back(node, describe(node->state, state));
    }
    if (node->state != nullptr) state.last = node->state;
  }

  // Joining.

  [[nodiscard]] bool existsOnAllWays(const Block* block, const Node* object) const {
    return std::all_of(block->predecessors.begin(), block->predecessors.end(),
                       [&](const Block* each) { return contentsOf(atEnd_[each->order], object) != nullptr; });
  }

  // How many ways there are to come by the object after the join, when coming from that predecessor.
  [[nodiscard]] int countNames(const Block* block, size_t way, const Node* object) const {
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
  [[nodiscard]] bool canFuse(const Node* phi, const std::vector<Node*>& inputs) const {
    if (objects_.size() >= kMostObjects || lessons_.leftAlone.contains(phi->id)) return false;
    for (size_t way = 0; way < inputs.size(); ++way) {
      const State& state = atEnd_[phi->block->predecessors[way]->order];
      const Node* input = inputs[way];
      if (!isVirtual(state, input) || contentsOf(state, input)->locks != 0 ||
          input->stamp.klass != inputs[0]->stamp.klass || input->value != inputs[0]->value ||
          (boxOf(input) == nullptr) != (boxOf(inputs[0]) == nullptr) || countNames(phi->block, way, input) != 1) {
        return false;
      }
    }
    return true;
  }

  // `inputs` is the object on each way. Returns false if something had to be made, which may undo other decisions.
  bool settle(const Block* block, const std::vector<Node*>& inputs, bool mustExist) {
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

  Node* joinValues(Block* block, const std::vector<Node*>& values) {
    if (std::all_of(values.begin(), values.end(), [&](const Node* each) { return each == values[0]; }))
      return values[0];
    Node* phi = newPhi(block, values[0]->type);
    for (size_t way = 0; way < values.size(); ++way)
      graph_.addInput(phi, materializeAtEnd(values[way], block->predecessors[way]));
    return phi;
  }

  void joinContents(Block* block, State& state, const Node* object, const std::vector<Node*>& inputs) {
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

  [[nodiscard]] std::vector<Node*> inputsOf(const Node* phi) const {
    std::vector<Node*> inputs(phi->inputCount);
    for (size_t way = 0; way < inputs.size(); ++way) inputs[way] = valueOf(phi->in(way));
    return inputs;
  }
  static bool isOneObject(const std::vector<Node*>& inputs) {
    return inputs[0]->is(Op::Virtual) &&
           std::all_of(inputs.begin(), inputs.end(), [&](const Node* each) { return each == inputs[0]; });
  }

  void join(Block* block, State& state) {
    state.last = atEnd_[block->dominator->order].last;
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
        joinContents(block, state, newObject(phi, inputs[0], inputs[0]->value), inputs);
      } else {
        for (size_t way = 0; way < inputs.size(); ++way) editPhiInput(phi, way);
      }
    }
  }

  void editPhiInput(Node* phi, size_t way) {
    Node* value = valueOf(phi->in(way));
    if (value->is(Op::Virtual))
      inputEdits_.emplace_back(&phi->inputs[way], materializeAtEnd(value, phi->block->predecessors[way]));
  }

  // Loops.

  void enterLoop(Block* header, State& state) {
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

  void closeLoop(Block* latch, State& state) {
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

  Graph& graph_;
  Lessons& lessons_;
  std::vector<Node*> replacements_;  // by id
  std::vector<State> atEnd_;
  std::vector<State> atHeader_;
  std::vector<Object> objects_;
  std::vector<CarriedField> carried_;
  bool isGood_ = true;

  // While objects are being made.
  std::vector<Node*> underWay_;
  std::vector<std::pair<Node*, Field>> cyclic_;
  std::vector<Node*> locked_;

  // The plan.
  std::vector<std::pair<Node*, Node*>> insertions_;  // place, node
  std::vector<Node*> phis_;
  std::vector<std::pair<Node**, Node*>> inputEdits_;
  std::vector<std::pair<Node*, FrameState*>> stateEdits_;
  std::vector<Node*> removals_;
  std::vector<std::pair<Node*, bool>> decided_;
};

}  // namespace

void eliminateAllocations(Graph& graph) {
  auto allocates = [](const Block* block) {
    for (const Node* node : block->nodes()) {
      if (node->isAllocation() || node->is(Op::Box)) return true;
    }
    return false;
  };
  if (std::none_of(graph.blocks.begin(), graph.blocks.end(), allocates)) return;
  Lessons lessons;
  const uint32_t nodeCount = graph.nodeCount();
  for (int i = 0; i < kMostRounds; ++i) {
    Round round(graph, lessons, nodeCount);
    if (round.plan()) return round.carryOut();
  }
}

}  // namespace jit
