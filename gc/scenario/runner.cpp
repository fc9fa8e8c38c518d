// Runs a parsed scenario. A step that fails throws its Diagnostic.
#include <fmt/core.h>

#include <bit>
#include <pugixml.hpp>
#include <random>
#include <unordered_map>

#include "gc/log/verbose_log.h"
#include "gc/object_model.h"
#include "gc/scenario/scenario.h"
#include "gc/scenario/shadow_heap.h"
#include "port/file.h"
#include "port/system.h"
#include "port/time.h"

namespace gc::scenario {
namespace {

using Id = ShadowHeap::Id;
constexpr Id kNone = ShadowHeap::kNone;

// The verbose log of one run.
class RunLog {
 public:
  RunLog(const Scenario& scenario, bool keep) : rotates_(scenario.logFiles != 0), keep_(keep) {
    const char* temporary = port::environmentVariable("TMPDIR");
    const std::string prefix =
        keep ? scenario.logPrefix : fmt::format("{}/gcscenario", temporary != nullptr ? temporary : "/tmp");
    name_ = fmt::format("{}_{}_{}.xml", prefix, port::processId(), port::wallClockMillis());
    std::string pattern;
    for (const char letter : name_) pattern += letter == '%' ? "%%" : std::string(1, letter);
    log_ = startVerboseLog({.xml = true,
                            .file = rotates_ ? pattern + ".#" : pattern,
                            .files = scenario.logFiles,
                            .pausesPerFile = scenario.pausesPerLogFile});
  }
  ~RunLog() {
    if (keep_) return;
    for (const std::string& file : files()) port::removeFile(file);
  }
  RunLog(const RunLog&) = delete;
  RunLog& operator=(const RunLog&) = delete;

  [[nodiscard]] std::vector<std::string> files() const {
    if (!rotates_) return port::fileExists(name_) ? std::vector{name_} : std::vector<std::string>();
    std::vector<std::string> names;
    while (true) {
      std::string next = fmt::format("{}.{:03}", name_, names.size() + 1);
      if (!port::fileExists(next)) return names;
      names.push_back(std::move(next));
    }
  }

  // Fails if the check holds in none of the files.
  Problem evaluate(const LogCheck& check) const {
    std::string objection =
        files().empty() ? "the log could not be written to " + name_ : check.nodes + " selects nothing in the log";
    const pugi::xpath_query condition(check.condition.c_str());
    for (const std::string& file : files()) {
      std::string text = port::readFile(file).value_or("");
      if (!text.ends_with("</verbosegc>\n")) text += "</verbosegc>";
      pugi::xml_document document;
      if (!document.load_string(text.c_str())) return file + " is not well-formed";
      const pugi::xpath_node_set nodes = document.select_nodes(check.nodes.c_str());
      const auto failures =
          std::count_if(nodes.begin(), nodes.end(), [&](auto& node) { return !condition.evaluate_boolean(node); });
      if (nodes.empty()) continue;
      if (failures == 0) return {};
      objection = fmt::format("{} is false for {} of the {} nodes that {} selects", check.condition, failures,
                              nodes.size(), check.nodes);
    }
    return objection;
  }

 private:
  bool rotates_;
  bool keep_;
  std::string name_;
  std::unique_ptr<VerboseLog> log_;
};

class Runner {
 public:
  Runner(const RunLog& log, Outcome& outcome) : log_(log), outcome_(outcome) {}

  void run(const Scenario& scenario) {
    Settings settings = scenario.settings;
    settings.verify = settings.abortOnBadHeap = true;
    line_ = scenario.optionLine;
    if (Problem problem = heap_.start(settings)) fail(problem.text());
    for (const Step& step : scenario.steps) {
      line_ = step.line;
      std::visit([&](const auto& action) { perform(action); }, step.action);
    }
    outcome_.statistics = heap_.heap().statistics();
  }

 private:
  [[noreturn]] void fail(const std::string& text) const { throw Diagnostic{line_, text}; }

  void perform(const Allocation& allocation) {
    garbage_ = allocation.garbage;
    bytesSinceFiller_ = 0;
    for (const ObjectTree& tree : allocation.trees) {
      build(tree, kNone, false);
      if (tree.type == ObjectType::Root) addFiller();
    }
  }

  void perform(const Collect& collect) {
    collect.reason == CollectionReason::Background ? heap_.collectConcurrently() : heap_.collect(collect.reason);
    checkShadow();
  }

  void perform(const LogCheck& check) {
    if (!check.policies.empty() &&
        (',' + check.policies + ',').find(',' + heap_.heap().settings().policy + ',') == std::string::npos) {
      ++outcome_.checksSkipped;
      return;
    }
    // The collector's thread must not write to the log while it is read.
    Client& client = heap_.client();
    client.takeTurn(heap_.mutator());
    client.stopTheWorld(heap_.mutator());
    const Problem problem = log_.evaluate(check);
    client.resumeTheWorld(heap_.mutator());
    client.endTurn(heap_.mutator());
    if (problem) fail(problem.text());
    ++outcome_.checksPassed;
  }

  void perform(const Link& link) {
    const Id from = named(link.from);
    heap_.link(from, link.slot ? checkedSlot(from, *link.slot) : nextSlot(from), named(link.to));
  }

  void perform(const Unlink& unlink) {
    const Id from = named(unlink.from);
    size_t slot = unlink.slot ? checkedSlot(from, *unlink.slot) : 0;
    if (!unlink.to.empty()) {
      const Id to = named(unlink.to);
      while (!unlink.slot && slot < heap_.slotsUsed(from) && heap_.targetOf(from, slot) != to) ++slot;
      if (heap_.targetOf(from, slot) != to)
        fail(fmt::format("{} does not refer to {}{}", unlink.from, unlink.to, unlink.slot ? " in that slot" : ""));
    }
    heap_.link(from, slot, kNone);
  }

  void perform(const RootChange& change) {
    if (change.adds) return heap_.addRoot(named(change.name));
    if (!heap_.removeRoot(named(change.name))) fail(change.name + " is not a root");
  }

  // Chooses only reachable objects, so that the result does not depend on when the dead ones were collected.
  void perform(const Shuffle& shuffle) {
    const std::vector<bool> reachable = heap_.reachable();
    std::vector<Id> ids;
    for (Id id = 1; id < reachable.size(); ++id) {
      if (reachable[id] && names_[id].starts_with(shuffle.prefix + '_')) ids.push_back(id);
    }
    if (ids.empty()) fail("no reachable object has the prefix " + shuffle.prefix);
    std::mt19937 random(shuffle.seed);
    for (uint32_t i = 0; i < shuffle.count; ++i) {
      const Id from = ids[random() % ids.size()];
      const Id to = ids[random() % ids.size()];
      if (heap_.slotCount(from) != 0) heap_.link(from, random() % heap_.slotCount(from), to);
    }
  }

  void build(const ObjectTree& tree, Id parent, bool parentIsGarbage) {
    line_ = tree.line;
    const size_t firstSlot = heap_.slotsUsed(parent);
    const std::vector<Id> top = buildRows(tree, parent);
    const bool isGarbage = tree.type == ObjectType::Garbage;
    for (const ObjectTree& child : tree.children) build(child, top.front(), isGarbage);
    if (!isGarbage || parentIsGarbage) return;
    for (size_t i = top.size(); i-- > 0;) {
      parent == kNone ? static_cast<void>(heap_.removeRoot(top[i])) : heap_.link(parent, firstSlot + i, kNone);
    }
  }

  // Returns row 0.
  std::vector<Id> buildRows(const ObjectTree& tree, Id parent) {
    std::vector<Id> top;
    std::vector<Id> parents{parent};
    size_t made = 0;
    for (uint32_t row = 0; row < tree.depth && !parents.empty(); ++row) {
      std::vector<Id> children;
      for (const Id each : parents) {
        for (uint32_t i = 0; i < tree.breadths[row % tree.breadths.size()]; ++i) {
          const std::string name = fmt::format("{}_{}_{}", tree.prefix, row, children.size());
          children.push_back(
              place(name, tree.slots[made++ % tree.slots.size()], each, tree.type != ObjectType::Garbage));
          if (garbage_ && garbage_->perObject) addFiller();
        }
      }
      if (row == 0) top = children;
      parents = std::move(children);
    }
    return top;
  }

  // Finds or makes the object, and stores it in its parent or among the roots.
  Id place(const std::string& name, size_t slots, Id parent, bool isLive) {
    Id& id = ids_[name];
    if (heap_.objectOf(id) == nullptr) {
      if (names_.size() > kMostObjects) failOnObjectLimit();
      id = heap_.allocate(slots);
      checkShadow();
      if (id == kNone) fail(fmt::format("no memory for {}, even after collecting", name));
      names_.push_back(name);
      if (isLive) bytesSinceFiller_ += objectSize(heap_.objectOf(id));
    }
    parent == kNone ? heap_.addRoot(id) : heap_.link(parent, nextSlot(parent), id);
    return id;
  }

  // Allocates the garbage that the garbage policy asks for, in proportion to the live bytes since the last call.
  void addFiller() {
    constexpr size_t kTreeObjectBytes = 64;
    if (!garbage_) return;
    const double wanted = static_cast<double>(std::exchange(bytesSinceFiller_, 0)) * garbage_->percentage / 100;
    const auto bytes = static_cast<size_t>(std::min(wanted, static_cast<double>(heapRange().size())));
    if (bytes == 0) return;
    const size_t eachBytes = garbage_->asTree ? kTreeObjectBytes : bytes;
    if (names_.size() + bytes / eachBytes > kMostObjects) failOnObjectLimit();

    std::vector<Id> made;
    for (size_t done = 0; done < bytes; done += eachBytes) {
      const size_t row = std::bit_width(made.size() + 1) - 1;
      const std::string name =
          fmt::format("{}_{}_{}_{}", garbage_->prefix, fillers_, row, made.size() + 1 - (size_t{1} << row));
      const size_t slots = subtractOrZero(std::min(eachBytes, bytes - done), sizeof(Object)) / sizeof(CompressedRef);
      made.push_back(place(name, slots, made.empty() ? kNone : made[(made.size() - 1) / 2], false));
    }
    heap_.removeRoot(made.front());
    ++fillers_;
  }

  [[noreturn]] void failOnObjectLimit() const {
    fail(fmt::format("with its filler, the scenario has more than the limit of {} objects", kMostObjects));
  }

  [[nodiscard]] Id named(const std::string& name) const {
    const auto found = ids_.find(name);
    if (found == ids_.end())
      fail(fmt::format("no object is named {}; a name is PREFIX_ROW_POSITION, as in a_0_0", name));
    if (heap_.objectOf(found->second) == nullptr) fail(name + " has been collected");
    return found->second;
  }

  [[nodiscard]] size_t nextSlot(Id id) const {
    if (heap_.slotsUsed(id) == heap_.slotCount(id))
      fail(fmt::format("{} has no unused slot among its {}", names_[id], heap_.slotCount(id)));
    return heap_.slotsUsed(id);
  }

  [[nodiscard]] size_t checkedSlot(Id id, size_t slot) const {
    if (slot >= heap_.slotCount(id))
      fail(fmt::format("slot {} is out of range: {} has {}", slot, names_[id], heap_.slotCount(id)));
    return slot;
  }

  void checkShadow() const {
    if (heap_.fault())
      fail(fmt::format("after a collection, {} {}", names_[heap_.faultyObject()], heap_.fault().text()));
  }

  const RunLog& log_;
  Outcome& outcome_;
  ShadowHeap heap_;
  unsigned line_ = 0;
  std::unordered_map<std::string, Id> ids_;
  std::vector<std::string> names_{""};  // indexed by Id
  std::optional<GarbagePolicy> garbage_;
  size_t bytesSinceFiller_ = 0;
  size_t fillers_ = 0;
};

}  // namespace

Outcome run(const Scenario& scenario, bool keepLog) {
  Outcome outcome;
  const RunLog log(scenario, keepLog);
  try {
    Runner(log, outcome).run(scenario);
  } catch (const Diagnostic& diagnostic) {
    outcome.failure = diagnostic.describe(scenario.file, "failed");
  }
  if (keepLog) outcome.keptLogs = log.files();
  return outcome;
}

}  // namespace gc::scenario
