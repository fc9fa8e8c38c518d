// The intrinsics of the Vector API, which are the methods of jdk.internal.vm.vector.VectorSupport.
//
// Their descriptors and operation codes differ in each release, so they have no rows in intrinsics.def. A method is
// found by its name, its arguments are sorted by their types, and an operation code is looked up among the constants of
// the class. Each method's last argument is a Java implementation, which runs if the intrinsic declines.
#pragma once

#include "jit/frontend/parser.h"
#include "jit/ir/vectors.h"

namespace jit {

// The field in which the class's objects keep their lanes. Null unless they are vectors, masks or shuffles.
const vm::Field* vectorPayloadOf(const vm::Class& type);

class VectorApi {
 public:
  static bool declares(const vm::Method& method) {
    return method.holder->name->text() == "jdk/internal/vm/vector/VectorSupport";
  }

  VectorApi(Parser& parser, vm::Method& method, const Arguments& arguments);
  bool apply(Outcomes& outcomes);

 private:
  enum class Kind : uint8_t { Vector, Mask, Shuffle };
  struct Shape {
    vm::Class* type;
    Kind kind;
    Access lane;
    int count;
    Type vector;
  };

  // vector_api.cpp. A function that cannot do its work clears code_.isSupported, and returns a stand-in.
  Node* decline();
  void dropNodesAfter(const Node* before);
  int constantInt(size_t index);
  [[nodiscard]] std::string_view operationName(int code) const;
  Shape shapeOf(vm::Class* type, Access lane, int count);
  // These take the lane and the number of lanes from the arguments.
  Shape shapeOf(Kind kind);
  Shape mainShape() { return shapeOf(classes_[0], lane_, count_); }
  Node* unbox(Node* object, const Shape& shape);
  Node* readConstant(vm::Ref<vm::Object> object, const Shape& shape);
  Node* operand(size_t index) { return unbox(objects_[index], mainShape()); }
  // Null if the operation has no mask.
  Node* mask() { return mask_ != nullptr && !mask_->isNull() ? unbox(mask_, shapeOf(Kind::Mask)) : nullptr; }
  Node* masked(Node* result, Node* otherwise);
  Node* box(Node* vector, const Shape& shape);
  Node* makeObjectNode(Op op, Type type, Node* input, const Shape& shape);

  // vector_operations.cpp
  using Expand = Node* (VectorApi::*)();
  struct Expansion {
    std::string_view name;
    Expand expand;
    size_t countAt;  // which of the int arguments is the number of lanes
  };
  static const Expansion* expansionOf(std::string_view name);
  Node* zero() { return code_.splat(mainShape().vector, lane_, 0); }
  Node* broadcastBits(Node* bits);
  Node* asLong(Node* value);
  Node* firstLanes(Node* count);
  Node* permute(Node* vector, Node* indexes);
  Node* zeroExtend(Node* vector, Type type);
  Node* lanewiseOf(std::initializer_list<Node*> inputs);
  VectorBuilder::Address addressOf(Access element, bool isStore);

  Node* fromBits();
  Node* upperRange();
  Node* addIndex();
  Node* reduce();
  Node* extract();
  Node* insert();
  Node* unary() { return lanewiseOf({operand(0)}); }
  Node* binary() { return lanewiseOf({operand(0), operand(1)}); }
  Node* ternary() { return lanewiseOf({operand(0), operand(1), operand(2)}); }
  Node* shift() { return lanewiseOf({operand(0), ints_[2]}); }
  Node* load();
  Node* store();
  Node* gather();
  Node* test();
  Node* compare();
  Node* blend();
  Node* rearrange();
  Node* selectFrom();
  Node* selectFromTwo();
  Node* convert();
  Node* compress();
  Node* reduceMask();
  Node* shuffleIota();
  Node* shuffleToVector();

  Parser& parser_;
  Builder& builder_;
  Graph& graph_;
  vm::Method& method_;
  VectorBuilder code_;

  // The arguments, by type. The classes leave out those of lanes, and are null where the argument is.
  std::vector<vm::Class*> classes_;
  std::vector<Access> lanes_;
  std::vector<Node*> ints_;
  std::vector<Node*> longs_;
  std::vector<Node*> objects_;
  Node* mask_ = nullptr;
  Access lane_ = Access::None;
  int count_ = 0;
};

}  // namespace jit
