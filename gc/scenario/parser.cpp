// Reads and checks a whole scenario before any of it runs.
#include <fmt/core.h>

#include <array>

#include "gc/scenario/element.h"

namespace gc::scenario {
namespace {

constexpr unsigned kDeepestNesting = 2000;

// Indexed by OMR's gcCode.
constexpr std::array kReasons = {
    CollectionReason::Ordinary, CollectionReason::Gentle,       CollectionReason::Dump,
    CollectionReason::Explicit, CollectionReason::NativeMemory, CollectionReason::Aggressive,
    CollectionReason::Ordinary, CollectionReason::Aggressive,   CollectionReason::Aggressive,
    CollectionReason::Ordinary, CollectionReason::Ordinary,     CollectionReason::Ordinary,
};

void readSizes(const Element& option, Settings& settings, bool hasNursery) {
  const uint64_t unit = uint64_t{1} << 10 * option.choice("sizeUnit", {"B", "KB", "MB", "GB"});
  const auto size = [&](std::string_view attribute) { return option.size(attribute, unit); };
  const auto firstGiven = [](uint64_t preferred, uint64_t otherwise) { return preferred != 0 ? preferred : otherwise; };
  for (const char* ignored : {"allocationIncrement", "fixedAllocationIncrement", "lowMinimum"}) size(ignored);

  if (hasNursery) {
    settings.initialNurseryBytes = firstGiven(size("newSpaceSize"), size("minNewSpaceSize"));
    settings.maxNurseryBytes = size("maxNewSpaceSize");
  }
  const uint64_t initialOld = firstGiven(size("oldSpaceSize"), size("minOldSpaceSize"));
  const uint64_t maxOld = size("maxOldSpaceSize");
  settings.initialBytes =
      firstGiven(size("initialMemorySize"), initialOld == 0 ? 0 : initialOld + settings.initialNurseryBytes);
  settings.maxBytes = firstGiven(firstGiven(size("memoryMax"), size("maxSizeDefaultMemorySpace")),
                                 maxOld == 0 ? 0 : maxOld + settings.maxNurseryBytes);
}

class Parser {
 public:
  Scenario parse(const Element& root) {
    if (!root.is("gc-config")) root.fail("a scenario's root is <gc-config>");
    bool isFirst = true;
    for (const Element& section : root.children()) {
      if (section.is("option")) {
        if (!isFirst) section.fail("it must come first, and only once");
        readOption(section);
      } else if (section.is("allocation")) {
        add(section, readAllocation(section));
      } else if (section.is("operation")) {
        for (const Element& child : section.children()) readOperation(child);
      } else if (section.is("verification")) {
        for (const Element& child : section.children()) readCheck(child);
      } else if (section.is("mutation")) {
        for (const Element& child : section.children()) readMutation(child);
      } else {
        section.fail("unknown section; there are option, allocation, operation, verification and mutation");
      }
      isFirst = false;
    }
    return std::move(scenario_);
  }

 private:
  template <typename Action>
  void add(const Element& element, Action action) {
    scenario_.steps.push_back({element.line(), std::move(action)});
  }

  void skip(const Element& element, std::string_view why) {
    scenario_.warnings.push_back({element.line(), fmt::format("<{}> is skipped: {}", element.name(), why)});
  }

  // OMR's runner ignores unknown attributes, so files written for it may have some.
  void warnOfOtherAttributes(const Element& element, std::initializer_list<std::string_view> known) {
    for (const std::string& other : element.attributesOtherThan(known)) {
      scenario_.warnings.push_back(
          {element.line(), fmt::format("<{}>: the attribute {} is ignored", element.name(), other)});
    }
  }

  void readOption(const Element& option) {
    option.allowOnly({"verboseLog",
                      "numOfFiles",
                      "numOfCycles",
                      "sizeUnit",
                      "memoryMax",
                      "initialMemorySize",
                      "maxSizeDefaultMemorySpace",
                      "minNewSpaceSize",
                      "newSpaceSize",
                      "maxNewSpaceSize",
                      "minOldSpaceSize",
                      "oldSpaceSize",
                      "maxOldSpaceSize",
                      "allocationIncrement",
                      "fixedAllocationIncrement",
                      "lowMinimum",
                      "allowMergedSpaces",
                      "GCPolicy",
                      "concurrentMark",
                      "forceBackOut",
                      "forcePoisonEvacuate",
                      "gcthreadCount"});
    const bool hasNursery = option.choice("GCPolicy", {"optavgpause", "gencon"}) == 1;
    for (const char* attribute : {"forceBackOut", "forcePoisonEvacuate"}) {
      if (option.flag(attribute) && !hasNursery) option.fail(fmt::format("{} needs GCPolicy=\"gencon\"", attribute));
    }
    Settings& settings = scenario_.settings;
    if (hasNursery) settings.policy = "gencon";
    // A scenario's heap is too small for marking to start by itself.
    settings.concurrentMark = settings.stressesConcurrency = option.flag("concurrentMark");
    if (settings.concurrentMark && !hasNursery) {
      scenario_.warnings.push_back(
          {option.line(), "<option>: only gencon marks concurrently; optavgpause runs as optthruput"});
    }
    settings.failScavenges = option.flag("forceBackOut");
    settings.poisonEvacuated = option.flag("forcePoisonEvacuate");
    readSizes(option, settings, hasNursery);

    scenario_.optionLine = option.line();
    scenario_.logPrefix = option.text("verboseLog", scenario_.logPrefix);
    scenario_.logFiles = option.number("numOfFiles", 0);
    scenario_.pausesPerLogFile = option.number("numOfCycles", 0);
    if ((scenario_.logFiles == 0) != (scenario_.pausesPerLogFile == 0))
      option.fail("give both numOfFiles and numOfCycles, or neither");
  }

  Allocation readAllocation(const Element& section) {
    Allocation allocation;
    for (const Element& child : section.children()) {
      if (child.is("object")) {
        allocation.trees.push_back(readTree(child, std::nullopt, 0));
      } else if (!child.is("garbagePolicy")) {
        skip(child, "an allocation holds objects and a garbage policy");
      } else if (allocation.garbage) {
        skip(child, "only the first in an allocation counts");
      } else {
        warnOfOtherAttributes(child, {"namePrefix", "percentage", "frequency", "structure"});
        allocation.garbage = {child.text("namePrefix", "GARBAGE"), child.decimal("percentage", 100),
                              child.choice("frequency", {"perRootStruct", "perObject"}) == 1,
                              child.choice("structure", {"node", "tree"}) == 1};
      }
    }
    return allocation;
  }

  ObjectTree readTree(const Element& element, std::optional<ObjectType> parent, unsigned nesting) {
    if (nesting > kDeepestNesting)
      element.fail(fmt::format("objects nest deeper than the limit of {}", kDeepestNesting));
    ObjectTree tree = readRows(element, parent);
    const bool isSingle = tree.depth == 1 && tree.breadths == std::vector<uint32_t>{1};
    for (const Element& child : element.children()) {
      if (!child.is("object")) {
        skip(child, "an object holds only objects");
      } else if (!isSingle) {
        skip(child, "its parent has a breadth or a depth other than 1");
      } else {
        tree.children.push_back(readTree(child, tree.type, nesting + 1));
      }
    }
    return tree;
  }

  ObjectTree readRows(const Element& element, std::optional<ObjectType> parent) {
    warnOfOtherAttributes(element, {"namePrefix", "type", "numOfFields", "breadth", "depth"});
    if (!element.has("type")) element.fail("it needs a type: root, normal or garbage");
    ObjectTree tree{element.line(),
                    element.required("namePrefix"),
                    static_cast<ObjectType>(element.choice("type", {"root", "normal", "garbage"})),
                    element.numbers("numOfFields", 0),
                    element.numbers("breadth", 1),
                    element.number("depth", 1)};
    if (tree.type == ObjectType::Root && parent) element.fail("a root cannot be inside another object");
    if (tree.type == ObjectType::Normal && parent.value_or(ObjectType::Garbage) == ObjectType::Garbage) {
      element.fail("a normal object must be inside a root or a normal object");
    }
    size_t rowLength = 1;
    for (uint32_t row = 0; row < tree.depth && rowLength != 0; ++row) {
      rowLength *= tree.breadths[row % tree.breadths.size()];
      objects_ += rowLength;
      if (objects_ > kMostObjects)
        element.fail(fmt::format("the scenario has more than the limit of {} objects", kMostObjects));
    }
    return tree;
  }

  void readOperation(const Element& element) {
    if (element.is("scavenge")) return add(element, Collect{CollectionReason::Nursery});
    if (element.is("concurrentCollect")) return add(element, Collect{CollectionReason::Background});
    if (!element.is("systemCollect"))
      return skip(element, "the operations are systemCollect, concurrentCollect and scavenge");
    warnOfOtherAttributes(element, {"gcCode"});
    const uint32_t code = element.number("gcCode", 0);
    if (code >= kReasons.size())
      element.fail(fmt::format("gcCode=\"{}\" is not from 0 to {}", code, kReasons.size() - 1));
    add(element, Collect{kReasons.at(code)});
  }

  void readCheck(const Element& element) {
    if (!element.is("verboseGC")) element.fail("a verification holds only <verboseGC>");
    warnOfOtherAttributes(element, {"xpathNodes", "xquery", "spec"});
    const auto compile = [&](const char* attribute) {
      const std::string expression = element.required(attribute);
      try {
        return pugi::xpath_query(expression.c_str()).return_type();
      } catch (const pugi::xpath_exception& error) {
        element.fail(fmt::format("{}=\"{}\" is not XPath 1.0: {}", attribute, expression, error.what()));
      }
    };
    if (compile("xpathNodes") != pugi::xpath_type_node_set) element.fail("xpathNodes must select nodes");
    compile("xquery");
    add(element, LogCheck{element.required("xpathNodes"), element.required("xquery"), element.text("spec", "")});
  }

  void readMutation(const Element& element) {
    const std::optional<uint32_t> slot = element.has("slot") ? std::optional(element.number("slot", 0)) : std::nullopt;
    if (element.is("link")) {
      element.allowOnly({"from", "slot", "to"});
      add(element, Link{element.required("from"), slot, element.required("to")});
    } else if (element.is("unlink")) {
      element.allowOnly({"from", "slot", "to"});
      if (!slot && !element.has("to")) element.fail("it needs the attribute to or slot");
      add(element, Unlink{{element.required("from"), slot, element.text("to", "")}});
    } else if (element.is("addRoot") || element.is("removeRoot")) {
      element.allowOnly({"name"});
      add(element, RootChange{element.required("name"), element.is("addRoot")});
    } else if (element.is("shuffle")) {
      element.allowOnly({"prefix", "count", "seed"});
      add(element, Shuffle{element.required("prefix"), element.number("count", 1), element.number("seed", 0)});
    } else {
      element.fail("unknown mutation; there are link, unlink, addRoot, removeRoot and shuffle");
    }
  }

  Scenario scenario_;
  size_t objects_ = 0;
};

}  // namespace

OrProblem<Scenario> parse(const std::string& file, const std::string& text) {
  try {
    const Source source(text);
    Scenario scenario = Parser().parse(Element(source, source.root()));
    scenario.file = file;
    return scenario;
  } catch (const Diagnostic& diagnostic) {
    return Problem(diagnostic.describe(file, "error"));
  }
}

}  // namespace gc::scenario
