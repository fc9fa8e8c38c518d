// What the parser must know of a method's bytecode before it starts: the order of blocks, loops, and live locals.
#pragma once

#include <unordered_map>
#include <vector>

#include "jit/ir/node.h"
#include "vm/analysis/control_flow.h"
#include "vm/analysis/local_variables.h"

namespace jit {

// Where control may go after the bytecode, without exceptions, in the order of its counters in a profile: a branch's
// target and then the next bytecode, or a switch's different targets in rising order.
std::vector<int> successorsOf(const vm::Bytecode& at);

class MethodShape {
 public:
  struct BlockShape {
    int start;
    int end;
    std::vector<int> successors;  // including exception handlers
    std::vector<int> predecessors;
    bool isLoopHeader = false;
    int lastInLoop = 0;                // of a header: the highest index of a block in its loop
    std::vector<bool> assignedInLoop;  // of a header: for each local
  };

  explicit MethodShape(const vm::Method& method);

  [[nodiscard]] const vm::ControlFlow& flow() const { return flow_; }
  // The reachable blocks, in reverse postorder.
  [[nodiscard]] const std::vector<BlockShape>& blocks() const { return blocks_; }
  // Whether some loop has two entries.
  [[nodiscard]] bool isIrreducible() const { return isIrreducible_; }
  // The size of the method's frame in the interpreter.
  [[nodiscard]] size_t interpreterBytes() const;
  [[nodiscard]] vm::Bytecode lastIn(const BlockShape& block) const;
  [[nodiscard]] int blockAt(int bci) const { return indexOf_[flow_.indexOfBlockAt(bci)]; }
  [[nodiscard]] bool isLive(int bci, size_t local) const {
    return (live_[bci * words_ + local / kWordBits] >> (local % kWordBits) & 1) != 0;
  }
  // The type with which a local that is live at the start of the block is next read. It is Void if the local
  // is live only for a debugger, and holds no value.
  [[nodiscard]] Type typeOfLocal(int block, int local) const;

 private:
  void orderBlocks();
  void findLoop(int header);
  [[nodiscard]] Type typeOfUnreadLocal(int bci, int local) const;
  bool flowLiveness(const BlockShape& block, std::vector<int>& bcis, std::vector<uint64_t>& live);

  const vm::Method& method_;
  vm::ControlFlow flow_;
  std::vector<vm::LocalVariable> visible_;  // in a debuggable VM, these count as read by each bytecode that they cover
  std::vector<BlockShape> blocks_;
  std::vector<int> indexOf_;  // from the index of a block in flow_ to its index in blocks_
  bool isIrreducible_ = false;
  static constexpr size_t kWordBits = 64;
  size_t words_;                // in one set of locals
  std::vector<uint64_t> live_;  // the set of live locals before each bytecode
};

// The same small methods are inlined again and again, so shapes outlive a compilation.
class ShapeCache {
 public:
  const MethodShape& of(const vm::Method& method);
  // Call these only between compilations. The first empties the cache if it has grown large. The second is needed once
  // methods have been unloaded.
  void trim();
  void clear();

 private:
  std::unordered_map<const vm::Method*, MethodShape> shapes_;
  size_t bytecodes_ = 0;
};

}  // namespace jit
