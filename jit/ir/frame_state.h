// Frame states: what the interpreter needs in order to take over from compiled code at some node.
#pragma once

#include <span>

#include "jit/ir/node.h"

namespace jit {

// The contents of an eliminated object at one frame state.
struct ObjectState {
  struct Field {
    uint32_t offset;
    Access access;
    Node* value;
  };
  Node* object;        // an Op::Virtual
  Node* materialized;  // if not null, the object has been allocated by this point, and this is it
  List<Field> fields;  // those left out are zero
};

enum class Resume : uint8_t {
  Reexecute,  // the bytecode has not begun
  InCall,     // its operands are popped, and its result is yet to be pushed
  Never,      // it only lists values to keep alive, and describes no frame
};

// The frame of one method, which may be inlined in others. Nodes share states, so a pass must change a copy.
struct FrameState {
  vm::Method* method;
  FrameState* caller;
  uint32_t bci;
  Resume resume;
  uint16_t localCount;
  uint16_t stackCount;
  uint16_t monitorCount;
  uint32_t mark;              // for Graph::newMark
  Node** values;              // locals, stack, monitors; null for dead slots and second halves
  List<ObjectState> objects;  // those of all the scopes are listed in the innermost

  [[nodiscard]] size_t size() const { return size_t{localCount} + stackCount + monitorCount; }
  [[nodiscard]] Node* at(size_t index) const {
    return values[index] != nullptr ? Node::resolve(values[index]) : nullptr;
  }

  // Visits each slot, as a Node*&, of this frame and its callers. Many states share their callers, so a walk of the
  // graph passes one mark as `visited`, and each frame is visited only once.
  template <typename Visit>
  void forEachSlot(uint32_t visited, Visit visit) {
    for (FrameState* scope = this; scope != nullptr && scope->mark != visited; scope = scope->caller) {
      scope->mark = visited;
      scope->forEachOwnSlot(visit);
    }
  }

  // The same, without the callers.
  template <typename Visit>
  void forEachOwnSlot(Visit&& visit) {
    for (Node*& slot : std::span(values, size())) {
      if (slot != nullptr) Node::resolve(slot), visit(slot);
    }
    for (ObjectState& object : objects) {
      if (object.materialized != nullptr) Node::resolve(object.materialized), visit(object.materialized);
      for (ObjectState::Field& field : object.fields) Node::resolve(field.value), visit(field.value);
    }
  }
};

}  // namespace jit
