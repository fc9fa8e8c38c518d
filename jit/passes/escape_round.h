// One round of escape analysis. Private to escape.cpp, which says what a round is, and the other escape_*.cpp.
#pragma once

#include <optional>
#include <set>

#include "jit/ir/fold.h"

namespace jit::escape {

using Field = ObjectState::Field;

constexpr size_t kMostObjects = 400;                   // each block's State has an entry for every object
constexpr uint32_t kWholeObject = 0;                   // no field has this offset, which is the header's
constexpr uint32_t kFromEarlierAnalysis = UINT32_MAX;  // as the number of an Op::Virtual

// An object at one point: its fields while it is virtual, or else the node that allocated it. States share these, so
// one never changes once it is in a State.
struct Contents {
  Node* materialized;
  std::span<Field> fields;
  int locks;
  // The phi that stands for the object from here on. It is right to treat the phi as a new object only if the old name
  // is never used again, so a use proves the round wrong.
  const Node* renamedTo;

  [[nodiscard]] const Field* find(uint32_t offset) const {
    const auto found =
        std::find_if(fields.begin(), fields.end(), [=](const Field& each) { return each.offset == offset; });
    return found != fields.end() ? &*found : nullptr;
  }
};

// All the objects at one point.
struct State {
  std::vector<const Contents*> objects;  // by the number of the Op::Virtual; null if it does not exist here
  FrameState* last = nullptr;            // where running out of memory would be reported
  bool isDead = false;                   // this path casts an object to a class that it lacks, so it can never run
};

// A field that a loop changes. With kWholeObject, the loop materialises the object or changes how often it is locked.
struct LoopChange {
  uint32_t object;
  uint32_t header;
  uint32_t offset;
  Access access;
  auto operator<=>(const LoopChange&) const = default;
};

// What earlier rounds have learnt. Objects are named by the id of their allocation or phi.
struct Lessons {
  std::set<uint32_t> leftAlone;
  std::set<LoopChange> changedInLoop;
};

class Round {
 public:
  Round(Graph& graph, Lessons& lessons, uint32_t nodeCount, bool mayDelay)
      : graph_(graph),
        lessons_(lessons),
        mayDelay_(mayDelay),
        replacements_(nodeCount),
        atEnd_(graph.blocks.size()),
        atHeader_(graph.blocks.size()) {}

  bool plan();
  void carryOut();

 private:
  struct Object {
    Node* virtualNode;  // the Op::Virtual
    Node* origin;
    const Node* box;  // for a box, an Op::Box of its class; else null
    float escapeFrequency;
    bool isMaterialized = false;  // on some path
  };
  struct CarriedField {
    Node* phi;
    Node* object;
    uint32_t offset;
  };

  [[nodiscard]] Node* valueOf(Node* node) const {
    return node->id < replacements_.size() && replacements_[node->id] != nullptr ? replacements_[node->id] : node;
  }
  static uint32_t numberOf(const Node* object) { return object->virtualObject().number; }
  static int32_t lengthOf(const Node* object) { return object->virtualObject().length; }
  static const Contents* contentsOf(const State& state, const Node* value) {
    return value->is(Op::Virtual) && numberOf(value) < state.objects.size() ? state.objects[numberOf(value)] : nullptr;
  }
  static bool isVirtual(const State& state, const Node* value) {
    const Contents* contents = contentsOf(state, value);
    return contents != nullptr && contents->materialized == nullptr;
  }
  [[nodiscard]] const Node* boxOf(const Node* value) const {
    return value->is(Op::Virtual) ? objects_[numberOf(value)].box : nullptr;
  }
  void set(State& state, const Node* object, const Contents& contents) {
    if (state.objects.size() <= numberOf(object)) state.objects.resize(numberOf(object) + 1);
    state.objects[numberOf(object)] = graph_.arena.make<Contents>(contents);
  }
  void leaveAlone(const Node* origin) {
    lessons_.leftAlone.insert(origin->id);
    isGood_ = false;
  }
  void noteUse(const Contents* contents) {
    if (contents != nullptr && contents->renamedTo != nullptr) leaveAlone(contents->renamedTo);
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

  // escape.cpp
  Contents with(Contents contents, const Field& field);
  Node* newObject(Node* origin, const Node* like, int64_t length);
  Node* newPhi(Block* block, Type type);
  FrameState* describe(FrameState* frame, const State& state);
  Node* insert(Node* place, Op op, Type type, std::initializer_list<Node*> inputs);
  void initialize(Node* place, Node* object, const Field& field, Node* value);
  Node* build(Node* value, State& state, Node* place, FrameState* frame, float frequency);
  Node* materialize(Node* value, State& state, Node* place, float frequency = 0);
  void editInput(Node* user, size_t index, State& state, Node* place, float frequency);
  Node* materializeAtEnd(Node* value, const Block* block, float frequency = 0);
  [[nodiscard]] bool isCandidate(const Node* node) const;
  [[nodiscard]] std::optional<uint32_t> offsetOf(const Node* access, const Node* object) const;
  bool visitAccess(Node* node, Node* object, State& state);
  [[nodiscard]] bool isUnique(const State& state, const Node* value) const;
  Node* isCachedAs(Node* box, Node* other, const State& state, Node* place);
  bool visitBoxTest(Node* node, Node* box, Node* other, const State& state);
  bool visitTest(Node* node, const State& state);
  bool visitOnVirtual(Node* node, State& state);
  void visit(Node* node, State& state);

  // escape_merges.cpp
  [[nodiscard]] bool existsOnAllEdges(const Block* block, const Node* object) const;
  [[nodiscard]] int countNames(const Block* block, size_t edge, const Node* object) const;
  void rename(State& state, const Node* object, const Node* phi);
  [[nodiscard]] bool areAlike(const Node* a, const Node* b) const;
  [[nodiscard]] bool canFuse(const Node* phi, const std::vector<Node*>& inputs) const;
  bool settle(const Block* block, const std::vector<Node*>& inputs, bool mustExist);
  Node* joinValues(Block* block, const std::vector<Node*>& values);
  void joinContents(Block* block, State& state, const Node* object, const std::vector<Node*>& inputs);
  [[nodiscard]] std::vector<Node*> inputsOf(const Node* phi) const;
  static bool isOneObject(const std::vector<Node*>& inputs);
  void join(Block* block, State& state);
  void editPhiInput(Node* phi, size_t edge);

  // escape_loops.cpp
  Node* carryObject(Node* phi);
  bool learnFields(const Node* phi, const Contents& contents);
  void carryField(Block* header, State& state, Node* object, uint32_t offset, Access access);
  void enterLoop(Block* header, State& state);
  void passObjectOn(Node* phi, size_t edge, State& state, std::vector<const Node*>& passed);
  void closeLoop(Block* latch, State& state);

  Graph& graph_;
  Lessons& lessons_;
  bool mayDelay_;                    // false if each object must either vanish or be left alone
  std::vector<Node*> replacements_;  // by id
  std::vector<State> atEnd_;
  std::vector<State> atHeader_;
  std::vector<Object> objects_;
  std::vector<CarriedField> carried_;
  bool isGood_ = true;

  // These are used while objects are being materialised.
  std::vector<Node*> underWay_;
  std::vector<std::pair<Node*, Field>> cyclic_;
  std::vector<Node*> locked_;

  // The plan.
  std::vector<std::pair<Node*, Node*>> insertions_;  // place, node
  std::vector<Node*> phis_;
  std::vector<std::pair<Node**, Node*>> inputEdits_;
  std::vector<std::pair<Node*, FrameState*>> stateEdits_;
  std::vector<Node*> removals_;
  std::vector<std::pair<Node*, Condition>> newConditions_;
};

}  // namespace jit::escape
