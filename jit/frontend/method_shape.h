// What the parser must know of a method's bytecode before it starts: the order of blocks, loops, and live locals.
#pragma once

#include <unordered_map>
#include <vector>

#include "jit/ir/node.h"
#include "vm/analysis/control_flow.h"

namespace jit {

class MethodShape {
 public:
  struct BlockShape {
    int start;
    int end;
    std::vector<int> successors;  // with handlers
    std::vector<int> predecessors;
    bool isLoopHeader = false;
    int lastInLoop = 0;
    std::vector<bool> assignedInLoop;
  };

  explicit MethodShape(const vm::Method& method);

  [[nodiscard]] const vm::ControlFlow& flow() const { return flow_; }
  // Those that can be reached, in reverse postorder.
  [[nodiscard]] const std::vector<BlockShape>& blocks() const { return blocks_; }
  // Whether some loop has two entries.
  [[nodiscard]] bool isIrreducible() const { return isIrreducible_; }
  // What its frame takes of the interpreter's stack.
  [[nodiscard]] size_t interpreterBytes() const;
  [[nodiscard]] int blockAt(int bci) const { return indexOf_[flow_.indexOfBlockAt(bci)]; }
  [[nodiscard]] bool isLive(int bci, size_t local) const {
    return (live_[bci * words_ + local / 64] >> (local % 64) & 1) != 0;
  }
  // How a live local is next read.
  [[nodiscard]] Type typeOfLocal(int block, int local) const;

 private:
  void orderBlocks();
  void findLoop(int header);
  bool flowLiveness(const BlockShape& block, std::vector<int>& bcis, std::vector<uint64_t>& live);

  const vm::Method& method_;
  vm::ControlFlow flow_;
  std::vector<BlockShape> blocks_;
  std::vector<int> indexOf_;  // by the index of flow_
  bool isIrreducible_ = false;
  size_t words_;
  std::vector<uint64_t> live_;  // before each bytecode
};

// The same small methods are inlined again and again, so shapes outlive a compilation.
class ShapeCache {
 public:
  const MethodShape& of(const vm::Method& method);
  // Between compilations. Everything must go if methods have been unloaded.
  void trim(bool everything);

 private:
  std::unordered_map<const vm::Method*, MethodShape> shapes_;
  size_t bytecodes_ = 0;
};

}  // namespace jit
