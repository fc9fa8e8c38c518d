// The text form of the graph, which docs/jit.md describes.
#pragma once

#include <span>
#include <string>
#include <string_view>

#include "jit/ir/graph.h"

namespace jit {

// Each is indexed by its enumeration.
struct Names {
  static const std::span<const std::string_view> kOps;
  static const std::span<const std::string_view> kTypes;
  static const std::span<const std::string_view> kAccesses;
  static const std::span<const std::string_view> kArrayKinds;
  static const std::span<const std::string_view> kConds;
  static const std::span<const std::string_view> kReasons;
  static const std::span<const std::string_view> kCallKinds;
};
inline std::string_view nameOf(Reason reason) { return Names::kReasons[static_cast<size_t>(reason)]; }

std::string printGraph(const Graph& graph);
std::string printGraphviz(const Graph& graph, std::string_view title);

}  // namespace jit
