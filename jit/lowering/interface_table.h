// Code that looks an interface up in a class's hash table of interfaces, as vm::Class::findInterface does. Type tests
// and interface calls both use it.
#pragma once

#include "jit/lowering/expansion.h"

namespace jit {

class InterfaceTable {
 public:
  // One slot of the table. It is empty if `interface` is 0.
  struct Slot {
    Node* number;
    Node* interface;
  };

  InterfaceTable(Expansion& code, Node* type);

  // The slot at which a search with that hash begins. Most tables are built so that the interface is there or nowhere.
  Slot probe(Node* hash);
  // In a slow path: a loop that ends at the interface's slot, or else at an empty one.
  Slot search(Node* interface, Node* hash);
  // The class's implementations of the methods of the interface in the slot.
  Node* methodsIn(const Slot& slot);

 private:
  Expansion& code_;
  Node* type_;
  Node* slots_;
};

}  // namespace jit
