#include "vm/logging/selection.h"

#include <fmt/core.h>

#include <algorithm>

#include "options/parsing.h"

namespace vm::logging {
namespace {

// The tags that `java` takes on any supported release. Most select nothing here, but a mistyped tag is still an error.
constexpr std::string_view kKnownTags =
    "add age alloc annotation aot arguments array attach barrier biasedlocking blocks bot breakpoint bytecode cause "
    "cds census class classhisto cleanup codecache compaction compilation condy constantpool constraints container "
    "continuations coops cpu cset data datacreation dcmd decoder defaultmethods deoptimization dependencies "
    "director dump dynamic ergo event exceptions exit fastlock finalizer fingerprint free freelist gc handshake "
    "hashtables heap heapdump humongous ihop iklass indy init inlinecache inlining install interpreter itables jfr "
    "jit jmethod jni jvmci jvmti lambda library link liveness load loader logging malloc map mark marking "
    "membername memops metadata metaspace methodcomparator methodhandles methodtrace mirror mmu module "
    "monitorinflation monitormismatch monitortable native nestmates nmethod nmt normalize numa objecttagging "
    "obsolete oldobject oom oopmap oops oopstorage os owner page pagesize parser patch path perf periodic phases "
    "plab placeholders preempt preorder preview promotion protectiondomain ptrqueue purge record redefine ref "
    "refine region reloc remset resolve safepoint sampling scavenge sealed setting smr stackbarrier stackmap "
    "stacktrace stackwalk start startup startuptime state stats streaming stringdedup stringtable stubs subclass "
    "survivor suspend sweep symboltable system table task thread throttle time timer tlab tracking training "
    "trimnative unload unmap unshareable update valuebasedclasses verification verify vmmutex vmoperation vmthread "
    "vtables vtablestubs workgang";

Problem checkTag(std::string_view tag) {
  std::vector<std::string_view> known;
  for (std::string_view rest = kKnownTags; !rest.empty();) known.push_back(takeUntil(rest, ' '));
  if (std::ranges::count(known, tag) != 0) return {};
  return fmt::format("there is no tag '{}'; the nearest is {}", tag, options::nearestWord(tag, known));
}

OrProblem<Selector> parseSelector(std::string_view text) {
  Selector selector;
  const bool hasLevel = text.find('=') != text.npos;
  std::string_view tags = takeUntil(text, '=');
  if (hasLevel) {
    const auto* level = std::ranges::find(kLevelNames, text);
    if (level == std::end(kLevelNames))
      return Problem(fmt::format("there is no level '{}'; there are trace, debug, info, warning, error and off", text));
    selector.level = static_cast<Level>(level - kLevelNames);
  }
  selector.allowsMoreTags = tags == "all" || tags.ends_with('*');
  if (tags.ends_with('*')) tags.remove_suffix(1);
  if (tags == "all") return selector;
  do {
    selector.tags.emplace_back(takeUntil(tags, '+'));
    if (Problem problem = checkTag(selector.tags.back())) return problem;
  } while (!tags.empty());
  return selector;
}

}  // namespace

bool Selector::matches(std::string_view lineTags) const {
  size_t named = 0;
  while (!lineTags.empty()) {
    const auto count = std::ranges::count(tags, takeUntil(lineTags, ','));
    if (count == 0 && !allowsMoreTags) return false;
    named += count;
  }
  return named == tags.size();
}

std::string Selector::tagsText() const {
  return tags.empty() ? "all" : joinWith('+', tags) + (allowsMoreTags ? "*" : "");
}

OrProblem<Selection> Selection::parse(std::string_view text) {
  const std::string lowered = inLowerCase(text.empty() ? "all" : text);
  Selection selection;
  for (std::string_view rest = lowered; !rest.empty();) {
    const OrProblem<Selector> selector = parseSelector(takeUntil(rest, ','));
    if (selector.failed()) return selector.problem();
    selection.selectors_.push_back(*selector);
  }
  return selection;
}

// Selectors that can no longer decide anything are dropped, so that switching a log on and off takes no memory.
void Selection::add(const Selection& later) {
  for (const Selector& selector : later.selectors_) {
    std::erase_if(selectors_, [&](const Selector& earlier) {
      return selector.tags.empty() || earlier.tagsText() == selector.tagsText();
    });
    selectors_.push_back(selector);
  }
}

Level Selection::levelFor(std::string_view lineTags) const {
  for (size_t i = selectors_.size(); i-- > 0;) {
    if (selectors_[i].matches(lineTags)) return selectors_[i].level;
  }
  return Level::Off;
}

std::string Selection::text() const {
  Words items;
  for (const Selector& each : selectors_)
    items.push_back(fmt::format("{}={}", each.tagsText(), kLevelNames[static_cast<int>(each.level)]));
  return items.empty() ? "all=off" : joinWith(',', items);
}

}  // namespace vm::logging
