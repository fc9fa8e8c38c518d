// Counts the profiler's samples in a calling context tree, in which stacks with the same callers share nodes. Signal
// handlers on any number of threads add to the tree, so it takes no lock and its memory is reserved in advance.
#pragma once

#include <atomic>
#include <span>

#include "vm/profiler/sample.h"

namespace vm::profiler {

class CallTree {
 public:
  static constexpr uint32_t kMostNodes = 1 << 21;

  // The newest frame of a stack gets a separate node for each position and kind of work. The nodes of its callers
  // record neither.
  struct Node {
    std::atomic<MethodKey> method;  // zero until the node is filled in
    uint32_t position;
    Work work;
    uint32_t parent;  // indexes of nodes; 0 is the root
    uint32_t sibling;
    std::atomic<uint32_t> firstChild;
    std::atomic<uint32_t> samples;
  };

  // `memory` must be zeroed, and have room for kMostNodes nodes.
  explicit CallTree(void* memory) : nodes_(static_cast<Node*>(memory)) {}

  void add(const Sample& sample);
  // Stops a node from matching further samples. Once a class is unloaded, another method may get the same address.
  void close(uint32_t index) { nodes_[index].method = kClosed; }

  // Includes the root. The last few nodes may not be filled in yet.
  [[nodiscard]] std::span<const Node> nodes() const { return {nodes_, std::min(count_.load(), kMostNodes)}; }
  [[nodiscard]] uint32_t droppedSamples() const { return dropped_; }

 private:
  static constexpr MethodKey kClosed = ~MethodKey{0};

  // Finds or adds a child, and returns its index. Returns 0 if the tree is full.
  uint32_t childOf(uint32_t parent, MethodKey method, uint32_t position, Work work);

  Node* nodes_;
  std::atomic<uint32_t> count_ = 1;
  std::atomic<uint32_t> dropped_ = 0;
};

}  // namespace vm::profiler
