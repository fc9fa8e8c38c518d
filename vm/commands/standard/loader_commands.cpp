// The commands that list the class loaders, with which an operator looks for a leak of them.
#include <fmt/format.h>

#include <algorithm>
#include <deque>
#include <map>
#include <unordered_map>
#include <vector>

#include "vm/commands/command.h"
#include "vm/known/known.h"
#include "vm/model/class.h"
#include "vm/model/loader.h"
#include "vm/model/thread_list.h"
#include "vm/runtime/strings.h"

namespace vm::commands {
namespace {

// A java.lang.ClassLoader, or the boot loader. It is valid only while the world is stopped.
struct Node {
  struct Classes {
    std::vector<const Class*> all;
    size_t bytes = 0;
  };

  Ref<Object> object = nullptr;
  const Node* parent = nullptr;
  std::vector<const Node*> children;
  const Loader* loader = nullptr;  // null if the VM has had no dealings with it
  Classes own;
  Classes hidden;  // those with arenas of their own, which can be unloaded before their loader

  [[nodiscard]] std::string title() const {
    if (!object) return "<bootstrap>";
    const Ref<Object> name = known::ClassLoader::name.get(object);
    return (name ? fmt::format("\"{}\", ", toModifiedUtf8(name)) : "") + object->type().externalName();
  }
};

class LoaderTree {
 public:
  LoaderTree() {
    byObject_[nullptr] = &nodes_.emplace_back();
    std::deque<Loader*> oldestFirst;
    forEachLoader([&](Loader& loader) { oldestFirst.push_front(&loader); });
    for (Loader* each : oldestFirst) {
      Loader& loader = *each;
      Node& node = nodeOf(loader.host->object());
      node.loader = loader.host;
      const bool isOwn = &loader == node.loader || loader.classVersion != nullptr;
      Node::Classes& classes = isOwn ? node.own : node.hidden;
      classes.bytes += loader.arena.reservedBytes();
      for (const Class* type = loader.firstDefined; type != nullptr; type = type->nextInLoader) {
        if (!type->isPrimitive()) classes.all.push_back(type);
      }
    }
  }

  // The boot loader comes first.
  [[nodiscard]] const std::deque<Node>& nodes() const { return nodes_; }

 private:
  // Also adds the loader's missing ancestors, without recursion, since a chain of parents may be very long.
  Node& nodeOf(Ref<Object> object) {
    std::vector<Ref<Object>> missing;
    for (Ref<Object> each = object; byObject_.try_emplace(each.get()).second;) {
      missing.push_back(each);
      each = known::ClassLoader::parent.get(each);
    }
    for (; !missing.empty(); missing.pop_back()) {
      Node* parent = byObject_[known::ClassLoader::parent.get(missing.back()).get()];
      if (parent == nullptr) parent = &nodes_.front();  // reflection can make a cycle of parents
      Node& node = nodes_.emplace_back(Node{missing.back(), parent});
      byObject_[missing.back().get()] = &node;
      parent->children.push_back(&node);
    }
    return *byObject_[object.get()];
  }

  std::deque<Node> nodes_;
  std::unordered_map<const Object*, Node*> byObject_;
};

uintptr_t numberOf(const void* address) { return reinterpret_cast<uintptr_t>(address); }

// An arena frees nothing until its loader dies, so the columns for its chunks and its blocks have the same number.
Result<Answer> printStatistics(Thread& thread, const Arguments& /*arguments*/) {
  const StoppedWorld stopped(thread);
  const LoaderTree tree;
  std::string text = fmt::format("{:20}{:20}{:19}Classes   ChunkSz   BlockSz  Type\n", "ClassLoader", "Parent", "CLD*");
  auto addRow = [&](const std::string& start, size_t classes, size_t bytes, const std::string& end) {
    text += fmt::format("{0:58} {1:7} {2:9} {2:9}  {3}\n", start, classes, bytes, end);
  };
  size_t classes = 0;
  size_t bytes = 0;
  for (const Node& node : tree.nodes()) {
    addRow(fmt::format("{:#018x}  {:#018x}  {:#018x}", numberOf(node.object.get()),
                       numberOf(node.parent == nullptr ? nullptr : node.parent->object.get()), numberOf(node.loader)),
           node.own.all.size(), node.own.bytes,
           node.object ? node.object->type().externalName() : "<boot class loader>");
    if (!node.hidden.all.empty()) addRow("", node.hidden.all.size(), node.hidden.bytes, " + hidden classes");
    classes += node.own.all.size() + node.hidden.all.size();
    bytes += node.own.bytes + node.hidden.bytes;
  }
  addRow(fmt::format("Total = {}", tree.nodes().size()), classes, bytes, "");
  return Answer{text + "ChunkSz and BlockSz: the bytes of metadata that the loader holds\n"};
}

constexpr Parameter kShowClasses{
    "show-classes", Type::Boolean, "Also list each loader's classes", {.byDefault = "false"}};
constexpr Parameter kVerbose{"verbose", Type::Boolean, "Also give each loader's addresses", {.byDefault = "false"}};
constexpr Parameter kFold{
    "fold", Type::Boolean, "Show childless siblings of one name and class as one line", {.byDefault = "true"}};
constexpr const Parameter* kTreeParameters[] = {&kShowClasses, &kVerbose, &kFold};

// A line of the tree that is still to be printed.
struct Branch {
  const Node* node;
  std::string indent;
  size_t folded = 0;
  bool isLast = false;
};

std::vector<Branch> branchesOf(const Node& node, const std::string& indent, bool folds) {
  std::vector<Branch> branches;
  std::map<std::string, size_t> leafWithTitle;
  for (const Node* child : node.children) {
    if (folds && child->children.empty()) {
      const auto [first, isNew] = leafWithTitle.try_emplace(child->title(), branches.size());
      if (!isNew) {
        ++branches[first->second].folded;
        continue;
      }
    }
    branches.push_back({child, indent});
  }
  if (!branches.empty()) branches.back().isLast = true;
  return branches;
}

std::string detailsOf(const Node& node, const std::string& indent, const Arguments& arguments) {
  std::string text;
  if (arguments.isOn(kVerbose)) {
    text += fmt::format("{}Object: {:#018x}, Loader: {:#018x}\n", indent, numberOf(node.object.get()),
                        numberOf(node.loader));
  }
  if (!arguments.isOn(kShowClasses)) return text;
  for (const Node::Classes* classes : {&node.own, &node.hidden}) {
    if (classes->all.empty()) continue;
    text += fmt::format("{}{}: {}\n", indent, classes == &node.own ? "Classes" : "Hidden Classes", classes->all.size());
    for (const Class* type : classes->all) text += fmt::format("{}  {}\n", indent, type->externalName());
  }
  return text;
}

Result<Answer> printTree(Thread& thread, const Arguments& arguments) {
  // Deeper loaders are indented no further, or a long chain would take space in proportion to its length squared.
  constexpr size_t kWidestIndent = 240;
  const bool folds = arguments.isOn(kFold) && !arguments.isOn(kShowClasses) && !arguments.isOn(kVerbose);
  const StoppedWorld stopped(thread);
  const LoaderTree tree;
  std::string text;
  for (std::vector<Branch> pending{{&tree.nodes().front(), "", 0, true}}; !pending.empty();) {
    const Branch branch = std::move(pending.back());
    pending.pop_back();
    text += fmt::format("{}+-- {}{}\n", branch.indent, branch.node->title(),
                        branch.folded == 0 ? "" : fmt::format(" (+ {} more)", branch.folded));
    const std::string indent = (branch.indent + (branch.isLast ? "      " : "|     ")).substr(0, kWidestIndent);
    text += detailsOf(*branch.node, indent, arguments);
    const std::vector<Branch> children = branchesOf(*branch.node, indent, folds);
    pending.insert(pending.end(), children.rbegin(), children.rend());
  }
  return Answer{text};
}

constexpr auto kByClasses = "Medium: Grows with the number of classes.";

// clang-format off
VM_COMMAND Command kCommands[] = {
    {"VM.classloader_stats", "Count the classes and the metadata of each class loader.", printStatistics,
     {.impact = kByClasses, .suspension = Suspension::Ignored}},
    {"VM.classloaders", "Print the class loaders as a tree.", printTree,
     {.parameters = kTreeParameters, .impact = kByClasses, .suspension = Suspension::Ignored}},
};
// clang-format on

}  // namespace
}  // namespace vm::commands
